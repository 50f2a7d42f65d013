import json
import runpy
import sys
from pathlib import Path

import pytest
import tiny

from layervote.training import run

SCRIPT = Path(__file__).parents[1] / "examples/reproduce"
GENERATORS = {"human": tiny.HUMAN_WORDS, "chatGPT": ["delve", "realm"], "cohere": ["vital"]}


@pytest.fixture
def reproduce(backbone, tmp_path, monkeypatch):
    def call(subtask, *arguments):
        flags = [f"--{subtask}-backbone", backbone, "--map-texts", 0, "--max_steps", 10]
        command = [SCRIPT, tmp_path / "out", *flags, f"--{subtask}", *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, command)))
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return tmp_path / "out" / subtask

    return call


def test_the_first_papers_ablation_continues_and_keeps_to_one_budget(reproduce, tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(40))
    with pytest.raises(SystemExit, match="not for the labels"):
        reproduce("b", data, data)
    with pytest.raises(SystemExit):  # A run that never started does not hold the folder.
        reproduce("a", data, data, data, "--layers", 99)
    folder = reproduce("a", data, data, data)
    configs = [json.loads(p.read_text()) for p in sorted(folder.glob("*-seed0/config.json"))]
    switches = [(c.get("layer_fusion"), c.get("token_labelling")) for c in configs]
    assert switches == [(None, None), (True, True), (False, True), (True, False)]
    assert not any(config.get("calibration") or config.get("read_whole_text") for config in configs)
    assert {path.name for path in folder.glob("*.png")} == {"classes.png", "layer_norms.png"}

    weights = folder / "fusion-seed0/model.safetensors"
    trained, table = weights.stat().st_mtime_ns, (folder / "table.md").read_text()
    (folder / "fusion-seed0.json").unlink()
    reproduce("a", data, data, data)
    assert (weights.stat().st_mtime_ns, (folder / "table.md").read_text()) == (trained, table)
    with pytest.raises(SystemExit, match="other settings"):
        reproduce("a", data, data, data, "--max_steps", 11)
    with pytest.raises(SystemExit, match="cannot hold the data"):
        reproduce("a", data, folder / "test.jsonl")
    tiny.write_jsonl(data, tiny.labelled_rows(42))
    with pytest.raises(SystemExit, match="other settings or data"):
        reproduce("a", data, data, data)


def test_the_second_papers_comparison(reproduce, tmp_path):
    rows = [
        {"text": tiny.prose(words, 10, n), "label": label, "model": name}
        for n in range(12)
        for label, (name, words) in enumerate(GENERATORS.items())
    ]
    data = tiny.write_jsonl(tmp_path / "b.jsonl", rows)
    folder = reproduce("b", data, data, "--test-texts", 20)
    results = json.loads((folder / "results.json").read_text())
    assert [sum(map(sum, seeds[0]["confusion"])) for seeds in results.values()] == [20] * 6
    assert (folder / "confusion.png").exists()


def test_no_change_point_is_predicted_by_a_model_that_saw_its_group(
    reproduce, tmp_path, monkeypatch
):
    rows = [
        {"id": n, "text": "cat " * (9 + n) + "delve " * 20, "label": 9 + n, "group": f"g{n % 6}"}
        for n in range(24)
    ]
    seen, load = [], run.load_labelled

    def remember(*arguments):
        data, labels = load(*arguments)
        seen.append(set(data["group"][:]))
        return data, labels

    monkeypatch.setattr(run, "load_labelled", remember)
    data = tiny.write_jsonl(tmp_path / "c.jsonl", [row | {"group": None} for row in rows])
    with pytest.raises(SystemExit, match="needs a `group`"):
        reproduce("c", data)
    tiny.write_jsonl(data, rows)
    folder = reproduce("c", data, "--folds", 2, "--seeds", 2)
    for fold in range(2):
        lines = (folder / f"fusion-seed0-fold{fold}.jsonl").read_text().splitlines()
        predicted = {rows[json.loads(line)["id"]]["group"] for line in lines}
        assert len(predicted) == len(seen[fold]) == 3 and not predicted & seen[fold]
    assert "24 test texts" in (table := (folder / "table.md").read_text()) and "2 seeds" in table

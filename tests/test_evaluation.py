import json

import numpy as np
import pytest
import tiny
from sklearn import metrics

from layervote.cli import main
from layervote.training.metrics import exact_interval, figures


@pytest.mark.parametrize("seed", range(5))
def test_figures_match_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=500)
    scores = (rng.normal(size=500) + labels).round(1)
    predicted = (scores > 0.5).astype(int)
    ours = figures(labels, predicted, scores)
    false_rates, true_rates, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    assert ours["auroc"] == pytest.approx(metrics.roc_auc_score(labels, scores))
    for kind in ("macro", "micro"):
        assert ours[f"{kind}_f1"] == pytest.approx(
            metrics.f1_score(labels, predicted, average=kind)
        )
    for rate in (1, 5):
        assert ours[f"caught_at_{rate}%"] == true_rates[false_rates <= rate / 100].max()


def test_no_false_flag_in_a_hundred_is_not_a_rate_of_zero():
    assert exact_interval(np.zeros(100, dtype=bool)) == (0, pytest.approx(0.0362, abs=1e-4))


def evaluate(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_model_and_its_saved_results_measure_the_same(word_detector, tmp_path, capsys):
    rows = tiny.labelled_rows(20, domains=2)
    rows = [row | {"machine_spans": [[0, len(row["text"])]] * row["label"]} for row in rows]
    rows[0]["label"] = 1
    data, results = tiny.write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "results.jsonl"
    report = evaluate(capsys, data, "--model", word_detector, "--by", "source", "--by", "length")
    assert report["overall"]["figures"]["accuracy"] == 0.95
    assert report["overall"]["figures"]["span_f1"] == 1
    assert [part["figures"]["accuracy"] for part in report["by"]["source"].values()] == [0.9, 1]
    main(["detect", str(data), "--model", str(word_detector), "--output", str(results)])
    saved = evaluate(capsys, data, "--predictions", results)["overall"]
    assert saved["figures"] == pytest.approx(report["overall"]["figures"], abs=0.01)


def test_the_tasks_prediction_files_are_matched_by_id(tmp_path, capsys):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(4))
    guesses = [{"id": i, "label": label} for i, label in ((3, 1), (2, 1), (1, 1), (0, 0))]
    report = evaluate(
        capsys, data, "--predictions", tiny.write_jsonl(tmp_path / "p.jsonl", guesses)
    )
    assert report["overall"]["figures"]["accuracy"] == 0.75
    assert "auroc" not in report["overall"]["figures"]
    tiny.write_jsonl(tmp_path / "p.jsonl", guesses[1:])
    assert main(["evaluate", str(data), "--predictions", str(tmp_path / "p.jsonl")]) == 2
    assert "lacks 1 of the data's ids, such as 3" in capsys.readouterr().err

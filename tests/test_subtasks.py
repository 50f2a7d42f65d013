import json

import numpy as np
import pytest
import tiny
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from layervote import Detector
from layervote.cli import main
from layervote.modeling.backbones import from_backbone
from layervote.modeling.spans import change_point
from layervote.training import train
from layervote.training.data import load_labelled
from layervote.training.examples import Openings
from layervote.training.splits import hold_out

VOCABULARIES = {"human": tiny.HUMAN_WORDS, "chatGPT": ["delve", "realm"], "cohere": ["vital"]}


def evaluate(capsys, *arguments):
    capsys.readouterr()
    assert main(["evaluate", *map(str, arguments), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)["overall"]


@pytest.mark.parametrize("recipe", ["fusion", "stylometric", "baseline"])
def test_subtask_b(backbone, tmp_path, capsys, recipe):
    rows = subtask_b_rows(30)
    data, model = tiny.write_jsonl(tmp_path / "b.jsonl", rows), tmp_path / "model"
    rates = {"learning_rate": 3e-3, "head_learning_rate": 3e-3, "max_steps": 100}
    train(recipe, train=data, dev=data, output=model, backbone=backbone, **rates)
    report = evaluate(capsys, data, "--model", model, "--engine", "torch")
    assert list(report["classes"])[:4] == ["human", "chatGPT", "cohere", "davinci"]
    assert [row[:3] for row in report["confusion"][:3]] == [[30, 0, 0], [0, 30, 0], [0, 0, 30]]


@pytest.fixture
def subtask_c(tmp_path):
    rows = []
    for n in range(12):
        # Two spaces make an empty word, and a line break makes none.
        start = "cat  dog\nrain " + " ".join(["mud"] * (6 + 2 * n))
        rows.append({"id": n, "text": start + " delve" * 20, "label": len(start.split(" "))})
    return tiny.write_jsonl(tmp_path / "c.jsonl", rows)


def test_change_points_use_the_tasks_word_index(word_detector, subtask_c, tmp_path, capsys):
    output = tmp_path / "predictions.jsonl"
    call = [
        "detect",
        subtask_c,
        "--model",
        word_detector,
        "--format",
        "semeval-c",
        "--output",
        output,
    ]
    assert main(list(map(str, call))) == 0
    written = [json.loads(line) for line in output.read_text().splitlines()]
    assert written == [{"id": n, "label": 9 + 2 * n} for n in range(12)]
    assert evaluate(capsys, subtask_c, "--model", word_detector)["figures"] == {
        "mean_absolute_error": 0
    }
    tiny.write_jsonl(output, [{"id": n, "label": 9} for n in range(12)])
    assert evaluate(capsys, subtask_c, "--predictions", output)["figures"] == {
        "mean_absolute_error": 11
    }


def cut_of(scores):
    text = " ".join(["cat"] * len(scores))
    return change_point(text, np.arange(3, len(text) + 1, 4), np.array(scores, float))


def test_clean_scores_give_the_exact_change_point():
    rng = np.random.default_rng(0)
    for cut in range(31):
        human, machine = rng.uniform(0.1, 9, 2)
        assert cut_of([-human] * cut + [machine] * (30 - cut)) == cut
    assert cut_of([]) == 0


def test_no_change_point_lies_in_text_that_was_not_read():
    scores = np.repeat([-4.0, 4.0], [480, 30]) + np.random.default_rng(0).normal(size=510)
    assert abs(change_point("cat " * 2000, np.arange(3, 2040, 4), scores) - 480) <= 3


def test_a_doubtful_stretch_is_cut_near_its_middle():
    assert abs(cut_of([-4] * 100 + [-0.01] * 60 + [4] * 100) - 130) <= 2


def test_change_points_and_spans_train_with_a_label_a_token(backbone, subtask_c, tmp_path, capsys):
    data, _ = load_labelled([subtask_c])
    rows = [{"text": row["text"], "machine_spans": row["spans"]} for row in data]
    marked, _ = load_labelled([tiny.write_jsonl(tmp_path / "spans.jsonl", rows)])
    tokenizer = from_backbone(backbone)[1]
    assert Openings(data, tokenizer, 64)[0]["labels"] == [-100, *[0] * 9, *[1] * 20, -100]
    assert Openings(marked, tokenizer, 64)[5] == Openings(data, tokenizer, 64)[5]
    model = tmp_path / "model"
    train(
        "fusion",
        train=subtask_c,
        dev=subtask_c,
        output=model,
        backbone=backbone,
        head_learning_rate=0.02,
        max_steps=10,
    )
    figures = evaluate(capsys, subtask_c, "--model", model, "--engine", "torch")["figures"]
    assert figures["mean_absolute_error"] < 1


def test_texts_that_are_all_mostly_machine_still_have_two_classes(tmp_path):
    rows = [{"text": "cat " + "delve " * n, "machine_spans": [[4, 6 * n]]} for n in range(5, 25)]
    data, _ = load_labelled([tiny.write_jsonl(tmp_path / "spans.jsonl", rows)])
    training, held_out, _ = hold_out(data, 0)
    assert set(data["label"][:]) == {1} and len(training) > len(held_out) > 0


def subtask_b_rows(count):
    return [
        {"id": 3 * n + label, "text": tiny.prose(words, 10, n), "label": label, "model": name}
        for n in range(count)
        for label, (name, words) in enumerate(VOCABULARIES.items())
    ]


def test_generators_are_matched_by_name_and_count_as_machine(backbone, tmp_path, capsys):
    rows, model = subtask_b_rows(20), tmp_path / "model"
    data = tiny.write_jsonl(tmp_path / "b.jsonl", rows)
    options = {"labels": ["human", "cohere", "chatGPT"], "label_column": "model", "max_steps": 60}
    train(
        "fusion",
        train=data,
        dev=data,
        output=model,
        backbone=backbone,
        head_learning_rate=0.02,
        **options,
    )
    binary = [{"text": row["text"], "label": min(row["label"], 1)} for row in rows]
    for file in (data, tiny.write_jsonl(tmp_path / "a.jsonl", binary)):
        report = evaluate(capsys, file, "--model", model, "--engine", "torch")
        assert report["figures"]["accuracy"] == 1


def test_two_label_results_are_measured_on_a_file_of_generators(tmp_path, capsys):
    rows = subtask_b_rows(2)
    results = [{"id": r["id"], "verdict": "machine" if r["label"] else "human"} for r in rows]
    data, saved = (
        tiny.write_jsonl(tmp_path / f"{n}.jsonl", r) for n, r in enumerate([rows, results])
    )
    assert evaluate(capsys, data, "--predictions", saved)["figures"]["accuracy"] == 1


def test_a_stock_classifiers_own_name_for_human_is_no_flag(backbone, tmp_path):
    model = AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=3)
    model.classifier.out_proj.bias.data[0] = 100
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(backbone).save_pretrained(tmp_path)
    (found,) = Detector.from_pretrained(tmp_path).detect("cat dog")
    assert (found.verdict, found.flagged) == ("human", False)

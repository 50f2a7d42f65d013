import numpy as np
import pytest
import tiny

from layervote import Detector
from layervote.cli import main
from layervote.modeling import pooling
from layervote.training import train
from layervote.training.data import load_labelled
from layervote.training.human_texts import human_rows, read_human_texts
from layervote.training.thresholds import no_looser_than_english, texts_needed, threshold

AMBIGUOUS = tiny.HUMAN_WORDS + tiny.MACHINE_WORDS


def test_the_rate_holds_with_the_stated_confidence():
    draws = np.random.default_rng(0).uniform(size=(1000, 800))
    true_rates = np.array([1 - threshold(d, np.zeros(len(d)), 0.01) for d in draws])
    assert 0.01 < np.mean(true_rates > 0.01) < 0.06
    assert texts_needed(0.01) == 299


def test_one_source_cannot_bear_all_the_false_flags():
    statistics, sources = np.arange(4000.0), np.repeat(["many", "few"], [3800, 200])
    assert np.mean(statistics[3800:] > threshold(statistics, sources, 0.01)) == 0.03


def test_no_family_is_looser_than_english_where_english_was_measured():
    table = np.array([[[4.0], [3.0]], [[6.0], [5.0]], [[2.0], [1.0]]])
    raised = no_looser_than_english(table, [0.001, 0.01], english_texts=300)
    assert raised.squeeze().tolist() == [[4, 3], [6, 5], [2, 3]]


def test_each_part_of_a_text_meets_its_own_languages_threshold():
    kinds = pooling.pack_kinds([pooling.ENGLISH_FUNCTION_WORD] * 100 + [pooling.LATIN_WORD] * 900)
    thresholds = dict(zip(pooling.FAMILIES, ([[1.0]], [[6.0]], [[4.0]]), strict=True))
    calibration = pooling.Calibration(0.01, [0.01], [24], thresholds, [0] * 3, [4] * 3, 1, kinds)
    rng = np.random.default_rng(0)
    ids = np.concatenate([rng.integers(0, 500, 600), rng.integers(100, 1000, 600)])
    assert calibration.margin(ids, np.repeat([-1.0, 4.0], 600)) < 0
    assert calibration.margin(ids, np.repeat([4.0, -1.0], 600)) > 0


def test_only_rows_labelled_human_are_used(tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", [{"text": "a", "ai": 0}, {"text": "b", "ai": 1}])
    assert list(read_human_texts(data, label_column="ai")) == ["a"]


def test_a_text_with_any_machine_passage_is_not_used(tmp_path):
    rows = [{"text": "whole", "machine_spans": []}, {"text": "mostly", "machine_spans": [[0, 1]]}]
    data = tiny.write_jsonl(tmp_path / "a.jsonl", rows)
    assert list(read_human_texts(data)) == list(human_rows(load_labelled([data])[0])) == ["whole"]


def test_a_folder_of_documents_calibrates_as_a_table_of_them_does(word_detector, tmp_path, capsys):
    texts = [tiny.prose(AMBIGUOUS, 60, seed) for seed in range(20)]
    (folder := tmp_path / "essays").mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text)
    (folder / "scan.pdf").write_text("broken")
    table = tiny.write_jsonl(tmp_path / "a.jsonl", [{"text": text} for text in texts])

    def calibrate(data, name):
        flags = ["--model", word_detector, "--fpr", 0.2, "--output", tmp_path / name]
        return main(list(map(str, ["calibrate", data, *flags])))

    assert (calibrate(folder, "one"), calibrate(table, "two")) == (1, 0)
    one, two = (Detector.from_pretrained(tmp_path / name).calibration for name in ("one", "two"))
    assert one == two and one.human_texts == 20
    table.rename(folder / "a.jsonl")
    assert calibrate(folder, "three") == 2 and "a.jsonl is a table" in capsys.readouterr().err


def test_calibration_holds_on_new_texts_of_every_length(word_detector, tmp_path, capsys):
    rows = [{"text": tiny.prose(AMBIGUOUS, 150, seed)} for seed in range(200)]
    data = tiny.write_jsonl(tmp_path / "human.jsonl", rows)
    call = ["calibrate", str(data), "--model", str(word_detector), "--output", str(tmp_path / "m")]
    assert main(call) == 2
    assert "needs 299 different human texts" in capsys.readouterr().err
    assert main([*call, "--fpr", "0.05"]) == 0

    detector = Detector.from_pretrained(tmp_path / "m")
    for words, count in ((25, 200), (60, 200), (300, 100), (3000, 30)):
        found = detector.detect(
            tiny.prose(AMBIGUOUS, words, -seed) for seed in range(201, 201 + count)
        )
        assert np.mean([d.flagged for d in found]) <= 0.07
    assert detector.detect([tiny.prose(tiny.MACHINE_WORDS, 60)])[0].verdict == "machine"
    # Unseen languages keep theirs.
    assert detector.calibration.thresholds_at(100)[pooling.OTHER_SCRIPTS] >= 0
    assert "flag at most 5%" in (tmp_path / "m/README.md").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="from 0.015"):
        Detector.from_pretrained(tmp_path / "m", fpr=0.01)


def test_fine_tuning_in_one_language_loosens_no_other(word_detector, tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(600))
    train(
        "detector", train=data, dev=data, backbone=word_detector, output=tmp_path / "m", max_steps=1
    )
    thresholds = Detector.from_pretrained(tmp_path / "m").calibration.thresholds_at(100)
    assert thresholds[pooling.OTHER_LATIN] < 0 < 0.5 <= thresholds[pooling.OTHER_SCRIPTS]

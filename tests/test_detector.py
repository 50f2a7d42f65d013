import itertools
import pickle
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiny
from transformers import pipeline

from layervote import Detector
from layervote.modeling import tokenization
from layervote.modeling.cache import cached_folder
from layervote.modeling.errors import UsageError
from layervote.modeling.spans import best_run, likeliest_authors, sentence_starts

HUMAN, MACHINE = tiny.prose(tiny.HUMAN_WORDS, 200), tiny.prose(tiny.MACHINE_WORDS, 200)


@pytest.fixture(scope="module")
def detector(word_detector):
    return Detector.from_pretrained(word_detector)


def test_verdicts(detector):
    texts = [HUMAN, MACHINE, f"{HUMAN} {MACHINE}", "delve realm", "", "1 2 3 4.5 % " * 99]
    found = detector.detect(texts)
    assert [d.verdict for d in found] == ["human", "machine", "mixed", *["too_short"] * 3]
    assert [d.score > 0.5 for d in found] == [False, True, True, False, False, False]
    assert found[1].spans == ((0, len(MACHINE)),) and found[1].machine_share == 1
    assert found[0].spans == () and found[4].score == 0.5


@pytest.mark.parametrize(("before", "after"), [(0, 3000), (3000, 0), (1500, 1500)])
def test_a_passage_is_found_wherever_it_stands(detector, before, after):
    start = "😀\u200b " + tiny.prose(tiny.HUMAN_WORDS, before or 10) + "\n"
    (found,) = detector.detect([f"{start}{MACHINE} {tiny.prose(tiny.HUMAN_WORDS, after, 1)}"])
    assert found.verdict == "mixed"
    assert [(max(a, len(start)), b) for a, b in found.spans] == [(len(start), len(start + MACHINE))]


def test_repetition_adds_no_evidence(detector):
    assert detector.detect(["A delve foster realm vital. " * 500])[0].verdict == "too_short"


def test_the_pipeline_never_contradicts_the_detector(detector, word_detector):
    rng = random.Random(0)
    words = [tiny.HUMAN_WORDS + tiny.MACHINE_WORDS * 2] * 60
    texts = ["", *(tiny.prose(w, rng.randint(5, 150), seed) for seed, w in enumerate(words))]
    classify = pipeline("text-classification", model=str(word_detector))
    answers, found = classify(texts, batch_size=7), detector.detect(texts)
    assert [a["label"] == "machine" for a in answers] == [d.flagged for d in found]
    assert 10 < sum(d.flagged for d in found) < 50
    chances = [a["score"] if a["label"] == "machine" else 1 - a["score"] for a in answers]
    np.testing.assert_allclose(chances, [d.score for d in found], atol=0.03)


def test_neighbours_threads_and_pickling_change_nothing(detector):
    texts = [tiny.prose(tiny.HUMAN_WORDS + tiny.MACHINE_WORDS, 9 * n, n) for n in range(20)]
    with ThreadPoolExecutor(8) as pool:
        alone = [found for (found,) in pool.map(detector.detect, texts)]
    assert alone == detector.detect(texts) == pickle.loads(pickle.dumps(detector)).detect(texts)


def test_an_engine_makes_its_first_inference_before_any_thread_can(word_detector):
    engine = Detector.from_pretrained(word_detector, engine="openvino").engine
    assert hasattr(engine._local, "request")


def test_odd_input(detector):
    assert detector.detect([MACHINE + "\ud83d"])[0].verdict == "machine"
    with pytest.raises(TypeError, match="Text 1 is a NoneType"):
        detector.detect(["a", None])


def test_a_book_is_tokenized_in_parts_to_the_same_tokens(detector, monkeypatch):
    whole = tokenization.tokenize(detector.tokenizer, HUMAN)
    monkeypatch.setattr(tokenization, "PART_CHARACTERS", 37)
    parts = tokenization.tokenize(detector.tokenizer, HUMAN)
    assert np.array_equal(whole.ids, parts.ids) and np.array_equal(whole.ends, parts.ends)


def test_rates(word_detector):
    strict, lax = (Detector.from_pretrained(word_detector, fpr=rate) for rate in (0.005, 0.05))
    assert strict.detect(MACHINE)[0].score < lax.detect(MACHINE)[0].score
    for rate in (0.001, 0.9, float("nan")):
        with pytest.raises(UsageError, match="support false-positive rates from 0.005"):
            Detector.from_pretrained(word_detector, fpr=rate)


def test_an_uncalibrated_model_follows_the_paper(word_detector, tmp_path):
    config = shutil.copytree(word_detector, tmp_path / "plain") / "config.json"
    config.write_text(config.read_text().replace('"calibration"', '"unused"'))
    texts = ["delve realm vital cat", "delve cat", ""]
    found = Detector.from_pretrained(config.parent).detect(texts)
    assert [d.verdict for d in found] == ["machine", "human", "too_short"]
    assert [d.score for d in found] == [0.75, 0.5, 0.5]
    with pytest.raises(UsageError, match="not calibrated"):
        Detector.from_pretrained(config.parent, fpr=0.01)


def test_an_untrained_encoder_is_refused(backbone):
    with pytest.raises(UsageError, match="not a trained detector"):
        Detector.from_pretrained(backbone)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith paid 3.5 pounds,\nor so. ", '"Really?" ', "Yes\n\n", "Title"],
        ["今天下雨。", "「真的嗎？」", "是的"],
        ["यह घर है। ", "یہ گھر ہے۔ ", "هل هذا بيت؟ ", "نعم"],
        ["ฝนตกหนัก ", "ถนนมีน้ำท่วม"],
    ],
)
def test_sentences_in_any_script(sentences):
    expected = [0, *itertools.accumulate(map(len, sentences[:-1]))]
    assert sentence_starts("".join(sentences)) == expected


def test_passages_are_the_best_of_all_labellings():
    def worth(authors, gains):
        return gains @ authors - 2.0 * np.count_nonzero(np.diff(np.array(authors, int)))

    for gains in np.random.default_rng(0).normal(0, 3, (40, 7)):
        best = max(worth(option, gains) for option in itertools.product([0, 1], repeat=7))
        assert worth(likeliest_authors(gains, 2.0), gains) == pytest.approx(best)


def test_a_flag_without_a_clear_passage_marks_only_the_best_run():
    assert best_run(np.array([-9.0, 2, -1, 3, -9, 1])) == [False, True, True, True, False, False]
    assert best_run(np.array([-9.0, -2, -9])) == [False, True, False]


def test_the_cache_survives_interruption_and_builds_once():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    def build(folder):
        builds.append((folder / "whole").touch())

    builds = []
    with pytest.raises(KeyboardInterrupt):
        cached_folder("thing", interrupted)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(cached_folder, ["thing"] * 4, [build] * 4))
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"] and len(builds) == 1

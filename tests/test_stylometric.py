import json

import pytest
import tiny
import torch
from processes import WITHOUT_PACKAGE, run_python

from layervote import Detector, RobertaForStylometricClassification
from layervote.cli import main
from layervote.modeling.backbones import from_backbone
from layervote.modeling.stylometry import FEATURE_NAMES, stylometric_features
from layervote.training import train


def test_features_against_a_count_made_apart():
    # 13 words of 46 characters, and 6 marks. The sentences have 39 and 25 characters.
    text = "The old dog ran into 5 gardens, loudly. “She wants to eat & win!”"
    counts = {
        "DET": 1,
        "ADJ": 1,
        "NOUN": 2,
        "VERB": 4,
        "ADP": 1,
        "NUM": 1,
        "ADV": 1,
        "PRON": 1,
        "PRT": 1,
    }
    found = dict(zip(FEATURE_NAMES, stylometric_features(text), strict=True))
    marks = {",": 1, ".": 1, "!": 1, '"': 2, "&": 1}
    expected = dict.fromkeys(FEATURE_NAMES, 0) | {
        "word length": 46 / 13,
        "sentence characters": 32,
        "sentence words": 7,
        "stop words": 4 / 12,
        **{name: count / 19 for name, count in (counts | marks | {"mark": 6}).items()},
    }
    assert len(found) == 45 and found == pytest.approx(expected)


@pytest.mark.parametrize("mark", ",.?!:;'\"~@#$%^&*-_=+><[]{}/\\|")
def test_each_mark_is_counted_over_the_tokens(mark):
    assert stylometric_features(f"cats {mark} dogs {mark}")[FEATURE_NAMES.index(mark)] == 0.5


@pytest.mark.parametrize("text", ["", " \n", "?! ..."])
def test_no_words_give_zeros(text):
    assert stylometric_features(text) == [0] * 45


@pytest.mark.parametrize("use_features", [True, False])
def test_logits_are_the_papers(backbone, use_features):
    model, tokenizer = from_backbone(
        backbone, RobertaForStylometricClassification, use_features=use_features
    )
    model.standardizer.fit(torch.tensor([[1.0] * 45, [5.0] * 45]))
    inputs = tokenizer("cat " * 62 + "delve " * 62, return_tensors="pt")
    windows = tokenizer(["cat " * 62, "delve " * 62], return_tensors="pt").input_ids
    state = model.roberta(windows).last_hidden_state[:, 0].mean(0)
    joined = torch.cat([state, (inputs["features"][0] - 3) / 2]) if use_features else state
    torch.testing.assert_close(model(**inputs).logits[0], model.classifier(joined))


def test_the_stock_pipeline_runs_it_on_raw_text_without_the_package(backbone, tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(64))
    train(
        "stylometric",
        train=data,
        output=tmp_path / "run",
        backbone=backbone,
        learning_rate=1e-3,
        max_steps=20,
    )
    assert main(["export", str(tmp_path / "model"), "--model", str(tmp_path / "run")]) == 0
    texts = ["", tiny.prose(tiny.MACHINE_WORDS, 900), tiny.prose(tiny.HUMAN_WORDS, 40)]
    script = f"""
import json, transformers
def answers(name):
    detect = transformers.pipeline("text-classification", model=name, trust_remote_code=True)
    detect.model.save_pretrained("again") if name == "model" else None
    return detect({texts!r}, batch_size=2)
print(json.dumps([answers("model"), answers("again")]))
"""
    first, again = json.loads(run_python("-c", WITHOUT_PACKAGE + script, cwd=tmp_path).stdout)
    found = Detector.from_pretrained(tmp_path / "model").detect(texts)
    assert first == again
    assert [answer["label"] for answer in first] == ["human", "machine", "human"]
    assert [max(d.score, 1 - d.score) for d in found] == pytest.approx(
        [a["score"] for a in first], abs=1e-5
    )
    assert "textblob" in (tmp_path / "model/README.md").read_text(encoding="utf-8")
    saved = RobertaForStylometricClassification.from_pretrained(tmp_path / "model")
    assert 3 < saved.standardizer.mean[0] < 6


def test_threads_that_make_the_first_call_together_agree(tmp_path):
    script = """
from concurrent.futures import ThreadPoolExecutor
import textblob.en
from layervote.modeling.stylometry import stylometric_features as features
text = "We would quickly write you very young words."
assert list(ThreadPoolExecutor(4).map(features, [text] * 4)) == [features(text)] * 4
"""
    assert run_python("-c", script, cwd=tmp_path).returncode == 0


def test_contractions_are_split_and_numbers_are_whole():
    # Tokens: They 're sure it is n't O'Neil 's 1,000.5 .
    text = "They’re sure it isn't O'Neil's 1,000.5."
    found = dict(zip(FEATURE_NAMES, stylometric_features(text), strict=True))
    counts = {"PRON": 2, "VERB": 2, "ADJ": 1, "ADV": 1, "NOUN": 1, "PRT": 1, "NUM": 1, "mark": 1}
    assert {name: found[name] * 10 for name in counts} == pytest.approx(counts)


def test_titles_initials_and_list_numbers_end_no_sentence():
    text = "Dr. Smith saw the U.S. team, e.g. Bob.\n1. He won.\n12. We lost."
    assert stylometric_features(text)[FEATURE_NAMES.index("sentence words")] == 14 / 3

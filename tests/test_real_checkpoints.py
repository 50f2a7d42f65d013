"""With the real XLM-R-base, which is downloaded once (1.1 GB)."""

import gzip
import json
import random
import textwrap
from pathlib import Path

import pytest
import tiny
from transformers import AutoTokenizer, pipeline

from layervote import Detector
from layervote.modeling.bundled import BACKBONE, BACKBONE_REVISION
from layervote.modeling.normalization import LOOK_ALIKES
from layervote.training import train

DEV = Path(__file__).parents[2] / "shared/corpus/dev.jsonl.gz"
# Written by a language model.
ESSAY = (
    "In today's rapidly evolving world, public libraries play a crucial role in fostering "
    'community engagement and lifelong learning. Often described as "gateways to knowledge," they '
    "provide equitable access to a wide range of resources, ensuring that individuals from diverse "
    "backgrounds can thrive. Moreover, libraries serve as vibrant hubs for cultural exchange, "
    "offering well-designed programs that inspire creativity and collaboration. By embracing "
    "innovation while preserving their core mission, these institutions continue to empower "
    "individuals and strengthen communities. Ultimately, investing in libraries is not just about "
    "books; it is about building a more informed, inclusive, and resilient society."
)


@pytest.fixture(scope="module")
def bundled():
    return Detector.from_pretrained()


def test_a_real_checkpoint_trains(tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(80, words=10))
    options = {"layers": 1, "freeze_word_embeddings": True, "head_learning_rate": 3e-3}
    train("fusion", train=data, output=tmp_path, backbone=BACKBONE, save_only_model=True, **options)
    assert json.loads((tmp_path / "run.json").read_text())["dev_results"]["accuracy"] > 0.85


def test_the_bundled_detector_flags_machine_text_however_it_is_disguised(bundled):
    rng = random.Random(0)
    forms = [
        ESSAY,
        "".join(rng.choice(LOOK_ALIKES.get(c, c)) for c in ESSAY),
        "\u200b".join(ESSAY),
        textwrap.fill(ESSAY, 31).replace("'", "’").replace('"', "”"),
    ]
    found = bundled.detect(forms)
    assert {(d.verdict, d.score) for d in found} == {("machine", found[0].score)}
    answers = pipeline("text-classification", model=str(bundled.folder))(forms)
    assert all(answer == answers[0] for answer in answers) and answers[0]["label"] == "machine"
    assert answers[0]["score"] == pytest.approx(found[0].score, abs=0.03)


def test_other_scripts_keep_their_tokens_and_count_as_words(bundled):
    stock = AutoTokenizer.from_pretrained(BACKBONE, revision=BACKBONE_REVISION)
    for text in ("Он с утра говорил о Python.", "Το ποτό του.", "می\u200cخواهم", "यह क्\u200dष है।"):
        assert bundled.tokenizer.encode(text).ids == stock(text).input_ids
    chinese = "总的来说，阅读不仅能够拓宽视野，还有助于提升个人修养。"
    chinese += "通过持续学习，我们可以更好地理解世界，并在生活中做出明智的选择。"
    assert [d.verdict == "too_short" for d in bundled.detect([chinese, ESSAY[:60]])] == [
        False,
        True,
    ]


@pytest.mark.skipif(not DEV.exists(), reason="needs the corpus")
def test_learners_essays_are_not_flagged(bundled):
    with gzip.open(DEV, "rt", encoding="utf-8") as lines:
        essays = [row["text"] for row in map(json.loads, lines) if row["set"] == "ellipse_esl"]
    assert sum(found.flagged for found in bundled.detect(essays[:60])) <= 1

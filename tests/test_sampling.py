import random
from collections import Counter
from itertools import pairwise

import pytest
import tiny
from transformers import TrainingArguments

from layervote.modeling.backbones import from_backbone
from layervote.training.balance import text_weights
from layervote.training.crops import Crops, passage
from layervote.training.data import DESCRIBING_COLUMNS
from layervote.training.rounds import rate_share

BLANK = dict.fromkeys(DESCRIBING_COLUMNS, "")


def test_language_does_not_predict_the_label():
    rows = [
        BLANK | row | {"lang": lang}
        for lang, share in (("en", 0.875), ("de", 0.125))
        for row in tiny.labelled_rows(80, share)
    ]
    totals = Counter()
    for row, weight in zip(rows, text_weights(rows), strict=True):
        totals[row["lang"], row["label"]] += weight
    assert all(totals[lang, 0] == pytest.approx(totals[lang, 1]) for lang in ("en", "de"))


def test_a_human_text_in_a_machines_words_is_drawn_more():
    rows = [BLANK | row for row in tiny.labelled_rows(120)]
    rows[0]["text"] = tiny.prose(tiny.MACHINE_WORDS, 30)
    hard, *easy = (w for w, row in zip(text_weights(rows), rows, strict=True) if not row["label"])
    assert hard > 4 * max(easy)


def test_most_changes_of_author_follow_a_whole_sentence(backbone):
    tokenizer = from_backbone(backbone)[1]
    crops = Crops(
        [BLANK | row for row in tiny.labelled_rows(40, words=400)], tokenizer, (64, 64), 300, 0
    )
    last_tokens = [
        tokenizer.convert_ids_to_tokens(token)
        for crop in (crops[index] for index in range(len(crops)))
        for token, (own, following) in zip(
            crop["input_ids"], pairwise(crop["labels"]), strict=False
        )
        if {own, following} == {0, 1}
    ]
    assert 0.6 < last_tokens.count(".") / len(last_tokens) < 0.95


def test_a_rewrite_that_is_nearly_the_original_is_never_drawn():
    human, machine = (BLANK | row for row in tiny.labelled_rows(2))
    copy = machine | {"text": human["text"] + " delve", "edit": "rewrite_of_human"}
    translation = human | {"text": "Katze Hund Regen", "lang": "de"}
    weights = text_weights([human, machine, copy, translation])
    assert [w > 0 for w in weights] == [True, True, False, True]


def test_each_token_of_a_crop_has_its_own_authors_label(backbone):
    tokenizer = from_backbone(backbone)[1]
    crops = Crops(
        [BLANK | row for row in tiny.labelled_rows(40, words=90)], tokenizer, (64, 64), 200, 0
    )
    spliced = 0
    for crop in (crops[index] for index in range(len(crops))):
        words = [t.lstrip("▁") for t in tokenizer.convert_ids_to_tokens(crop["input_ids"])]
        pairs = set(zip(words, crop["labels"], strict=True))
        assert not pairs & {(word, 0) for word in tiny.MACHINE_WORDS}
        assert not pairs & {(word, 1) for word in tiny.HUMAN_WORDS}
        assert len(words) <= 64
        spliced += {0, 1} <= set(crop["labels"])
    assert 20 < spliced < 100 and crops[7] == crops[7]


def test_the_second_round_has_longer_crops_and_starts_from_rest(backbone, tmp_path):
    rows = [BLANK | row for row in tiny.labelled_rows(40, words=400)]
    crops = Crops(rows, from_backbone(backbone)[1], (32, 48), 24, 0)
    assert [len(crops[index]["input_ids"]) for index in range(24)] == [32] * 14 + [48] * 10
    args = TrainingArguments(tmp_path, warmup_steps=2)
    shares = [rate_share(step, 24, args) for step in (0, 1, 2, 8, 14, 16, 20, 24)]
    assert shares == pytest.approx([0, 0.5, 1, 0.5, 0, 0.6, 0.3, 0])
    assert all(rate_share(0, steps, TrainingArguments(tmp_path)) == 1 for steps in (1, 2, 50))


def test_code_is_never_taught_as_machine_text():
    text = "Here it is.\n```python\nprint(1)\n```\nThat is all."
    assert not any("print" in passage(random.Random(seed), text) for seed in range(20))

import random
import textwrap

import pytest
from tokenizers import Tokenizer, models

from layervote.modeling.normalization import LOOK_ALIKES, add_normalization

ENGLISH = (
    'I said "a well-known cape is a poor place to race" - and he didn\'t care. '
    "A copy of the map—the old one—was kept at Apex House, as ever."
)


@pytest.fixture(scope="module")
def normalize():
    tokenizer = Tokenizer(models.BPE())
    add_normalization(tokenizer, fold_disguises=True)
    return tokenizer.normalizer.normalize_str


@pytest.mark.parametrize("seed", range(20))
def test_disguises_leave_no_trace(normalize, seed):
    rng = random.Random(seed)
    text = textwrap.fill(ENGLISH, rng.randint(12, 80)).replace("\n", rng.choice(["\n", "\r\n"]))
    share = rng.choice([0.1, 0.5, 1.0])
    swaps = LOOK_ALIKES | {'"': "“”„", "'": "’‘", " ": "\u00a0\u2009"}
    invisible = ["", "", "", "\u200b", "\u200c", "\u200d", "\u2060", "\ufeff"]
    disguised = "".join(
        (rng.choice(swaps.get(c, c)) if rng.random() < share else c) + rng.choice(invisible)
        for c in text
    )
    assert normalize(disguised) == normalize(ENGLISH)


@pytest.mark.parametrize(
    "text",
    [
        "Он с утра говорил о Python, а сосед рассказывал про Apple с Microsoft.",
        "Ο ΝΟΜΟΣ και το ποτό του ανθρώπου.",
        "من می\u200cخواهم کتاب\u200cها را بخوانم.",
        "क्\u200dष और क्\u200cष अलग दिखते हैं।",
    ],
)
def test_real_scripts_are_left_intact(normalize, text):
    assert normalize(text) == text


@pytest.mark.parametrize(
    ("changed", "plain"),
    [
        ("Этo xoрoший гoрoд", "Это хороший город"),
        ("今天天气\n很好。\n\n我们出门。", "今天天气很好。我们出门。"),
        ("## Title\n\n- **bold** item\n* other", "Title bold item other"),
        ("exam\u00adple and exam\u00ad\nple", "example and example"),
        ("Er sagte »Hallo.« und « ging » fort", 'Er sagte "Hallo." und "ging" fort'),
        ("a" + " " * 200_000 + "b", "a b"),
        ("cafe\u0301", "café"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_forms_of_one_text_agree(normalize, changed, plain):
    assert normalize(changed) == normalize(plain)

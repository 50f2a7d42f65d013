import random

import pytest
from tiny import HUMAN_WORDS, MACHINE_WORDS, prose

from layervote import Detector
from layervote.checking import check_in_groups
from layervote.ignoring import Passages, Remainder
from layervote.modeling.detection import Detection
from layervote.results import UNREAD, Result

PROMPT = (
    "“Describe a well-known place that you remember, and explain why it matters to you. "
    "Write at least five hundred words and don't quote anyone else.”"
)


def ignored(text, passage=PROMPT):
    return [text[start:end] for start, end in Passages([passage]).find(text)]


@pytest.mark.parametrize(
    "copy",
    [
        PROMPT,
        PROMPT.upper(),
        PROMPT.replace(" ", "\r\n").replace("'", "’"),
        PROMPT.replace("well-known", "wellknown").replace("remember", "remem-\nber"),
        PROMPT[: PROMPT.index(" Write")],
    ],
)
def test_a_prompt_is_found_however_it_was_pasted(copy):
    assert ignored(f"Ada Byron\n{copy}\nThe pond was cold.") == [copy]


def test_a_few_shared_words_are_the_authors_own():
    assert ignored("I will explain why it matters to me.") == []


def test_short_questions_and_unspaced_scripts():
    questions = "Why did Rome fall?\n\nWho was the last emperor?"
    answers = "Why did Rome fall? Debt. Who was the last emperor? A boy."
    assert ignored(answers, questions) == questions.split("\n\n")
    assert ignored("请描述你记得的一个地方。我家有池塘。", "请描述你记得的一个地方") == [
        "请描述你记得的一个地方。"
    ]


def test_restored_spans_hold_the_same_characters():
    draw = random.Random(0)
    for _ in range(200):
        text = "".join(draw.choices("abcdef  ", k=40))
        edges = sorted(draw.sample(range(41), 4))
        remainder = Remainder(text, [tuple(edges[:2]), tuple(edges[2:])])
        start, end = sorted(draw.choices(range(len(remainder.text) + 1), k=2))
        found, _ = remainder.restore(Detection("mixed", 0.9, 0, ((start, end),)), [])
        held = "".join(text[first:last] for first, last in found.spans)
        assert held.replace(" ", "") == remainder.text[start:end].replace(" ", "")


def test_an_ignored_prompt_does_not_count_against_the_author(word_detector):
    detector = Detector.from_pretrained(word_detector, engine="torch")
    prompt, human, machine = (
        prose(MACHINE_WORDS, 80),
        prose(HUMAN_WORDS, 80),
        prose(MACHINE_WORDS, 80, 1),
    )
    texts = [f"{prompt}\n\n{essay}" for essay in (human, f"{human} {machine}", "")]
    assert detector.detect(texts[0])[0].flagged
    inputs = [Result(number, text, UNREAD) for number, text in enumerate(texts)]
    ((innocent, mixed, empty),) = check_in_groups(inputs, detector, [prompt])
    assert innocent.detection == detector.detect(human)[0]
    assert innocent.ignored == [(0, len(prompt))]
    assert innocent.sentences[0].start == len(prompt) + 2
    assert [mixed.text[start:end] for start, end in mixed.detection.spans] == [machine]
    assert mixed.detection.machine_share == len(machine) / len(mixed.text)
    assert empty.detection.verdict == "too_short"

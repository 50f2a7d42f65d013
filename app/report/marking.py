"""Lay a result out along its text: the marked stretches, and the bars of the score strip."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from layervote.modeling.detection import Span
from layervote.results import Result

# A book's sentences are merged, so that its bars stay wide enough to see.
MOST_BARS = 160


@dataclass(frozen=True)
class Bar:
    """`left` and `width` are shares of the text's length."""

    left: float
    width: float
    score: float
    flagged: bool


def stretches(result: Result) -> Iterator[tuple[str, str]]:
    """The whole text in order, each piece with its kind: `plain`, `machine` or `ignored`."""
    spans, ignored = result.detection.spans, sorted(result.ignored)
    cuts = {0, len(result.text), *(edge for span in (*spans, *ignored) for edge in span)}
    for start, end in pairwise(sorted(cuts)):
        if _covers(ignored, start):
            yield "ignored", result.text[start:end]
        else:
            yield "machine" if _covers(spans, start) else "plain", result.text[start:end]


def bars(result: Result) -> Iterator[Bar]:
    length, spans = len(result.text), result.detection.spans
    for (_, flagged), group in groupby(
        result.sentences, lambda s: (s.start * MOST_BARS // length, _covers(spans, s.start))
    ):
        sentences = list(group)
        start, end = sentences[0].start, sentences[-1].end
        score = sum(sentence.score for sentence in sentences) / len(sentences)
        yield Bar(start / length, (end - start) / length, score, flagged)


def _covers(spans: Sequence[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]

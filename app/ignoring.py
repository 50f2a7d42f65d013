"""Leave out passages that the author did not write, and keep offsets true to the whole text."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import regex

from layervote.modeling.detection import Detection, Sentence, Span

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
# Hyphens are passed over, because a PDF's line ends add some and hide others.
WORD = regex.compile(rf"[{UNSPACED}]|{LETTER}+(?:(?:[-‐‑\xad]\s*|\p{{Cf}}){LETTER}+)*", regex.V1)
NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}\p{M}]+")
MARKS_BEFORE = regex.compile(r"(?r)(?<!\S)[\p{P}\p{S}]+")
MARKS_AFTER = regex.compile(r"(?:[ \xa0\u202f]?[?!:;»]|[\p{P}\p{S}])*")
# This many words in a row are taken as copied, so that a prompt is found in part or with a typo.
COPIED_RUN = 8
# A shorter paragraph, such as a worksheet's question, is found whole if it has this many words.
SHORTEST_PARAGRAPH = 4


class Passages:
    """Finds given passages in texts, whatever their case, punctuation and line breaks."""

    def __init__(self, passages: Sequence[str]) -> None:
        self._runs: set[tuple[str, ...]] = set()
        for passage in passages:
            paragraphs = map(words, regex.split(r"\n\s*\n", passage))
            for run in (words(passage), *(p for p in paragraphs if len(p) >= SHORTEST_PARAGRAPH)):
                if run:
                    self._runs.update(_windows(run, min(len(run), COPIED_RUN)))
        self._lengths = {len(run) for run in self._runs}

    def find(self, text: str) -> list[Span]:
        if not self._runs:
            return []
        places, found = [match.span() for match in WORD.finditer(text)], words(text)
        hits = sorted(
            (first, first + length)
            for length in self._lengths
            for first, run in enumerate(_windows(found, length))
            if run in self._runs
        )
        merged: list[list[int]] = []
        for first, stop in hits:
            if merged and first <= merged[-1][1]:
                merged[-1][1] = max(stop, merged[-1][1])
            else:
                merged.append([first, stop])
        return [_with_marks(text, places[first][0], places[stop - 1][1]) for first, stop in merged]


class Remainder:
    """What is left of a text without its `ignored` spans."""

    def __init__(self, whole: str, ignored: Sequence[Span]) -> None:
        self.whole, self.ignored = whole, ignored
        edges = [0, *(edge for span in ignored for edge in span), len(whole)]
        self._kept = list(zip(edges[::2], edges[1::2], strict=True))
        self._starts = [0, *accumulate(end - start for start, end in self._kept)]
        self.text = "".join(whole[start:end] for start, end in self._kept)

    def restore(
        self, detection: Detection, sentences: Sequence[Sentence]
    ) -> tuple[Detection, Sequence[Sentence]]:
        """Move what was found in the remainder to its place in the whole text."""
        if not self.ignored:
            return detection, sentences
        spans = tuple(piece for span in detection.spans for piece in self._pieces(*span))
        share = sum(end - start for start, end in spans) / len(self.whole)
        moved = [Sentence(*at, s.score) for s in sentences for at in self._pieces(s.start, s.end)]
        return replace(detection, spans=spans, machine_share=share), moved

    def _pieces(self, start: int, end: int) -> Iterator[Span]:
        index = bisect_right(self._starts, start) - 1
        while index < len(self._kept) and self._starts[index] < end:
            first, last = self._kept[index]
            shift = first - self._starts[index]
            first, last = max(first, start + shift), min(last, end + shift)
            if (piece := self.whole[first:last]).strip():
                yield last - len(piece.lstrip()), first + len(piece.rstrip())
            index += 1


def words(text: str) -> tuple[str, ...]:
    plain = (unicodedata.normalize("NFKC", word).casefold() for word in WORD.findall(text))
    return tuple(word if word.isalnum() else NOT_LETTERS.sub("", word) for word in plain)


def _windows(run: tuple[str, ...], length: int) -> Iterator[tuple[str, ...]]:
    return (run[first : first + length] for first in range(len(run) - length + 1))


def _with_marks(text: str, start: int, end: int) -> Span:
    """Widen a span over the quotation marks and stops that touch it."""
    before, after = MARKS_BEFORE.match(text, 0, start), MARKS_AFTER.match(text, end)
    return before.start() if before else start, after.end() if after else end

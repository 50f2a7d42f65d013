"""From token scores to machine passages that begin and end with sentences."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import regex

from layervote.modeling.detection import Sentence, Span

# A single line break is not a boundary: it may be nothing but wrapping.
SENTENCE_BREAK = regex.compile(
    r"""(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|Prof|vs)|[.!?…])[.!?…]++["'\p{Pe}\p{Pf}*]*+\s++(?!\p{Ll})
    | [\p{Sentence_Terminal}۔--[.!?]]++["'\p{Pe}\p{Pf}]*+\s*
    | \n[^\S\n]*+\n\s*
    | (?<=\p{Thai})\ +(?=\p{Thai})""",
    regex.VERBOSE | regex.V1,
)
# Text without punctuation is cut at spaces, or failing that anywhere, into pieces of this size.
LONGEST_SENTENCE = 600
PIECE = regex.compile(r"(?s).{1,200}(?:\s+|\Z)|.{1,200}")
# What a change of author costs, in summed token scores. It keeps lone sentences from flickering.
SWITCH_COST = 30.0
# Neighbouring tokens err together, so a sum of scores is far less sure than their variance says.
CUT_DOUBT = 40.0


@dataclass(frozen=True)
class SentenceScores:
    """Sentences that tile a text, with the sum and the count of their tokens' scores."""

    text: str
    starts: np.ndarray
    sums: np.ndarray
    counts: np.ndarray

    @classmethod
    def gather(cls, text: str, token_ends: np.ndarray, scores: np.ndarray) -> "SentenceScores":
        starts = np.array(sentence_starts(text))
        owners = np.maximum(np.searchsorted(starts, token_ends, side="left") - 1, 0)
        sums = np.bincount(owners, weights=scores, minlength=len(starts))
        return cls(text, starts, sums, np.bincount(owners, minlength=len(starts)))

    def sentences(self) -> list[Sentence]:
        scored = np.flatnonzero(self.counts).tolist()
        levels = (1 + np.tanh(self.sums[scored] / self.counts[scored] / 2)) / 2
        return [Sentence(*self._span(i, i), float(s)) for i, s in zip(scored, levels, strict=True)]

    def machine_spans(self) -> tuple[Span, ...]:
        """The likeliest passages of a text that is known to have at least one."""
        is_machine = likeliest_authors(self.sums)
        if not any(is_machine):
            is_machine = best_run(self.sums)
        spans = []
        for machine, run in groupby(range(len(is_machine)), key=is_machine.__getitem__):
            # Sentences with nothing to score join a passage only from inside it.
            if machine and (scored := [index for index in run if self.counts[index]]):
                spans.append(self._span(scored[0], scored[-1]))
        return tuple(spans) or (self._span(0, len(self.starts) - 1),)

    def _span(self, first: int, last: int) -> Span:
        start = int(self.starts[first])
        end = int(self.starts[last + 1]) if last + 1 < len(self.starts) else len(self.text)
        passage = self.text[start:end]
        return end - len(passage.lstrip()), start + len(passage.rstrip())


def sentence_starts(text: str) -> list[int]:
    ends = [match.end() for match in SENTENCE_BREAK.finditer(text) if match.end() < len(text)]
    starts = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if end - start > LONGEST_SENTENCE:
            starts += [piece.start() for piece in PIECE.finditer(text, start, end)]
        else:
            starts.append(start)
    return starts


def change_point(text: str, token_ends: np.ndarray, scores: np.ndarray) -> int:
    """The index in `text.split(" ")` of the first machine word, given a human start.

    Each cut is weighed by how well it parts low scores from high ones, and the median cut is
    taken, which errs least. Clean scores give all the weight to the best cut.
    """
    spaces = [match.start() for match in regex.finditer(" ", text)]
    tokens_before = np.searchsorted(token_ends - 1, [0, *spaces, len(text)])
    # A model that reads only a first window knows nothing of the cuts past it.
    tokens_before = tokens_before[: np.searchsorted(tokens_before, len(scores)) + 1]
    costs = np.concatenate(([0.0], np.cumsum(scores, dtype=np.float64)))[tokens_before]
    parts = np.split(scores, [tokens_before[costs.argmin()]])
    variance = sum(part.var() * len(part) / len(scores) for part in parts if len(part))
    weights = np.cumsum(np.exp((costs.min() - costs) / max(CUT_DOUBT * variance, 1e-6)))
    return int(np.searchsorted(weights, weights[-1] / 2))


def best_run(gains: np.ndarray) -> list[bool]:
    """Mark the one run of sentences with the greatest gain."""
    totals = np.concatenate(([0.0], np.cumsum(gains)))
    stop = 1 + int(np.argmax(totals[1:] - np.minimum.accumulate(totals[:-1])))
    start = int(np.argmin(totals[:stop]))
    return [start <= index < stop for index in range(len(gains))]


def likeliest_authors(gains: np.ndarray, switch_cost: float = SWITCH_COST) -> list[bool]:
    """Mark as machine the sentences that maximise their gains less the switches (Viterbi)."""
    leads, lead = [], 0.0
    for gain in gains.tolist():
        lead = gain + max(-switch_cost, min(switch_cost, lead))
        leads.append(lead)
    authors, machine = [], lead > 0
    for lead in reversed(leads):
        if abs(lead) > switch_cost:
            machine = lead > 0
        authors.append(machine)
    return authors[::-1]

"""What a detector says about one text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

Span = tuple[int, int]

HUMAN, MACHINE, MIXED, TOO_SHORT, ERROR = "human", "machine", "mixed", "too_short", "error"
UNJUDGED = (TOO_SHORT, ERROR)
# The share of human texts that a model is calibrated to flag, unless told otherwise.
DEFAULT_RATE = 0.01


@dataclass(frozen=True)
class Detection:
    """
    Attributes:
        verdict: `human` (no evidence found), `machine`, `mixed`, `too_short`, or the likeliest
            label of an attribution model.
        score: From 0 to 1, higher is machine. It ranks texts and is not a probability.
        machine_share: The share of the text's characters inside `spans`.
        spans: Start and end character offsets of the machine passages.
        change_point: Supposing that a person began the text and a machine ended it, the number
            of words before the machine took over, as subtask C counts them. Voting models only.
    """

    verdict: str
    score: float
    machine_share: float = 0.0
    spans: tuple[Span, ...] = ()
    change_point: int | None = field(default=None, repr=False)

    @property
    def flagged(self) -> bool:
        """Whether the verdict says that a machine wrote any of the text."""
        return self.verdict not in (HUMAN, *UNJUDGED)


@dataclass(frozen=True)
class Sentence:
    """A sentence's character offsets and, from 0 to 1, how machine-like it reads."""

    start: int
    end: int
    score: float


def label_id(verdict: str, labels: Sequence[str]) -> int:
    """A verdict's id. No verdict counts as human, and with two labels any flag is 1."""
    names = [label.casefold() for label in labels]
    if len(names) == 2:
        return int(verdict.casefold() not in (HUMAN, *UNJUDGED))
    if verdict in UNJUDGED:
        return names.index(HUMAN) if HUMAN in names else 0
    return names.index(verdict.casefold())

"""One input's text with what the detector said about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from layervote.modeling.detection import ERROR, Detection, Sentence, Span

UNREAD = Detection(ERROR, 0.0)


@dataclass(frozen=True)
class Result:
    """All offsets are into `text`.

    Attributes:
        id: A row's id or number, or a document's path.
        ignored: The passages that were left out before scoring.
        error: Why the input could not be read, if so.
        source: The table that a row came from, when several files were checked.
    """

    id: str | int
    text: str
    detection: Detection
    sentences: Sequence[Sentence] = ()
    ignored: Sequence[Span] = ()
    error: str | None = None
    source: str | None = None

    @property
    def name(self) -> str:
        """What to call it in front of a person. Two tables may well use the same ids."""
        return f"{self.source}: {self.id}" if self.source else str(self.id)

    def as_row(self) -> dict[str, Any]:
        """A row of `--format jsonl`."""
        optional = {
            "ignored": [list(span) for span in self.ignored],
            "error": self.error,
            "source": self.source,
        }
        return {
            "id": self.id,
            "verdict": self.detection.verdict,
            "score": self.detection.score,
            "machine_share": self.detection.machine_share,
            "spans": [list(span) for span in self.detection.spans],
        } | {name: value for name, value in optional.items() if value}

"""What a model, or a file of its results, says of each row, in the data's label ids."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from layervote.modeling.detection import HUMAN, MACHINE, MIXED, UNJUDGED, Span, label_id
from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.training.columns import field, is_filled, required_field
from layervote.training.labels import (
    SUBTASK_B_LABELS,
    TWO_LABELS,
    label_field,
    parse_boundary,
    parse_label,
    parse_spans,
)
from layervote.training.tables import Row, read_records

FLAGS = (MACHINE, MIXED)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prediction:
    label: int
    score: float = float("nan")
    spans: Sequence[Span] | None = None
    boundary: int | None = None


def shared_labels(labels: Sequence[str], predictor: Detector | Path) -> Sequence[str]:
    """The data's labels and then the predictor's others, or two if either side has only two."""
    labels = (HUMAN, *labels[1:])
    known = {name.casefold() for name in labels}
    if isinstance(predictor, Detector):
        verdicts, is_binary = set(predictor.labels), len(predictor.labels) == 2
    else:
        said = (_label(row, where) for where, row in _rows(predictor) if _has_verdict(row))
        verdicts = {name for name in said if not name.isdecimal()}
        flags = {name.casefold() for name in verdicts} - {HUMAN, *UNJUDGED}
        is_binary = bool(flags) and flags <= set(FLAGS) and MIXED not in known
        if flags.intersection(FLAGS) and (odd := flags - known - set(FLAGS)):
            raise UsageError(f"{predictor} has the unknown verdict {min(odd)!r}.")
    if is_binary or len(labels) == 2:
        return TWO_LABELS
    names = {_name(verdict, labels) for verdict in verdicts.difference(UNJUDGED)}
    return (*labels, *sorted(name for name in names if name.casefold() not in known))


def predict(detector: Detector, rows: Sequence[Row], labels: Sequence[str]) -> list[Prediction]:
    texts = track([row.text for row in rows], "Scoring", console=Console(stderr=True))
    return [
        Prediction(label_id(_name(d.verdict, labels), labels), d.score, d.spans, d.change_point)
        for d in detector.detect(texts)
    ]


def read_predictions(
    path: Path, rows: Sequence[Row], labels: Sequence[str], has_boundaries: bool
) -> list[Prediction]:
    """Rows of `detect`'s output or of the task's prediction files, matched to the data by id."""
    lengths = {str(row.id): len(row.text) for row in rows}
    if len(lengths) < len(rows):
        raise UsageError("The data's ids repeat, so predictions cannot be matched to its rows.")
    by_id: dict[str, Prediction] = {}
    for where, fields in _rows(path):
        key = str(required_field(fields, "id", where))
        if key in by_id:
            raise UsageError(f"{where}: the id {key} appears twice.")
        if has_boundaries:
            boundary = parse_boundary(label_field(fields, "label", where), where)
            by_id[key] = Prediction(1, boundary=boundary)
        elif key in lengths:
            by_id[key] = _parse_prediction(fields, labels, lengths[key], where)
    if missing := [key for key in lengths if key not in by_id]:
        raise UsageError(f"{path} lacks {len(missing)} of the data's ids, such as {missing[0]}.")
    found = [by_id[key] for key in lengths]
    numbers = {p.boundary if has_boundaries else p.label for p in found}
    if (has_boundaries or len(labels) > 2) and numbers == {0, 1}:
        logger.warning("%s holds only 0 and 1. Is it a file for subtask A, and the data not?", path)
    return found


def _parse_prediction(
    fields: dict[str, Any], labels: Sequence[str], length: int, where: str
) -> Prediction:
    said = _label(fields, where)
    if said.isdecimal():
        # With two labels, subtask B's generators all count as the machine.
        is_flag = len(labels) == 2 and 0 < int(said) < len(SUBTASK_B_LABELS)
        label = 1 if is_flag else parse_label(said, labels, where)
    elif _has_verdict(fields) or said in UNJUDGED or (said == MIXED and len(labels) == 2):
        label = label_id(_name(said, labels), labels)
    else:
        label = parse_label(said, labels, where)
    score, spans = field(fields, "score"), field(fields, "spans")
    try:
        score = float("nan" if score in (None, "") else score)
    except ValueError:
        raise UsageError(f"{where}: the score {score!r} is not a number.") from None
    spans = None if spans is None else parse_spans(spans, length, where)
    return Prediction(label, score, spans)


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((f"{path}, row {n}", fields) for n, fields in enumerate(read_records(path), start=1))


def _has_verdict(fields: dict[str, Any]) -> bool:
    return is_filled(field(fields, "verdict"))


def _label(fields: dict[str, Any], where: str) -> str:
    return label_field(fields, "verdict" if _has_verdict(fields) else "label", where)


def _name(verdict: str, labels: Sequence[str]) -> str:
    """A stock classifier that was never told its labels' names calls them by their ids."""
    return {f"LABEL_{index}": name for index, name in enumerate(labels)}.get(verdict, verdict)

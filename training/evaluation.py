"""Measure a model, or a file of predictions, against labelled texts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from layervote.modeling.detection import ERROR, MIXED, TOO_SHORT, Detection, Span
from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.training.data import TWO_LABELS, field, parse_label, read_rows, required_field
from layervote.training.metrics import DetectionMetric
from layervote.training.tables import Row, find_column, read_records

# `--by length` works without such a column, on these bands of characters.
LENGTH_BANDS = (300, 1000, 3000)


@dataclass(frozen=True)
class Prediction:
    label: int
    score: float = float("nan")
    spans: Sequence[Span] | None = None


def evaluate(
    data: str | Path,
    predictor: Detector | Path,
    by: Sequence[str] = (),
    *,
    labels: Sequence[str] = TWO_LABELS,
    text_column: str | None = None,
    label_column: str = "label",
) -> dict[str, Any]:
    """Figures with 95% intervals, overall and for each value of each column in `by`."""
    if isinstance(predictor, Detector) and len(predictor.labels) > 2:
        labels = predictor.labels
    rows = list(read_rows(data, text_column))
    if not rows:
        raise UsageError(f"{data} has no rows.")
    truth = [_true_label(row, labels, label_column, f"{data}, row {row.number}") for row in rows]
    groupings = {column: _group(rows, column, str(data)) for column in by}
    if isinstance(predictor, Detector):
        texts = track([row.text for row in rows], "Scoring", console=Console(stderr=True))
        predictions = [_from_detection(found, labels) for found in predictor.detect(texts)]
    else:
        predictions = _read_predictions(predictor, rows, labels)

    def measure(indices: Sequence[int]) -> dict[str, Any]:
        figures = DetectionMetric().compute(
            references=[truth[i] for i in indices],
            predictions=[predictions[i].label for i in indices],
            scores=[predictions[i].score for i in indices],
            intervals=True,
        )
        intervals = figures.pop("intervals")
        figures |= span_figures([(rows[i], predictions[i]) for i in indices])
        humans = sum(truth[i] == 0 for i in indices)
        counts = {"human": humans, "machine": len(indices) - humans}
        return counts | {"figures": figures, "intervals": intervals}

    return {
        "data": Path(data).name,
        "overall": measure(range(len(rows))),
        "by": {
            column: {value: measure(indices) for value, indices in groups.items()}
            for column, groups in groupings.items()
        },
    }


def span_figures(pairs: Sequence[tuple[Row, Prediction]]) -> dict[str, float]:
    """F1 over all characters, where the data marks its `machine_spans`."""
    shared = total = 0
    for row, prediction in pairs:
        true_spans = field(row.fields, "machine_spans")
        if isinstance(true_spans, list) and prediction.spans is not None:
            marks = np.zeros((2, len(row.text)), dtype=bool)
            for marked, spans in zip(marks, (true_spans, prediction.spans), strict=True):
                for start, end in spans:
                    marked[start:end] = True
            shared += int(marks.all(0).sum())
            total += int(marks.sum())
    return {"span_f1": 2 * shared / total} if total else {}


def _true_label(row: Row, labels: Sequence[str], column: str, where: str) -> int:
    return parse_label(required_field(row.fields, column, where), labels, where)


def _group(rows: Sequence[Row], column: str, data: str) -> dict[str, list[int]]:
    groups = defaultdict(list)
    if any(find_column(row.fields, column) for row in rows):
        for index, row in enumerate(rows):
            value = field(row.fields, column)
            groups["(none)" if value in (None, "") else str(value)].append(index)
        return dict(sorted(groups.items()))
    if column != "length":
        raise UsageError(f"{data} has no column {column!r}, only {', '.join(rows[0].fields)}.")
    bands = np.digitize([len(row.text) for row in rows], LENGTH_BANDS)
    names = [*(f"under {n:,} characters" for n in LENGTH_BANDS), f"{LENGTH_BANDS[-1]:,} or more"]
    return {names[band]: np.flatnonzero(bands == band).tolist() for band in np.unique(bands)}


def _from_detection(detection: Detection, labels: Sequence[str]) -> Prediction:
    return Prediction(_label_id(detection.verdict, labels, ""), detection.score, detection.spans)


def _label_id(verdict: Any, labels: Sequence[str], where: str) -> int:
    known = {MIXED: 1, TOO_SHORT: 0, ERROR: 0}
    return known[verdict] if verdict in known else parse_label(verdict, labels, where)


def _read_predictions(path: Path, rows: Sequence[Row], labels: Sequence[str]) -> list[Prediction]:
    """Rows of `detect`'s output or of the task's prediction files, matched to the data by id."""
    by_id: dict[str, Prediction] = {}
    for number, fields in enumerate(read_records(path), start=1):
        where = f"{path}, row {number}"
        key = str(required_field(fields, "id", where))
        if key in by_id:
            raise UsageError(f"{where}: the id {key} appears twice.")
        verdict = field(fields, "verdict") or required_field(fields, "label", where)
        score, spans = field(fields, "score"), field(fields, "spans")
        try:
            score = float("nan" if score in (None, "") else score)
        except ValueError:
            raise UsageError(f"{where}: the score {score!r} is not a number.") from None
        spans = spans if isinstance(spans, list) else None
        by_id[key] = Prediction(_label_id(verdict, labels, where), score, spans)
    if len({str(row.id) for row in rows}) < len(rows):
        raise UsageError("The data's ids repeat, so predictions cannot be matched to its rows.")
    if missing := [row.id for row in rows if str(row.id) not in by_id]:
        raise UsageError(f"{path} lacks {len(missing)} of the data's ids, such as {missing[0]}.")
    return [by_id[str(row.id)] for row in rows]

"""Measure a model, or a file of predictions, against labelled texts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from layervote.modeling.detection import ERROR, MACHINE, MIXED, TOO_SHORT, Span
from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.training.data import read_rows
from layervote.training.labels import (
    TWO_LABELS,
    Truth,
    field,
    parse_boundary,
    parse_label,
    parse_spans,
    read_truth,
    required_field,
    text_field,
)
from layervote.training.metrics import DetectionMetric, mean_interval
from layervote.training.tables import Row, find_column, read_records

# `--by length` works without such a column, on these bands of characters.
LENGTH_BANDS = (300, 1000, 3000)


@dataclass(frozen=True)
class Prediction:
    label: int
    score: float = float("nan")
    spans: Sequence[Span] | None = None
    boundary: int | None = None


Case = tuple[Truth, Prediction]


def evaluate(
    data: str | Path,
    predictor: Detector | Path,
    by: Sequence[str] = (),
    *,
    labels: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str = "label",
) -> dict[str, Any]:
    """Figures with 95% intervals, overall and for each value of each column in `by`."""
    rows = list(read_rows(data, text_column))
    if not rows:
        raise UsageError(f"{data} has no rows.")
    known = predictor.labels if isinstance(predictor, Detector) else _file_labels(predictor)
    try:
        labels, truths = read_truth(rows, data, labels, label_column)
    except UsageError:
        if labels or len(known) <= 2:
            raise
        # Ids that the data does not explain can only be the model's own.
        labels, truths = read_truth(rows, data, known, label_column)
    groupings = {column: _group(rows, column, str(data)) for column in by}
    has_boundaries = truths[0].boundary is not None
    if 2 in (len(known), len(labels)):  # To one side, every generator is the machine.
        labels, truths = TWO_LABELS, [replace(t, label=min(t.label, 1)) for t in truths]
    else:
        spelled = {name.casefold() for name in labels}
        labels = (*labels, *(name for name in known if name.casefold() not in spelled))
    if isinstance(predictor, Detector):
        if has_boundaries:
            predictor.require_token_scores()
        texts = track([row.text for row in rows], "Scoring", console=Console(stderr=True))
        predictions = [
            Prediction(
                int(d.flagged) if len(labels) == 2 else _label_id(d.verdict, labels, ""),
                d.score,
                d.spans,
                d.change_point,
            )
            for d in predictor.detect(texts)
        ]
    else:
        predictions = _read_predictions(predictor, rows, labels, has_boundaries)
    cases = list(zip(truths, predictions, strict=True))
    return {
        "data": Path(data).name,
        "overall": measure(cases) | (by_class(cases, labels) if len(labels) > 2 else {}),
        "by": {
            column: {value: measure([cases[i] for i in part]) for value, part in parts.items()}
            for column, parts in groupings.items()
        },
    }


def measure(cases: Sequence[Case]) -> dict[str, Any]:
    humans = sum(truth.label == 0 for truth, _ in cases)
    counts = {"human": humans, "machine": len(cases) - humans}
    if cases[0][0].boundary is not None:
        errors = np.abs([(t.boundary or 0) - (p.boundary or 0) for t, p in cases])
        name = "mean_absolute_error"
        return counts | {
            "figures": {name: errors.mean()},
            "intervals": {name: mean_interval(errors)},
        }
    figures = DetectionMetric().compute(
        references=[truth.label for truth, _ in cases],
        predictions=[prediction.label for _, prediction in cases],
        scores=[prediction.score for _, prediction in cases],
        intervals=True,
    )
    intervals = figures.pop("intervals")
    return counts | {"figures": figures | span_figures(cases), "intervals": intervals}


def span_figures(cases: Sequence[Case]) -> dict[str, float]:
    """F1 over all characters, where the data marks its `machine_spans`."""
    shared = total = 0
    for truth, prediction in cases:
        if truth.spans is not None and prediction.spans is not None:
            true, found = (
                {place for span in spans for place in range(*span)}
                for spans in (truth.spans, prediction.spans)
            )
            shared += len(true & found)
            total += len(true) + len(found)
    return {"span_f1": 2 * shared / total} if total else {}


def by_class(cases: Sequence[Case], labels: Sequence[str]) -> dict[str, Any]:
    """Each class's figures, and the confusion matrix, whose rows are the true classes."""
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    for truth, prediction in cases:
        confusion[truth.label, prediction.label] += 1
    right, true, predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    classes = {
        name: {
            "precision": right[k] / max(predicted[k], 1),
            "recall": right[k] / max(true[k], 1),
            "f1": 2 * right[k] / max(true[k] + predicted[k], 1),
        }
        for k, name in enumerate(labels)
    }
    return {"classes": classes, "confusion": confusion.tolist()}


def _group(rows: Sequence[Row], column: str, data: str) -> dict[str, list[int]]:
    groups = defaultdict(list)
    if any(find_column(row.fields, column) for row in rows):
        for index, row in enumerate(rows):
            groups[text_field(row.fields, column) or "(none)"].append(index)
        return dict(sorted(groups.items()))
    if column != "length":
        raise UsageError(f"{data} has no column {column!r}, only {', '.join(rows[0].fields)}.")
    bands = np.digitize([len(row.text) for row in rows], LENGTH_BANDS)
    names = [*(f"under {n:,} characters" for n in LENGTH_BANDS), f"{LENGTH_BANDS[-1]:,} or more"]
    return {names[band]: np.flatnonzero(bands == band).tolist() for band in np.unique(bands)}


def _label_id(verdict: Any, labels: Sequence[str], where: str) -> int:
    known = {MIXED: 1, TOO_SHORT: 0, ERROR: 0}
    return known[verdict] if verdict in known else parse_label(verdict, labels, where)


def _file_labels(path: Path) -> Sequence[str]:
    """The two labels if the verdicts are a two-label model's. Bare ids follow the data's."""
    is_binary = any(field(fields, "verdict") in (MACHINE, MIXED) for fields in read_records(path))
    return TWO_LABELS if is_binary else ()


def _read_predictions(
    path: Path, rows: Sequence[Row], labels: Sequence[str], has_boundaries: bool
) -> list[Prediction]:
    """Rows of `detect`'s output or of the task's prediction files, matched to the data by id."""
    lengths = {str(row.id): len(row.text) for row in rows}
    if len(lengths) < len(rows):
        raise UsageError("The data's ids repeat, so predictions cannot be matched to its rows.")
    by_id: dict[str, Prediction] = {}
    for number, fields in enumerate(read_records(path), start=1):
        where = f"{path}, row {number}"
        key = str(required_field(fields, "id", where))
        if key in by_id:
            raise UsageError(f"{where}: the id {key} appears twice.")
        if has_boundaries:
            boundary = parse_boundary(required_field(fields, "label", where), where)
            by_id[key] = Prediction(1, boundary=boundary)
        elif key in lengths:
            by_id[key] = _parse_prediction(fields, labels, lengths[key], where)
    if missing := [key for key in lengths if key not in by_id]:
        raise UsageError(f"{path} lacks {len(missing)} of the data's ids, such as {missing[0]}.")
    return [by_id[key] for key in lengths]


def _parse_prediction(
    fields: dict[str, Any], labels: Sequence[str], length: int, where: str
) -> Prediction:
    verdict = field(fields, "verdict") or required_field(fields, "label", where)
    score, spans = field(fields, "score"), field(fields, "spans")
    try:
        score = float("nan" if score in (None, "") else score)
    except ValueError:
        raise UsageError(f"{where}: the score {score!r} is not a number.") from None
    spans = None if spans is None else parse_spans(spans, length, where)
    return Prediction(_label_id(verdict, labels, where), score, spans)

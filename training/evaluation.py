"""Measure a model, or a file of predictions, against labelled texts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.training.columns import find_column, text_field
from layervote.training.data import read_rows
from layervote.training.labels import Truth, read_truth
from layervote.training.metrics import DetectionMetric, mean_interval
from layervote.training.predictions import Prediction, predict, read_predictions, shared_labels
from layervote.training.tables import Row

# `--by length` works without such a column, on these bands of characters.
LENGTH_BANDS = (300, 1000, 3000)


Case = tuple[Truth, Prediction]


def evaluate(
    data: str | Path,
    predictor: Detector | str | Path,
    by: Sequence[str] = (),
    *,
    labels: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str = "label",
) -> dict[str, Any]:
    """Figures with 95% intervals, overall and for each value of each column in `by`."""
    predictor = Path(predictor) if isinstance(predictor, str) else predictor
    rows = list(read_rows(data, text_column))
    if not rows:
        raise UsageError(f"{data} has no rows.")
    try:
        labels, truths = read_truth(rows, data, labels, label_column)
    except UsageError:
        if labels or not isinstance(predictor, Detector) or len(predictor.labels) == 2:
            raise
        # Ids that the data does not explain can only be the model's own.
        labels, truths = read_truth(rows, data, predictor.labels, label_column)
    groupings = {column: _group(rows, column, str(data)) for column in by}
    has_boundaries = truths[0].boundary is not None
    labels = shared_labels(labels, predictor)
    if len(labels) == 2:  # To one side, every generator is the machine.
        truths = [replace(truth, label=min(truth.label, 1)) for truth in truths]
    if isinstance(predictor, Detector):
        if has_boundaries:
            predictor.require_token_scores()
        predictions = predict(predictor, rows, labels)
    else:
        predictions = read_predictions(predictor, rows, labels, has_boundaries)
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
    if any(prediction.label and not prediction.spans for _, prediction in cases):
        return {}  # The model finds no passages.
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
    ids = [truth.label for truth, _ in cases], [prediction.label for _, prediction in cases]
    every = range(len(labels))
    precision, recall, f1, _ = precision_recall_fscore_support(*ids, labels=every, zero_division=0)
    classes = {
        name: {"precision": precision[k], "recall": recall[k], "f1": f1[k]}
        for k, name in enumerate(labels)
    }
    return {"classes": classes, "confusion": confusion_matrix(*ids, labels=every).tolist()}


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

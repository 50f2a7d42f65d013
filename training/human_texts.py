"""The texts that calibrate a model: those of which a person wrote every word."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from layervote.training.columns import find_column, text_field
from layervote.training.data import read_rows
from layervote.training.labels import Truth, read_truth

SOURCE_COLUMNS = ("set", "source", "domain")

# Each different text, with the name of its source.
HumanTexts = dict[str, str]


def read_human_texts(
    source: str | Path, text_column: str | None = None, label_column: str = "label"
) -> HumanTexts:
    """Every row, or where there are labels or spans, the rows that they call wholly human."""
    rows = [row for row in read_rows(source, text_column) if row.text.strip()]
    truths = [Truth(0)] * len(rows)
    if label_column != "label" or any(
        find_column(row.fields, name) for row in rows for name in ("label", "machine_spans")
    ):
        _, truths = read_truth(rows, source, None, label_column)
    return human_rows(
        {"text": row.text, "label": truth.label, "spans": truth.spans}
        | {name: text_field(row.fields, name) for name in SOURCE_COLUMNS}
        for row, truth in zip(rows, truths, strict=True)
    )


def human_rows(rows: Iterable[dict[str, Any]]) -> HumanTexts:
    return {
        row["text"]: next((row[name] for name in SOURCE_COLUMNS if row[name]), "")
        for row in rows
        if row["label"] == 0 and not row["spans"]
    }

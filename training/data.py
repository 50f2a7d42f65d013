"""Labelled texts, from a file or the Hub, checked and held in memory as a `Dataset`."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import datasets

from layervote.modeling.detection import HUMAN
from layervote.modeling.errors import UsageError
from layervote.modeling.tokenization import without_surrogates
from layervote.training.columns import text_field
from layervote.training.labels import Truth, read_truth
from layervote.training.table_formats import Table
from layervote.training.tables import Row, read_table, table_rows

# Optional columns that steer splitting and sampling.
DESCRIBING_COLUMNS = ("source", "domain", "group", "set", "lang", "model", "edit")

logger = logging.getLogger(__name__)


def read_rows(source: str | Path, text_column: str | None = None) -> Iterator[Row]:
    """The rows of a file, or of a Hub dataset given as `owner/name` or `owner/name:split`."""
    path = Path(source)
    is_file = path.exists() or str(source).count("/") != 1 or path.suffix[1:].isalpha()
    for row in read_table(path, text_column) if is_file else _hub_rows(str(source), text_column):
        if row.error:
            raise UsageError(f"{source}, row {row.number}: {row.error}")
        yield row


def load_labelled(
    sources: Sequence[str | Path],
    labels: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str = "label",
) -> tuple[datasets.Dataset, Sequence[str]]:
    """The texts, with `label`, `spans` and the describing columns, and the labels' names.

    Nothing is written to a cache. Where a row has spans, its label is that of most of its text.
    """
    if labels and labels[0] != HUMAN:
        raise UsageError("The first of --labels must be human.")
    records: list[dict[str, Any]] = []
    for source in sources:
        rows = [row for row in read_rows(source, text_column) if row.text.strip()]
        labels, truths = read_truth(rows, source, labels, label_column)
        if len(labels) > 2 and any(truth.spans for truth in truths):
            raise UsageError(f"{source} has machine_spans, which train only two labels.")
        records += map(_record, rows, truths)
    name = ", ".join(map(str, sources))
    if not records or not labels:
        raise UsageError(f"{name} has no texts.")
    if len({record["label"] for record in records}) < 2 and not any(map(_is_mixed, records)):
        only = labels[records[0]["label"]]
        raise UsageError(f"The column {label_column!r} of {name} holds a single class, {only}.")
    return datasets.Dataset.from_list(records), labels


def _is_mixed(record: dict[str, Any]) -> bool:
    return 0 < sum(end - start for start, end in record["spans"] or ()) < len(record["text"])


def _record(row: Row, truth: Truth) -> dict[str, Any]:
    label = truth.label
    if truth.spans:
        label = int(2 * sum(end - start for start, end in truth.spans) > len(row.text))
    described = {name: text_field(row.fields, name) for name in DESCRIBING_COLUMNS}
    return {"text": without_surrogates(row.text), "label": label, "spans": truth.spans, **described}


def _hub_rows(source: str, text_column: str | None) -> Iterator[Row]:
    repo_id, _, split = source.partition(":")
    if not split:
        logger.info("Reading the train split of %s. For another, write %s:test.", source, source)
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    with tempfile.TemporaryDirectory() as cache:
        try:
            # Streamed, a dataset leaves no copy in the Hub's cache.
            data = datasets.load_dataset(
                repo_id, split=split or "train", streaming=True, cache_dir=cache
            )
        except (OSError, ValueError) as error:
            raise UsageError(f"{source} is neither a file nor a Hub dataset: {error}") from error
        # A stream may not declare its columns.
        features: dict[str, Any] = data.features or next(iter(data), {})
        classes = {k: v for k, v in features.items() if isinstance(v, datasets.ClassLabel)}
        # A dataset's ids may be in another order than ours, so its names decide.
        named = (
            fields | {k: v.int2str(fields[k]) for k, v in classes.items() if fields[k] >= 0}
            for fields in data
        )
        yield from table_rows([Table(list(features), enumerate(named, start=1))], text_column)

"""Labelled texts, from a file or the Hub, checked and held in memory as a `Dataset`."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import datasets

from layervote.modeling.detection import HUMAN, MACHINE
from layervote.modeling.errors import UsageError
from layervote.modeling.tokenization import without_surrogates
from layervote.training.tables import Row, find_column, read_table

TWO_LABELS = (HUMAN, MACHINE)
# Optional columns that steer splitting and sampling.
DESCRIBING_COLUMNS = ("source", "domain", "group", "set", "lang", "model", "edit")


def read_rows(source: str | Path, text_column: str | None = None) -> Iterator[Row]:
    """The rows of a file, or of a Hub dataset given as `owner/name` or `owner/name:split`."""
    path = Path(source)
    is_file = path.exists() or str(source).count("/") != 1 or path.suffix[1:].isalpha()
    for row in read_table(path, text_column) if is_file else _hub_rows(str(source), text_column):
        if row.error:
            raise UsageError(f"{source}, row {row.number}: {row.error}")
        yield row


def load_labelled(
    source: str | Path,
    labels: Sequence[str] = TWO_LABELS,
    text_column: str | None = None,
    label_column: str = "label",
) -> datasets.Dataset:
    """The columns `text`, `label` and the describing ones. Nothing is written to a cache."""
    records = []
    for row in read_rows(source, text_column):
        where = f"{source}, row {row.number}"
        label = parse_label(required_field(row.fields, label_column, where), labels, where)
        if row.text.strip():
            described = {name: str(field(row.fields, name) or "") for name in DESCRIBING_COLUMNS}
            records.append({"text": without_surrogates(row.text), "label": label, **described})
    if not records:
        raise UsageError(f"{source} has no texts.")
    return datasets.Dataset.from_list(records)


def require_classes(data: datasets.Dataset, labels: Sequence[str], name: str) -> None:
    counts = Counter(data["label"][:])
    if len(counts) < 2:
        only = labels[next(iter(counts))]
        raise UsageError(f"The label column of {name} holds a single class, {only}.")


def field(fields: dict[str, Any], name: str) -> Any:
    column = name if name in fields else find_column(fields, name)
    return None if column is None else fields[column]


def required_field(fields: dict[str, Any], name: str, where: str) -> Any:
    if find_column(fields, name) is None:
        raise UsageError(f"{where}: there is no column {name!r}, only {', '.join(fields)}.")
    return field(fields, name)


def parse_label(value: Any, labels: Sequence[str], where: str) -> int:
    """A label's id, from that id or from its name in any letter case."""
    spelled = str(value).strip().casefold()
    for index, name in enumerate(labels):
        if spelled in (name.casefold(), str(index), f"{index}.0"):
            return index
    known = ", ".join(f"{index} or {name}" for index, name in enumerate(labels))
    raise UsageError(f"{where}: unknown label {value!r}. The labels are {known}.")


def _hub_rows(source: str, text_column: str | None) -> Iterator[Row]:
    repo_id, _, split = source.partition(":")
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    with tempfile.TemporaryDirectory() as cache:
        try:
            # Streamed, a dataset leaves no copy in the Hub's cache.
            data = datasets.load_dataset(
                repo_id, split=split or "train", streaming=True, cache_dir=cache
            )
        except (OSError, ValueError) as error:
            raise UsageError(f"{source} is neither a file nor a Hub dataset: {error}") from error
        features = data.features or {}
        classes = {k: v for k, v in features.items() if isinstance(v, datasets.ClassLabel)}
        for number, fields in enumerate(data, start=1):
            # A dataset's ids may be in another order than ours, so its names decide.
            fields |= {k: v.int2str(fields[k]) for k, v in classes.items() if fields[k] >= 0}
            text = required_field(fields, text_column or "text", source)
            yield Row(number, fields.get("id", number), text or "", fields, None)

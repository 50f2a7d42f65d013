"""What a table's labels mean: two classes, generators' names, or where machine text lies."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from layervote.modeling.detection import HUMAN, MACHINE, Span
from layervote.modeling.errors import UsageError
from layervote.training.tables import Row, find_column

TWO_LABELS = (HUMAN, MACHINE)
SUBTASK_B_LABELS = (HUMAN, "chatGPT", "cohere", "davinci", "bloomz", "dolly")
# Subtask C's labels are word counts, which reach further than any class id.
LARGEST_CLASS_ID = 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Truth:
    """
    Attributes:
        spans: Where the machine text lies, if the row says.
        boundary: Subtask C's label, the number of words that a person wrote first.
    """

    label: int
    spans: Sequence[Span] | None = None
    boundary: int | None = None


def read_truth(
    rows: Sequence[Row], source: object, names: Sequence[str] | None, column: str
) -> tuple[Sequence[str], list[Truth]]:
    """The labels' names, inferred unless given, and what each row says of its text."""
    places = [f"{source}, row {row.number}" for row in rows]
    spans = [_spans(row, where) for row, where in zip(rows, places, strict=True)]
    values = [
        int(bool(marked))
        if marked is not None and field(row.fields, column) is None
        else required_field(row.fields, column, where)
        for row, marked, where in zip(rows, spans, places, strict=True)
    ]
    if are_boundaries(values) and len(names or TWO_LABELS) == 2:
        logger.info("Reading the labels of %s as subtask C's word counts.", source)
        return TWO_LABELS, list(map(_from_boundary, rows, values, places))
    names = names or _infer_names(rows, values, column)
    labels = (parse_label(value, names, where) for value, where in zip(values, places, strict=True))
    return names, list(map(Truth, labels, spans))


def are_boundaries(values: Sequence[Any]) -> bool:
    """Mostly past subtask B's ids, so that one stray label cannot change the task."""
    numbers = [int(value) for value in values if str(value).isdecimal()]
    past_b = sum(number >= len(SUBTASK_B_LABELS) for number in numbers)
    return 2 * past_b > len(values) and max(numbers) > LARGEST_CLASS_ID


def parse_label(value: Any, names: Sequence[str], where: str) -> int:
    """A label's id, from that id or from its name in any letter case."""
    spelled = str(value).strip().casefold()
    for index, name in enumerate(names):
        if spelled in (name.casefold(), str(index), f"{index}.0"):
            return index
    known = ", ".join(f"{index} or {name}" for index, name in enumerate(names))
    raise UsageError(f"{where}: unknown label {value!r}. The labels are {known}.")


def parse_boundary(value: Any, where: str) -> int:
    if not str(value).isdecimal():
        raise UsageError(f"{where}: the label {value!r} is not a number of words.")
    return int(value)


def field(fields: dict[str, Any], name: str) -> Any:
    column = name if name in fields else find_column(fields, name)
    return None if column is None else fields[column]


def text_field(fields: dict[str, Any], name: str) -> str:
    """A field as text, which is empty if it is missing. The number 0 is not missing."""
    value = field(fields, name)
    return "" if value is None else str(value)


def required_field(fields: dict[str, Any], name: str, where: str) -> Any:
    if find_column(fields, name) is None:
        raise UsageError(f"{where}: there is no column {name!r}, only {', '.join(fields)}.")
    return field(fields, name)


def parse_spans(value: Any, length: int, where: str) -> list[Span]:
    """`[start, end]` pairs, from a list or from its JSON in a spreadsheet's cell."""
    try:
        pairs = json.loads(value) if isinstance(value, str) else value
        spans = [(int(start), int(end)) for start, end in pairs]
    except (TypeError, ValueError):
        raise UsageError(f"{where}: the spans are not a list of [start, end] pairs.") from None
    if not all(0 <= start <= end <= length for start, end in spans):
        raise UsageError(f"{where}: a span lies outside the text.")
    return spans


def _spans(row: Row, where: str) -> list[Span] | None:
    value = field(row.fields, "machine_spans")
    return None if value in (None, "") else parse_spans(value, len(row.text), where)


def _from_boundary(row: Row, value: Any, where: str) -> Truth:
    boundary, words = parse_boundary(value, where), row.text.split(" ")
    if boundary > len(words):
        raise UsageError(f"{where}: the label {boundary} is past the text's {len(words)} words.")
    spans = [(len(" ".join(words[:boundary])), len(row.text))] if boundary < len(words) else []
    return Truth(int(bool(spans)), spans, boundary)


def _infer_names(rows: Sequence[Row], values: Sequence[Any], column: str) -> Sequence[str]:
    """Two labels, unless the rows are subtask B's or a column of generators was asked for."""
    spelled = {str(value).strip().casefold(): str(value).strip() for value in values}
    if (
        column != "label"
        and HUMAN in spelled
        and len(spelled) > 1
        and not {"", "none"} & set(spelled)
    ):
        return (HUMAN, *sorted(name for key, name in spelled.items() if key != HUMAN))
    subtask_b = {(str(index), name.casefold()) for index, name in enumerate(SUBTASK_B_LABELS)}
    pairs = {
        (str(v), str(field(r.fields, "model")).casefold())
        for r, v in zip(rows, values, strict=True)
    }
    return SUBTASK_B_LABELS if len(pairs) > 2 and pairs <= subtask_b else TWO_LABELS

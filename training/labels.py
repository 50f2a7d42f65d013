"""What a table's labels mean: two classes, generators' names, or where machine text lies."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from layervote.modeling.detection import HUMAN, MACHINE, UNJUDGED, Span
from layervote.modeling.errors import UsageError
from layervote.training.columns import field, find_column, required_field, text_field
from layervote.training.tables import Row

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
    if names:
        _check_names(names)
    places = [f"{source}, row {row.number}" for row in rows]
    spans = [_spans(row, column, where) for row, where in zip(rows, places, strict=True)]
    values = [
        str(int(bool(marked)))
        if marked is not None and field(row.fields, column) is None
        else label_field(row.fields, column, where)
        for row, marked, where in zip(rows, spans, places, strict=True)
    ]
    if are_boundaries(values) and len(names or TWO_LABELS) == 2:
        logger.info("Reading the labels of %s as subtask C's word counts.", source)
        return TWO_LABELS, list(map(_from_boundary, rows, values, places))
    names = names or _check_names(_infer_names(rows, values, column))
    labels = [parse_label(value, names, where) for value, where in zip(values, places, strict=True)]
    if len(names) > 2:
        _check_generator_ids(rows, values, names, source)
    # A machine text with no spans has not been marked.
    marked = (None if label and not own else own for label, own in zip(labels, spans, strict=True))
    return names, list(map(Truth, labels, marked))


def label_field(fields: dict[str, Any], column: str, where: str) -> str:
    """A label as text. One missing value is enough for pandas to write every 2 as 2.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", str(required_field(fields, column, where)).strip())


def are_boundaries(values: Sequence[str]) -> bool:
    """Mostly past subtask B's ids, so that one stray label cannot change the task."""
    numbers = [int(value) for value in values if value.isdecimal()]
    past_b = sum(number >= len(SUBTASK_B_LABELS) for number in numbers)
    return 2 * past_b > len(values) and max(numbers) > LARGEST_CLASS_ID


def parse_label(value: str, names: Sequence[str], where: str) -> int:
    """A label's id, from that id or from its name in any letter case."""
    for index, name in enumerate(names):
        if value.casefold() in (name.casefold(), str(index)):
            return index
    known = ", ".join(f"{index} or {name}" for index, name in enumerate(names))
    hint = " `train` and `evaluate` take other ids' names as --labels." * value.isdecimal()
    raise UsageError(f"{where}: unknown label {value!r}. The labels are {known}.{hint}")


def parse_boundary(value: str, where: str) -> int:
    if not value.isdecimal():
        raise UsageError(f"{where}: the label {value!r} is not a number of words.")
    return int(value)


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


def _spans(row: Row, column: str, where: str) -> list[Span] | None:
    value = field(row.fields, "machine_spans")
    if value == "" and find_column(row.fields, column) is None:
        raise UsageError(f"{where}: machine_spans is blank. For a human text, write [].")
    return None if value in (None, "") else parse_spans(value, len(row.text), where)


def _from_boundary(row: Row, value: str, where: str) -> Truth:
    boundary, words = parse_boundary(value, where), row.text.split(" ")
    if boundary > len(words):
        raise UsageError(f"{where}: the label {boundary} is past the text's {len(words)} words.")
    spans = [(len(" ".join(words[:boundary])), len(row.text))] if boundary < len(words) else []
    return Truth(int(bool(spans)), spans, boundary)


def _infer_names(rows: Sequence[Row], values: Sequence[str], column: str) -> Sequence[str]:
    """Two labels, unless the rows are subtask B's or a column of generators was asked for."""
    subtask_b = {name.casefold(): str(index) for index, name in enumerate(SUBTASK_B_LABELS)}
    spelled = {value.casefold(): value for value in values}
    if (
        column != "label"
        and HUMAN in spelled
        and len(spelled) > 1
        and not {"", "none"} & set(spelled)
    ):
        if len(spelled) > 2 and spelled.keys() <= subtask_b.keys():
            return SUBTASK_B_LABELS  # In the task's order, which its prediction files need.
        return (HUMAN, *sorted(name for key, name in spelled.items() if key != HUMAN))
    ids = {(_generator(r), v) for r, v in zip(rows, values, strict=True) if v.isdecimal()}
    is_subtask_b = ids <= subtask_b.items() and any(int(value) > 1 for _, value in ids)
    return SUBTASK_B_LABELS if is_subtask_b else TWO_LABELS


def _check_names(names: Sequence[str]) -> Sequence[str]:
    folded = {name.casefold() for name in names}
    if len(folded) < max(2, len(names)):
        raise UsageError("--labels needs two or more different names.")
    if HUMAN in folded and names[0].casefold() != HUMAN:
        raise UsageError(f"The first label must be human, not {names[0]}.")
    if taken := folded.intersection(UNJUDGED):
        raise UsageError(f"A class cannot be called {min(taken)}, which is a verdict of its own.")
    return names


def _check_generator_ids(
    rows: Sequence[Row], values: Sequence[str], names: Sequence[str], source: object
) -> None:
    """Beside a file of generators, a two-label file's 1 would pass for the first generator."""
    ids = {name.casefold(): str(index) for index, name in enumerate(names)}
    for row, value in zip(rows, values, strict=True):
        # A human row may name the generator that it is paired with.
        if value.isdecimal() and value != "0" and ids.get(_generator(row), value) != value:
            raise UsageError(
                f"{source}, row {row.number}: the label {value} means {names[int(value)]}, "
                f"but the row's model is {_generator(row)}."
            )
    ones = {_generator(row) for row, value in zip(rows, values, strict=True) if value == "1"}
    if names is SUBTASK_B_LABELS and set(values) <= {"0", "1"} and ones - {names[1].casefold()}:
        raise UsageError(
            f"{source} has only the labels 0 and 1, which do not say which generator wrote a "
            f"text. If 1 is {names[1]}, give the names with --labels."
        )


def _generator(row: Row) -> str:
    return text_field(row.fields, "model").casefold()

"""Find a table's header and columns, and a row's fields, as people name them."""

from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import Any

from layervote.modeling.errors import UsageError

# Tried when no column is called `text`.
TEXT_SYNONYMS = ("essay", "content", "body", "document", "answer", "response", "submission")
# A header is looked for among this many rows, and has no cell as long as a text.
TOP_ROWS = 50
LONGEST_NAME = 200


class UnclearColumn(UsageError):
    """The table can be read, but the caller has to say which column holds the texts."""


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column called `name`, ignoring case and surrounding spaces."""
    matches = [column for column in columns if _plain(column) == _plain(name)]
    return name if name in matches else next(iter(matches), None)


def find_text_column(columns: Sequence[str], wanted: str | None) -> str:
    if wanted and columns.count(wanted) == 1:
        return wanted
    names = [_plain(wanted)] if wanted else ["text"]
    if not wanted and find_column(columns, "text") is None:
        names += TEXT_SYNONYMS
    matches = [column for column in columns if _plain(column) in names]
    if len(matches) == 1:
        return matches[0]
    problem = "It is unclear which column holds the texts"
    if wanted:
        problem = f"It has {len(matches) or 'no'} columns called {wanted!r}"
    listed = ", ".join(repr(column[:80]) for column in columns if column)
    raise UnclearColumn(f"{problem}. Its columns are {listed}. Name one with --text-column.")


def find_header(top: Sequence[Sequence[Any]], wanted: str | None) -> tuple[int, bool]:
    """The header's index among a sheet's first filled rows, and whether it has a known name.

    Titles and notes above a header are narrower than the table, and name no column.
    """
    known = {"id", "text", _plain(wanted or "text")}
    widths = [max(i for i, cell in enumerate(row, 1) if is_filled(cell)) for row in top]
    usual = median_low(widths[len(widths) // 2 :])
    for index, (row, width) in enumerate(zip(top, widths, strict=True)):
        is_short = all(len(str(cell)) <= LONGEST_NAME for cell in row)
        if (width > 1 or usual == 1) and known.intersection(map(_plain, row)):
            return index, True
        if not is_short and width >= usual:
            break
    return next(index for index, width in enumerate(widths) if width >= usual), False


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


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _plain(name: Any) -> str:
    return " ".join(str(name).split()).casefold()

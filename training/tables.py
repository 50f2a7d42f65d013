"""Tables of texts, a row at a time: CSV, TSV, XLSX, JSON, JSONL and Parquet."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from layervote.modeling.errors import UsageError
from layervote.training.columns import UnclearColumn, find_column, find_text_column, is_filled
from layervote.training.files import LONGEST_TEXT, File, Unreadable, reading
from layervote.training.table_formats import FORMATS, Record, Table

TOO_LONG = f"The text is longer than the limit of {LONGEST_TEXT:,} characters."


@dataclass(frozen=True)
class Row:
    """
    Attributes:
        number: Its place from 1: the row that a spreadsheet shows, or the line of a JSONL file.
        id: Its `id` column as typed, or else its number.
        fields: All its columns, under their names in the header.
        error: Why it could not be read, if so. Its text is then empty.
    """

    number: int
    id: str | int
    text: str
    fields: dict[str, Any]
    error: str | None = None


def read_table(path: Path, text_column: str | None = None) -> Iterator[Row]:
    """A table's rows, bad ones included. A problem with the whole file raises UsageError."""
    with naming(path):
        yield from file_rows(File.at(path), text_column)


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """The rows of a table that need not hold texts. A bad row raises UsageError."""
    file = File.at(path)
    with naming(path), reading(file):
        for table in _tables(file, None):
            for number, fields in _records(table):
                if isinstance(fields, str):
                    raise UsageError(f"Row {number}: {fields}")
                yield fields


def file_rows(file: File, text_column: str | None = None) -> Iterator[Row]:
    """The rows of every sheet that has a text column. Raises Unreadable or UnclearColumn."""
    with reading(file):
        yield from table_rows(_tables(file, text_column), text_column)


def table_rows(tables: Iterable[Table], text_column: str | None) -> Iterator[Row]:
    unclear, sheets_read = [], 0
    for table in tables:
        try:
            column = find_text_column(table.columns, text_column) if table.columns else ""
        except UnclearColumn as error:
            unclear.append(error)
            continue
        prefix = f"{table.sheet}!" if sheets_read else ""
        sheets_read += bool(table.columns)
        for number, fields in _records(table):
            if table.sheet and isinstance(fields, dict) and fields[column] is not None:
                fields[column] = str(fields[column])  # A sheet takes an answer of 42 as a number.
            yield _row(number, fields, column, f"{prefix}{number}" if prefix else number)
    if unclear and not sheets_read:
        raise unclear[0]


def is_table(file: File) -> bool:
    return _unpacked(file).suffix in FORMATS


def _tables(file: File, text_column: str | None) -> Iterator[Table]:
    if not is_table(file):
        raise Unreadable(f"It is not a table. These are: {', '.join(FORMATS)}, plain or as .gz.")
    file = _unpacked(file)
    return FORMATS[file.suffix](file, text_column)


def _unpacked(file: File) -> File:
    if file.suffix != ".gz":
        return file

    def open_unpacked() -> IO[bytes]:
        packed = file.open()
        stream = gzip.GzipFile(fileobj=packed)
        stream.myfileobj = cast(Any, packed)  # The file that it closes along with itself.
        return cast(IO[bytes], stream)

    return File(file.name[: -len(".gz")], file.size, open_unpacked)


def _records(table: Table) -> Iterator[Record]:
    for number, fields in table.records:
        if isinstance(fields, str) or any(map(is_filled, fields.values())):
            yield number, fields


def _row(number: int, fields: dict[str, Any] | str, column: str, place: str | int) -> Row:
    if isinstance(fields, str):
        return Row(number, place, "", {}, fields)
    id_column, text_column = find_column(fields, "id"), find_column(fields, column)
    given_id = fields[id_column] if id_column else None
    row_id = _as_typed(given_id) if is_filled(given_id) else place
    text = None if text_column is None else fields[text_column]
    error = None
    if text_column is None and set(fields) != {id_column}:
        error = f"It has no {column!r}, only {', '.join(map(repr, fields))}."
    elif text is None or text != text:  # pandas writes a missing text as NaN.
        text = ""
    elif not isinstance(text, str):
        error = f"Its {column!r} is of type {type(text).__name__}, not text."
    elif len(text) > LONGEST_TEXT:
        error = TOO_LONG
    return Row(number, row_id, "" if error else str(text), fields, error)


def _as_typed(value: Any) -> str | int:
    # One missing id is enough for pandas to store all the others as floats.
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return str(value).strip()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name before what is wrong with it."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error

"""Each format of table as columns and numbered records."""

import csv
import io
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

from layervote.training.columns import TOP_ROWS, find_column, find_header, is_filled
from layervote.training.files import LARGEST_FILE, MEGABYTE, File, Unreadable, reading

DELIMITERS = ",;\t|"
LONGEST_LINE = 200 * MEGABYTE
PARQUET_BATCH = 256

# A row's number in the file with its content, or with a string that says what is wrong with it.
Record = tuple[int, dict[str, Any] | str]
Cells = tuple[int, list[Any] | str]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    records: Iterable[Record]
    sheet: str = ""


def read_csv(file: File, wanted: str | None) -> Iterator[Table]:
    csv.field_size_limit(LARGEST_FILE)
    lines = io.StringIO(file.text()).readlines()

    # csv.Sniffer counts characters, and in essays it finds the prose's own commas.
    def fit(dialect: tuple[str, bool]) -> tuple[bool, bool, float, bool]:
        rows = [cells for _, cells in islice(_csv_rows(lines, *dialect), TOP_ROWS)]
        top = [cells for cells in rows if isinstance(cells, list)]
        if not top:
            return False, False, 0, False
        index, is_known = find_header(top, wanted)
        header = top[index]
        even = sum(len(cells) == len(header) for cells in top) / len(rows)
        return is_known, len(header) > 1, even, not any(n.startswith(" ") for n in header)

    dialects = [(delimiter, spaced) for spaced in (False, True) for delimiter in DELIMITERS]
    yield _under_header(_csv_rows(lines, *max(dialects, key=fit)), wanted)


def read_xlsx(file: File, wanted: str | None) -> Iterator[Table]:
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # About styles, which are not read.
    with file.unzipped():
        book = load_workbook(io.BytesIO(file.read()), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs record a sheet's extent wrongly.
            rows = enumerate(([_shown(cell) for cell in row] for row in sheet.iter_rows()), 1)
            filled = ((number, cells) for number, cells in rows if any(map(is_filled, cells)))
            yield _under_header(filled, wanted, sheet.title)


def read_jsonl(file: File, wanted: str | None) -> Iterator[Table]:
    with io.BufferedReader(file.open()) as stream:  # type: ignore[type-var]
        encoding = json.detect_encoding(stream.peek(4)[:4])
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        lines = iter(lambda: text.readline(LONGEST_LINE), "")
        yield _of_objects(_until_broken(_json_lines(lines), file))


def read_json(file: File, wanted: str | None) -> Iterator[Table]:
    try:
        content = json.loads(file.text().strip() or "[]", strict=False)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise Unreadable(f"It is not valid JSON: {error}.") from error
        yield from read_jsonl(file, wanted)  # As `datasets` writes them, under either name.
    else:
        yield _of_objects(enumerate(map(_object, _json_rows(content)), 1))


def read_parquet(file: File, wanted: str | None) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    with file.open() as stream:
        # Without these options a whole row group is held at once, and that may be the whole file.
        parquet = ParquetFile(stream, buffer_size=MEGABYTE, pre_buffer=False)
        batches = parquet.iter_batches(PARQUET_BATCH, use_threads=False)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield Table(parquet.schema_arrow.names, _until_broken(enumerate(rows, 1), file))


FORMATS: dict[str, Callable[[File, str | None], Iterator[Table]]] = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".xlsx": read_xlsx,
    ".json": read_json,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".parquet": read_parquet,
}


def _until_broken(records: Iterator[Record], file: File) -> Iterator[Record]:
    """A stream that breaks off keeps the rows before the break, and ends in a bad one."""
    number = 0
    try:
        with reading(file):
            for number, fields in records:
                yield number, fields
    except Unreadable as error:
        if not number:
            raise
        yield number + 1, f"The file cannot be read from here on. {error}"


def _csv_rows(lines: list[str], delimiter: str, spaced: bool) -> Iterator[Cells]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    for number in count(1):
        first_line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            place = f"from line {first_line} to line {reader.line_num}"
            yield number, f"A quotation mark is unclosed or not doubled, {place}."
        else:
            if any(map(is_filled, cells)):
                yield number, cells


def _shown(cell: Any) -> Any:
    """A cell's value, with the leading zeros that its format shows and no escaped returns."""
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value.replace("_x000D_", "") if isinstance(cell.value, str) else cell.value


def _under_header(rows: Iterator[Cells], wanted: str | None, sheet: str = "") -> Table:
    top = list(islice(rows, TOP_ROWS))
    sound = [(number, cells) for number, cells in top if isinstance(cells, list)]
    if not sound:
        return Table([], [(number, str(problem)) for number, problem in top], sheet)
    start, header = sound[find_header([cells for _, cells in sound], wanted)[0]]
    columns = ["" if name is None else str(name) for name in header]

    def record(cells: list[Any] | str) -> dict[str, Any] | str:
        if isinstance(cells, str):
            return cells
        # In a sheet these are notes in the margin. In CSV they are the rest of a text cut short.
        if not sheet and any(map(is_filled, cells[len(columns) :])):
            return "It has more cells than the header. Put a text with separators in quotes."
        return dict(zip(columns, cells + [None] * len(columns), strict=False))

    below = (row for row in chain(top, rows) if row[0] > start and row[1] != header)
    return Table(columns, ((number, record(cells)) for number, cells in below), sheet)


def _json_lines(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if len(line) == LONGEST_LINE:
            raise Unreadable(f"A line is longer than the limit of {LONGEST_LINE // MEGABYTE} MB.")
        if line.strip():
            yield number, _json_line(line)


def _json_line(line: str) -> dict[str, Any] | str:
    try:
        return _object(json.loads(line.encode(), strict=False))
    except UnicodeError:
        return "It is not UTF-8, as JSON has to be."
    except (ValueError, RecursionError) as error:
        return f"It is not valid JSON: {getattr(error, 'msg', error)}."


def _json_rows(content: Any) -> list[Any]:
    """The rows of a list, of an object around one list of rows, or of a single row."""
    if isinstance(content, dict) and "text" not in content:
        lists = [v for v in content.values() if isinstance(v, list) and v and type(v[0]) is dict]
        if len(lists) == 1:
            return lists[0]
    rows = content if isinstance(content, list) else [content]
    return [{"text": row} if isinstance(row, str) else row for row in rows]


def _object(value: Any) -> dict[str, Any] | str:
    return value if isinstance(value, dict) else "It is not a JSON object."


def _of_objects(records: Iterator[Record]) -> Table:
    top = list(islice(records, TOP_ROWS))
    columns: list[str] = []
    for _, fields in top:
        if isinstance(fields, dict):  # A later row's `Text` for `text` is no second column.
            columns += [name for name in fields if find_column(columns, name) is None]
    return Table(columns, chain(top, records))

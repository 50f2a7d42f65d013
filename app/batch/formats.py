"""A result as one line of each output format."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

import regex

from layervote.modeling.detection import TOO_SHORT, UNJUDGED, label_id
from layervote.modeling.errors import UsageError
from layervote.results import Result

FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ""), "jsonl"),
    ".csv": "csv",
    ".txt": "table",
}
CSV_COLUMNS = ("id", "verdict", "score", "machine_share", "spans", "error", "source")
# Control characters drive a terminal, and the rest break a line or reorder what follows them.
UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]")
FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]")


class Lines:
    """Writes results in one format, for a model with these labels."""

    def __init__(self, format: str, labels: Sequence[str]) -> None:
        self.format, self._labels = format, list(labels)
        self._verdict_width = max(map(len, (*labels, TOO_SHORT)))

    @property
    def header(self) -> str:
        table = self._aligned("verdict", "score", "flagged", "text")
        return {"table": table, "csv": ",".join(CSV_COLUMNS) + "\n"}.get(self.format, "")

    def line(self, result: Result) -> str:
        if self.format == "table":
            return self._table_line(result)
        if self.format == "csv":
            return _csv_line(result)
        if self.format.startswith("semeval"):
            return json.dumps({"id": result.id, "label": self._label(result)}) + "\n"
        return json.dumps(result.as_row()) + "\n"

    def _table_line(self, result: Result) -> str:
        found = result.detection
        score = "-" if found.verdict in UNJUDGED else f"{found.score:.2f}"
        share = f"{found.machine_share:.0%}" if found.spans else "-"
        name = f"{result.name}  ({result.error})" if result.error else result.name
        return self._aligned(printable(found.verdict), score, share, printable(name))

    def _aligned(self, verdict: str, score: str, share: str, name: str) -> str:
        # Names come last, so that rows line up as they stream and none is ever cut short.
        return f"{verdict:<{self._verdict_width}}  {score:>5}  {share:>7}  {name}\n"

    def _label(self, result: Result) -> int:
        found = result.detection
        if self.format == "semeval-c":
            return found.change_point or 0
        return label_id(found.verdict, self._labels)


def choose_format(given: str | None, output: Path | None) -> str:
    if given or output is None:
        return given or "table"
    if output.suffix.lower() not in FORMAT_OF_SUFFIX:
        raise UsageError(
            f"Results cannot be written as {output.suffix}. End the name in .jsonl, .csv or .txt, "
            "or give --format. For a report, use --html."
        )
    return FORMAT_OF_SUFFIX[output.suffix.lower()]


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _csv_line(result: Result) -> str:
    row = result.as_row()
    row["spans"] = json.dumps(row["spans"])
    cells = (row.get(column, "") for column in CSV_COLUMNS)
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return "'" * bool(FORMULA.match(cell)) + printable(cell)

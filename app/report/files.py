"""Write reports to disk: one for a batch, or one for each document."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

from layervote.modeling.detector import Detector
from layervote.report.page import render_report
from layervote.results import Result

# Leaves room for a folder within Windows' 260 characters.
LONGEST_NAME_BYTES = 120


def write_reports(results: Iterable[Result], detector: Detector, target: Path) -> None:
    """Write one page to `target` or, if that names a folder, one page a document into it."""
    if not is_report_folder(target):
        _write(target, render_report(list(results), detector))
        return
    target.mkdir(parents=True, exist_ok=True)
    uses: Counter[str] = Counter()
    for result in results:
        name = _safe_name(result.name)
        uses[name.casefold()] += 1
        # No safe name holds a bracket, so a numbered name cannot be another document's.
        number = f"({uses[name.casefold()]})" if uses[name.casefold()] > 1 else ""
        _write(target / f"report-{name}{number}.html", render_report([result], detector))


def is_report_folder(target: Path) -> bool:
    return target.is_dir() or target.suffix.lower() not in (".html", ".htm")


def _safe_name(name: str) -> str:
    """The end of the name, which tells most, in characters that every file system takes."""
    plain = regex.sub(r"[^\p{L}\p{M}\p{N}_]+", "-", unicodedata.normalize("NFKC", name))
    return plain.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").strip("-") or "text"


def _write(file: Path, page: str) -> None:
    file.write_bytes(page.encode())

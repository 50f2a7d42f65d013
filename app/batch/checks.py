"""All that can be found wrong with a call before the model loads."""

import glob
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from layervote.documents import read_document
from layervote.ignoring import words
from layervote.inputs import find_files, read_files
from layervote.modeling.errors import UsageError
from layervote.results import Result
from layervote.training.files import File, reading
from layervote.training.tables import is_table, naming

STDIN = "-"


def gather_files(inputs: Sequence[str], stdin_holds: str) -> list[File]:
    if not inputs and sys.stdin.isatty():
        raise UsageError("Name the files or folders to check, or pipe a text in.")
    if STDIN in inputs and len(inputs) > 1:
        raise UsageError("Standard input (-) cannot be combined with other inputs.")
    if STDIN in inputs or not inputs:
        name = "stdin.jsonl" if stdin_holds == "jsonl" else "stdin"
        return [File(name, 0, lambda: sys.stdin.buffer)]
    files = find_files([Path(path) for given in inputs for path in _expanded(given)])
    # With `detect . > results.txt`, the shell has made that file before the folder is listed.
    return [file for file in files if not _is_stream(Path(file.name), 1)]


def start_reading(
    files: Sequence[File], inputs: Sequence[str], text_column: str | None
) -> Iterator[Result]:
    """The files' texts. An unclear text column in a table that was named is a wrong call."""
    named = {Path(given).as_posix() for given in inputs} | {"stdin.jsonl"}
    for file in files[1:]:
        if file.name in named and file.size and is_table(file):  # A pipe is read only once.
            next(read_files([file], text_column, named), None)
    texts = read_files(files, text_column, named)
    first = next(texts, None)
    if first is None or (not inputs and not first.text and first.id == "stdin"):
        raise UsageError("There are no texts to check in " + (", ".join(inputs) or "stdin") + ".")
    return chain([first], texts)


def with_distinct_ids(texts: Iterator[Result]) -> Iterator[Result]:
    """A prediction file names a text by its id alone, so a repeat would mislabel another text."""
    origins: dict[str, str] = {}
    for text in texts:
        origin = text.source or "the table"
        if text.error:
            origin += f", in a row that cannot be read ({text.error})"
        if (key := str(text.id)) in origins:
            places = dict.fromkeys((origins[key], origin))
            raise UsageError(
                f"A SemEval file needs distinct ids, and {key} comes twice: in "
                f"{' and in '.join(places)}. Mend the input, or use --format jsonl."
            )
        origins[key] = origin
        yield text


def read_passage(path: Path) -> str:
    file = File.at(path)
    with naming(path), reading(file):
        if not words(passage := read_document(file)):
            raise UsageError("It has no words to ignore.")
    return passage


def check_output(path: Path, sources: Sequence[Path]) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file to write.")
    if path.is_file():
        if _is_stream(path, 0) or any(_is_same(path, source) for source in sources):
            raise UsageError(f"{path} is an input, and is never written over. Choose another name.")
    elif path.exists():
        return  # A device or a pipe.
    _check_writable(path, path.parent)


def check_report(
    target: Path, is_folder: bool, output: Path | None, sources: Sequence[Path], overwrite: bool
) -> None:
    if output and output.resolve() in (target.resolve(), *target.resolve().parents):
        raise UsageError("--output and --html need different names.")
    if is_folder:
        _check_writable(target, next(p for p in (target, *target.absolute().parents) if p.exists()))
    for page in target.glob("report-*.html") if is_folder else [target]:
        check_output(
            page,
            [source for source in sources if source.name == page.name] if is_folder else sources,
        )
        if page.is_file() and page.stat().st_size and not overwrite:
            raise UsageError(f"{page} already exists. Choose another name, or give --overwrite.")


def _check_writable(path: Path, folder: Path) -> None:
    if not folder.is_dir():
        raise UsageError(f"{path} cannot be written: there is no folder {folder}.")
    try:
        tempfile.TemporaryFile(dir=folder).close()
        if path.is_file():
            path.open("ab").close()  # Fails on Windows while a spreadsheet has it open.
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from error


def _expanded(given: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    if not given:
        raise UsageError("An input's name is empty.")
    is_pattern = re.search(r"[*?]", given) and not os.path.lexists(given)
    return (sorted(glob.glob(given)) if is_pattern else []) or [given]  # noqa: PTH207


def _is_same(path: Path, other: Path) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False


def _is_stream(path: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(descriptor))
    return False

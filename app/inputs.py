"""From the paths that a user gives to texts: folders, zip archives, tables and documents."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Container, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from layervote.documents import read_document
from layervote.modeling.errors import UsageError
from layervote.results import UNREAD, Result
from layervote.training.columns import UnclearColumn
from layervote.training.files import File, Unreadable, reading
from layervote.training.tables import file_rows, is_table

# Hidden files, Office's lock files, an interrupted run's note, and what Windows and macOS leave.
CLUTTER = re.compile(
    r"\.(?!\.?$).*|~\$.*|~.*\.tmp|.*\.unfinished|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r", re.I
)
# How results and reports begin. Those that an earlier run left in a folder are not essays.
OWN_OUTPUT = re.compile(
    rb"""id,verdict,score,machine_share,spans,error,source\r?$
    | verdict\ +score\ +flagged\ +text\r?$
    | \{"id":\ (?:-?\d+|"(?:[^"\\]|\\.)*"),\ (?:"verdict":\ "[^"]*",\ "score":|"label":\ \d+\}\r?$)
    | \s*<!doctype\ html>(?s:.*)<title>Machine-text\ check""",
    re.VERBOSE | re.MULTILINE,
)
DEEPEST_ARCHIVE = 3
ENCRYPTED_MEMBER = 0x1


def find_files(paths: Sequence[Path]) -> list[File]:
    """The files at `paths` and in their folders, each once, in the order a person would sort."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{path} does not exist.")
        for file in _walk(path, set()) if path.is_dir() else [path]:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100 (links stay apart)
    return [File.at(path) for path in found.values()]


def read_files(
    files: Sequence[File], text_column: str | None, strict: Container[str] = ()
) -> Iterator[Result]:
    """The files' texts as results that are yet to be scored, or that say why they cannot be.

    In the files whose names are in `strict`, an unclear text column raises UsageError instead.
    """
    for file in files:
        yield from _read(file, text_column, len(files) == 1, 0, file.name in strict)


def is_own_output(path: Path) -> bool:
    if path.with_name(f"{path.name}.unfinished").exists():  # It may not have its first row yet.
        return True
    try:
        with path.open("rb") as stream:
            return bool(OWN_OUTPUT.match(stream.read(2000).removeprefix(BOM_UTF8)))
    except OSError:
        return False


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # A link back to a folder that holds it.
        return
    try:
        entries = sorted(folder.iterdir(), key=lambda path: _natural_order(path.name))
    except OSError:
        yield folder  # Reading it fails in the same way, and gives it its row.
        return
    for path in entries:
        if CLUTTER.fullmatch(path.name):
            continue
        if path.is_dir():
            yield from _walk(path, above | {folder.resolve()})
        # A pipe would block, and a broken link deserves its row.
        elif not path.exists() or (path.is_file() and not is_own_output(path)):
            yield path


def _natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _read(
    file: File, text_column: str | None, alone: bool, depth: int, strict: bool = False
) -> Iterator[Result]:
    try:
        with reading(file):
            if file.suffix == ".zip":
                for member in _members(file, depth):
                    yield from _read(member, text_column, False, depth + 1)
            elif is_table(file):
                source = None if alone else file.name
                for row in file_rows(file, text_column):
                    error = row.error and f"Row {row.number}: {row.error}"
                    yield Result(row.id, row.text, UNREAD, error=error, source=source)
            else:
                yield Result(file.name, read_document(file), UNREAD)
    except UsageError as error:
        if strict and isinstance(error, UnclearColumn):
            raise UsageError(f"{file.name}: {error}") from error
        yield Result(file.name, "", UNREAD, error=str(error))


def _members(file: File, depth: int) -> Iterator[File]:
    if depth == DEEPEST_ARCHIVE:
        raise Unreadable(f"It lies inside {DEEPEST_ARCHIVE} other archives, which is the limit.")
    with file.unzipped() as archive:
        members = []
        for member in archive.infolist():
            name = member.filename.replace("\\", "/")
            if not name.endswith("/") and not any(
                map(CLUTTER.fullmatch, PurePosixPath(name).parts)
            ):
                opener = partial(_open_member, archive, member)
                members.append(File(f"{file.name}/{name}", member.compress_size, opener))
        if not members:
            raise Unreadable("It is an archive with no files in it.")
        yield from sorted(members, key=lambda member: _natural_order(member.name))


def _open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED_MEMBER:
        raise Unreadable("It is encrypted. Unpack the archive with its password first.")
    return archive.open(member)

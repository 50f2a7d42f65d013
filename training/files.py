"""A user's file, wherever it lies, and the limits on reading one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

from layervote.modeling.errors import UsageError

MEGABYTE = 1_000_000
# For files that are read whole. JSONL and Parquet are streamed and may be of any size.
LARGEST_FILE = 500 * MEGABYTE
LONGEST_TEXT = 20_000_000
# Prose and its markup pack to a twentieth at best, so only a small archive may grow more than this.
LARGEST_GROWTH = 50
ALWAYS_UNPACKED = 50 * MEGABYTE
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "mac-roman"),
]
# Office wraps a document that has a password in the container of its formats before 2007.
OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"


class Unreadable(UsageError):
    """A file cannot be read. The message gives the cause and leaves out the file's name."""


@dataclass(frozen=True)
class File:
    """`size` is the room that it takes on disk: for an archive's member, its packed size."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path) -> "File":
        size = path.stat().st_size if path.is_file() else 0
        return cls(path.as_posix(), size, lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self, limit: int = LARGEST_FILE) -> bytes:
        if self.size <= limit:
            with self.open() as stream:
                if len(content := stream.read(limit + 1)) <= limit:
                    return content
        raise Unreadable(f"It is larger than the limit of {limit // MEGABYTE} MB for its type.")

    def text(self, limit: int = LARGEST_FILE) -> str:
        """Its content, with every line end as a line feed."""
        from chardet import detect

        content = self.read(limit)
        encoding = detect(content, max_bytes=limit, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise Unreadable("It holds binary data, not text.")
        return TextIOWrapper(BytesIO(content), encoding).read()

    @contextmanager
    def unzipped(self) -> Iterator[ZipFile]:
        """The file as a zip archive, which DOCX, XLSX and ODT files are too."""
        with self.open() as stream:
            if stream.read(len(OLD_OFFICE_MARK)) == OLD_OFFICE_MARK:
                raise Unreadable(
                    "It is encrypted, or in an Office format from before 2007. "
                    "Save it again without a password."
                )
            with ZipFile(stream) as archive:
                # zipfile never unpacks more than the size that a member declares.
                unpacked = sum(member.file_size for member in archive.infolist())
                if unpacked > max(ALWAYS_UNPACKED, LARGEST_GROWTH * self.size):
                    raise Unreadable(
                        f"It would unpack to {unpacked // MEGABYTE:,} MB, past the limit of "
                        f"{LARGEST_GROWTH} times its size."
                    )
                yield archive


@contextmanager
def reading(file: File) -> Iterator[None]:
    """Turn whatever a library raises on a broken file into `Unreadable`."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:  # Parsers of damaged files raise every kind there is.
        if isinstance(error, OSError) and error.strerror:
            raise Unreadable(f"It cannot be opened: {error.strerror}.") from error
        cause = str(error).rstrip(".") or type(error).__name__
        raise Unreadable(f"It is corrupt, or not a {file.suffix} file: {cause}.") from error

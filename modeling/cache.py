"""Folders that are built once and survive interruption and concurrent processes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from layervote.modeling.errors import UsageError

WHOLE = ".whole"


def cache_root() -> Path:
    return Path(os.environ.get("LAYERVOTE_CACHE") or user_cache_path("layervote", appauthor=False))


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `build` fills if it is not there yet."""
    folder = cache_root() / name
    # A marker and not a rename, which Windows refuses while a file inside is still mapped.
    whole = folder / WHOLE
    if not whole.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not whole.exists():
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir()
                    build(folder)
                    whole.touch()
        except OSError as error:
            raise UsageError(
                f"The cache cannot be written: {error}. Set LAYERVOTE_CACHE to another folder."
            ) from error
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def content_digest(files: Iterable[Path]) -> str:
    """A hash of the files' bytes. A file is read again only when it has been touched."""
    return digest(*(_file_digest(file) for file in sorted(files)))


def _file_digest(file: Path) -> str:
    def remember(folder: Path) -> None:
        with file.open("rb") as stream:
            (folder / "sha256").write_text(hashlib.file_digest(stream, "sha256").hexdigest())

    stat = file.stat()
    key = digest(str(file.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return (cached_folder(f"digests/{key}", remember) / "sha256").read_text()

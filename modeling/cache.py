"""Folders that are built once and survive interruption and concurrent processes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def cache_root() -> Path:
    return Path(os.environ.get("LAYERVOTE_CACHE") or user_cache_path("layervote", appauthor=False))


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `build` fills if it is not there yet."""
    folder = cache_root() / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                partial = Path(f"{folder}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                build(partial)
                partial.rename(folder)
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

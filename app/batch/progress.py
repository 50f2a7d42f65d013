"""How far a run has come, and how fast."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from layervote.training.files import File

# Seconds between lines of progress in a log, where a bar cannot be redrawn.
LOG_INTERVAL = 30


class Position:
    """The share of the input's bytes read so far. Counting a stream's rows would read it twice."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files: list[File] = []
        self._total = self._start = self._end = 0
        self._stream: IO[bytes] | None = None
        for file in files:
            self.files.append(replace(file, open=partial(self._open, file, self._total)))
            self._total += file.size

    @property
    def share(self) -> float | None:
        """None for a pipe, and for a table that was read whole and is still being scored."""
        read = self._end
        if self._stream and not self._stream.closed and self._stream.seekable():
            read = self._start + self._stream.tell()
        return read / self._total if read < self._total else None

    def _open(self, file: File, start: int) -> IO[bytes]:
        self._start, self._end, self._stream = start, start + file.size, file.open()
        return self._stream


class Meter:
    def __init__(self, console: Console, position: Position, done: int) -> None:
        self._console, self._position = console, position
        self._done, self._scored = done, 0
        self._started = self._logged = time.monotonic()
        self._status = "Checking"

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Show the bar. It is taken down while results are printed, or they would tear it."""
        columns = (BarColumn(), TextColumn("{task.description}"))
        with Progress(
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        ) as bar:
            share = self._position.share if self._scored else None
            bar.add_task(self._status, total=share and 1000, completed=int(1000 * (share or 0)))
            yield

    def advance(self, count: int) -> None:
        self._scored += count
        now, share = time.monotonic(), self._position.share
        rate = self._scored / max(now - self._started, 1e-3)
        self._status = f"{self._done + self._scored:,} texts, {rate:,.1f} a second"
        if share is not None:
            self._status += f", {share:.0%} of the input"
        if not self._console.is_interactive and now - self._logged >= LOG_INTERVAL:
            self._console.print(self._status)
            self._logged = now

"""A file of results that survives interruption.

Until the run ends, a note beside the file says how much of it is sound and what it was made from.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from layervote.batch.formats import Lines
from layervote.modeling.cache import cache_root, digest
from layervote.modeling.errors import UsageError
from layervote.results import Result

START_AGAIN = "Choose another name, or give --overwrite to start again."


@dataclass
class Checkpoint:
    """`made_with` holds digests of the model, the input and the options, under those words."""

    made_with: dict[str, str] = field(default_factory=dict)
    size: int = 0
    texts_digest: str = ""
    verdicts: dict[str, int] = field(default_factory=dict)


class ResultsFile:
    """`unfinished` is what an interrupted run left to continue from, if there was one."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path = path
        self._note = path.with_name(f"{path.name}.unfinished")
        self._is_device = path.exists() and not path.is_file()
        self._texts = hashlib.sha256()
        self._state = Checkpoint()
        self.unfinished = None if overwrite else self._read_note()

    def require(self, **made_with: str) -> None:
        """Record what this run is made with, and refuse to continue one made otherwise."""
        self._state.made_with |= made_with
        for what, value in made_with.items():
            if self.unfinished and self.unfinished.made_with.get(what) != value:
                raise self._refusal(what)

    def skip_done(self, texts: Iterator[Result]) -> Counter[str]:
        """Take the texts that already have results off `texts`, and count their verdicts."""
        if self.unfinished:
            for result in islice(texts, sum(self.unfinished.verdicts.values())):
                self._remember(result)
            if self._texts.hexdigest() != self.unfinished.texts_digest:
                raise self._refusal("input")
            self._state = self.unfinished
        return Counter(self._state.verdicts)

    def rewind(self) -> None:
        self._texts, self._state = hashlib.sha256(), Checkpoint(self._state.made_with)

    def start(self, lines: Lines) -> None:
        self._lines = lines
        self._save_note()
        if not self._is_device:
            self.path.touch()
            os.truncate(self.path, self._state.size)  # What follows may be half a row.
        if not self._state.size:
            # Without the mark, Excel reads UTF-8 in the local code page.
            self._append("\ufeff" * (lines.format == "csv") + lines.header)

    def write(self, results: Sequence[Result]) -> None:
        verdicts = Counter(self._state.verdicts)
        for result in results:
            self._remember(result)
            verdicts[result.detection.verdict] += 1
        self._state.verdicts = dict(verdicts)
        self._append("".join(map(self._lines.line, results)))

    def finish(self) -> None:
        if not self._is_device:
            self._note.unlink()

    def _append(self, text: str) -> None:
        with self.path.open("ab") as stream:
            self._state.size += stream.write(text.encode())
            if not self._is_device:
                stream.flush()
                os.fsync(stream.fileno())  # The note must never promise more than the disk holds.
        self._save_note()

    def _remember(self, result: Result) -> None:
        self._texts.update(f"{(result.name, len(result.text), bool(result.error))!a}".encode())
        self._texts.update(result.text.encode(errors="surrogatepass"))

    def _save_note(self) -> None:
        if not self._is_device:
            self._state.texts_digest = self._texts.hexdigest()
            draft = self._note.with_name(f".{self._note.name}")
            draft.write_text(json.dumps(asdict(self._state)), "ascii")
            draft.replace(self._note)

    def _read_note(self) -> Checkpoint | None:
        if not self.path.is_file() or not (size := self.path.stat().st_size):
            return None
        if not self._note.exists():
            raise UsageError(f"{self.path} already exists. {START_AGAIN}")
        try:
            checkpoint = Checkpoint(**json.loads(self._note.read_bytes()))
        except (ValueError, TypeError) as error:
            raise UsageError(f"{self._note} is damaged. {START_AGAIN}") from error
        if size < checkpoint.size:
            raise UsageError(f"{self.path} has lost rows since it was interrupted. {START_AGAIN}")
        return checkpoint

    def _refusal(self, what: str) -> UsageError:
        return UsageError(
            f"{self.path} holds an unfinished run, made with a different {what}. {START_AGAIN}"
        )


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    """A second run on the same file would take the first for an interrupted one."""
    lock = FileLock(cache_root() / "outputs" / f"{digest(str(path.resolve()))}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise UsageError(f"Another run is writing to {path}.") from error
    try:
        yield
    finally:
        lock.release()

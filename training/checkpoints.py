"""Checkpoints count only once they are whole, so that a run may be killed at any moment."""

import shutil
from pathlib import Path

SEAL = "complete"


def seal(checkpoint: Path) -> None:
    (checkpoint / SEAL).touch()


def latest_checkpoint(output: Path) -> Path | None:
    sealed = [path.parent for path in output.glob(f"checkpoint-*/{SEAL}")]
    return max(sealed, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)


def remove_checkpoints(output: Path, keep: tuple[str, ...] = ()) -> None:
    for folder in output.glob("checkpoint-[0-9]*"):
        if folder.name not in keep:
            (folder / SEAL).unlink(missing_ok=True)  # First, or half a folder would look whole.
            shutil.rmtree(folder)

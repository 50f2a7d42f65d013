"""Whose an output folder is: this run's to resume, another's to keep, or free."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import datasets

from layervote.modeling.cache import digest
from layervote.modeling.errors import UsageError
from layervote.training.checkpoints import latest_checkpoint, remove_checkpoints
from layervote.training.recipes import Recipe

RUN_ID = ".run_id"
# These may differ when a run is resumed, since the weights do not depend on them.
INCIDENTAL = ("hub_", "push_to_hub", "log", "disable_tqdm", "report_to", "dataloader_")

logger = logging.getLogger(__name__)


def refuse_to_replace(output: Path) -> None:
    if (output / "config.json").exists():
        raise UsageError(f"{output} holds a finished model. Give --overwrite to replace it.")
    if output.is_dir() and not (output / RUN_ID).exists():
        for name in ("README.md", "adapter", "run.json", "model.safetensors", "tokenizer.json"):
            if (output / name).exists():
                raise UsageError(
                    f"{output / name} would be replaced. Give --overwrite to allow it."
                )


def run_id(plan: Recipe, labels: Sequence[str], *parts: datasets.Dataset) -> str:
    contents = hashlib.sha256()
    for part in parts:
        for batch in part.iter(1000):
            contents.update(repr(batch).encode())
    # Defaults are left out, so that a later release's new settings keep a checkpoint usable.
    settings = {f.name: v for f in fields(plan) if (v := getattr(plan, f.name)) != f.default}
    settings |= settings.pop("arguments")
    decisive = sorted((k, v) for k, v in settings.items() if not k.startswith(INCIDENTAL))
    return digest(decisive, list(labels), contents.hexdigest())


def claim(output: Path, identity: str, overwrite: bool, may_write: bool) -> Path | None:
    """Make `output` this run's folder, and return the checkpoint to resume from, if any."""
    marker = output / RUN_ID
    if may_write and not (marker.exists() and marker.read_text() == identity):
        if any(output.glob("checkpoint-[0-9]*")) and not overwrite:
            raise UsageError(
                f"{output} holds checkpoints of a run with other data or settings. Repeat that "
                "run's command to resume it, or give --overwrite to discard it."
            )
        try:
            output.mkdir(parents=True, exist_ok=True)
            remove_checkpoints(output)
            marker.write_text(identity)
        except OSError as error:
            raise UsageError(f"{output} cannot be written: {error}") from error
    if checkpoint := latest_checkpoint(output):
        logger.info("Resuming from %s.", checkpoint.name)
    return checkpoint


def release(output: Path) -> None:
    """A finished run is not resumed: given again with --overwrite, it trains from the start."""
    (output / RUN_ID).unlink()

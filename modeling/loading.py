"""Open a model folder in PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification, PreTrainedModel
from transformers.utils import logging

import layervote.modeling.auto  # noqa: F401  Our own classes run in place of the folder's code.
from layervote.modeling.errors import UsageError


def load_model(folder: Path, device: str = "cpu", threads: int | None = None) -> PreTrainedModel:
    """A trained classifier in float32, refused if any of its weights would be random."""
    if threads is not None:
        torch.set_num_threads(threads)
    try:
        with quiet_transformers():
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
    except (OSError, SafetensorError, ValueError) as error:
        raise UsageError(f"The model in {folder} cannot be opened: {error}") from error
    if missing := loading["missing_keys"]:
        raise UsageError(f"{folder} is not a trained detector: it lacks {min(missing)}.")
    return model.to(device)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """For steps whose warnings are expected, and whose outcome is checked."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()

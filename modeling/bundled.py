"""Assemble the bundled detector from its public encoder and the small difference that ships."""

import logging
from pathlib import Path

from layervote.modeling.cache import cached_folder, content_digest
from layervote.modeling.errors import UsageError

WEIGHTS = Path(__file__).parent / "weights"
BACKBONE = "FacebookAI/xlm-roberta-base"
BACKBONE_REVISION = "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
BACKBONE_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]

logger = logging.getLogger(__name__)


def bundled_folder() -> Path:
    """An ordinary model folder in the cache. Only the first call ever uses the network."""
    sources = [*WEIGHTS.iterdir(), Path(__file__).with_name("normalization.py")]
    return cached_folder(f"models/{content_digest(sources)}", _assemble)


def _assemble(folder: Path) -> None:
    logger.warning(
        "First use: fetching %s (a download of 1.1 GB, unless you have it already) and "
        "assembling the detector in %s. After this, layervote needs no network.",
        BACKBONE,
        folder.parent,
    )
    from huggingface_hub import snapshot_download

    from layervote.modeling.adapters import apply_difference

    try:
        backbone = snapshot_download(
            BACKBONE, revision=BACKBONE_REVISION, allow_patterns=BACKBONE_FILES
        )
    except OSError as error:
        raise UsageError(f"{BACKBONE} could not be downloaded: {error}") from error
    apply_difference(backbone, WEIGHTS).save_pretrained(folder)

"""Find a model's folder on disk and read its settings, without loading torch."""

import json
from pathlib import Path
from types import SimpleNamespace

from layervote.modeling.errors import UsageError

BUNDLED = "bundled"
VOTING_MODEL_TYPE = "xlm-roberta-layer-fusion"
STYLOMETRIC_MODEL_TYPE = "roberta-stylometric"
FORMAT_VERSION = 1
# Never code or pickles: a model from the Hub runs on the classes of this package.
MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "README.md", "*.svg"]


def model_folder(model: str | Path | None) -> Path:
    """The folder of the bundled detector (None), of a local model, or of a Hub id."""
    if model is None or model == BUNDLED:
        from layervote.modeling.bundled import bundled_folder

        return bundled_folder()
    folder = Path(model)
    if not folder.exists():
        folder = _download(str(model))
    if not (folder / "config.json").is_file():
        raise UsageError(f"{model} is not a model folder: it has no config.json.")
    return folder


def read_settings(folder: Path) -> SimpleNamespace:
    """config.json as attributes, with the label names in order under `labels`."""
    try:
        stored = json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise UsageError(f"{folder / 'config.json'} is not valid JSON: {error}") from error
    if stored.get("format_version", 1) > FORMAT_VERSION:
        raise UsageError(f"{folder} was saved by a newer layervote. Upgrade to open it.")
    names = stored.get("id2label") or {"0": "human", "1": "machine"}
    labels = [names[key] for key in sorted(names, key=int)]
    return SimpleNamespace(**{"model_type": None, "calibration": None, **stored, "labels": labels})


def _download(repo_id: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repo_id, allow_patterns=MODEL_FILES, ignore_patterns="*/*"))
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{repo_id} is neither a folder nor a model that the Hub will serve: {error}"
        ) from error

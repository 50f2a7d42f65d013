"""Write a complete model folder: weights, tokenizer, code and card."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from layervote.model_card.card import THIS_FOLDER, render_card
from layervote.model_card.figures import layer_norm_figure
from layervote.modeling.errors import UsageError
from layervote.modeling.folders import model_folder

Record = dict[str, Any]


def export(
    output: str | Path,
    model: str | Path | None = None,
    amend: Callable[[Path], None] | None = None,
) -> Path:
    """Make `output` a self-contained copy of a model, after `amend` has changed it if given."""
    output = Path(output)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise UsageError(f"{output} already exists and is not an empty folder.")
    try:
        output.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(dir=output, prefix=".unfinished")
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error}") from error
    with staging as name:
        write_model(*open_model(model), Path(name))
        if amend:
            amend(Path(name))
        move_model(Path(name), output)
    return output


def write_model(
    model: Any, tokenizer: Any, record: Record, folder: Path, repo_id: str = THIS_FOLDER
) -> None:
    """Weights, tokenizer, remote code and card."""
    from layervote.modeling.backbones import tokenizer_files

    if hasattr(model, "companions"):
        model.companions = tokenizer_files(tokenizer)
    else:
        tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    if hasattr(model, "fusion"):
        figure = layer_norm_figure(model.fusion.norms(), model.config.num_hidden_layers)
        (folder / "layer_norms.svg").write_text(figure, encoding="utf-8")
    write_card(folder, record, repo_id)


def write_card(folder: Path, record: Record, repo_id: str = THIS_FOLDER) -> None:
    (folder / "run.json").write_text(json.dumps(record, indent=1), encoding="utf-8")
    (folder / "README.md").write_text(render_card(folder, record, repo_id), encoding="utf-8")


def read_record(folder: Path) -> Record:
    path = folder / "run.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def move_model(source: Path, target: Path) -> None:
    """config.json marks a folder as finished, so it leaves first and arrives last."""
    (target / "config.json").unlink(missing_ok=True)
    for path in sorted(source.iterdir(), key=lambda path: path.name == "config.json"):
        path.replace(target / path.name)


def open_model(model: str | Path | None) -> tuple[Any, Any, Record]:
    from transformers import AutoTokenizer

    from layervote.modeling.loading import load_model

    folder = model_folder(model)
    loaded = load_model(folder)
    return (
        loaded,
        AutoTokenizer.from_pretrained(folder, trust_remote_code=False),
        read_record(folder),
    )

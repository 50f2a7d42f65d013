"""Write a complete model folder, and upload one."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import httpx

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
        write_model(*_open(model), Path(name))
        if amend:
            amend(Path(name))
        move_model(Path(name), output)
    return output


def publish(
    repo_id: str,
    model: str | Path | None = None,
    *,
    private: bool = True,
    token: str | None = None,
    revision: str | None = None,
) -> Any:
    """Upload a model to the Hub. A repo that does not exist yet is made, private by default."""
    require_token(token)
    return publish_model(*_open(model), repo_id, private=private, token=token, revision=revision)


def publish_model(
    model: Any,
    tokenizer: Any,
    record: Record,
    repo_id: str,
    *,
    private: bool,
    token: str | None,
    revision: str | None = None,
    commit_message: str | None = None,
) -> Any:
    require_token(token)
    api = HfApi(token=token)
    with hub_errors(repo_id):
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if revision:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        # Written afresh, so that nothing else in the model's folder can go along.
        with tempfile.TemporaryDirectory() as folder:
            write_model(model, tokenizer, record, Path(folder), repo_id)
            return api.upload_folder(
                repo_id=repo_id,
                folder_path=folder,
                revision=revision,
                commit_message=commit_message,
            )


@contextmanager
def hub_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except (OSError, httpx.HTTPError, HFValidationError) as error:
        raise UsageError(f"Publishing to {repo_id} failed: {error}") from error


def require_token(token: str | None = None) -> None:
    if not (token or get_token()):
        raise UsageError("Publishing needs a Hub token. Run `hf auth login`, or set HF_TOKEN.")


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
        norms = model.fusion.weight.detach().abs().sum((1, 2)).tolist()
        figure = layer_norm_figure(norms, last_layer=model.config.num_hidden_layers)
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


def _open(model: str | Path | None) -> tuple[Any, Any, Record]:
    from transformers import AutoTokenizer

    from layervote.modeling.loading import load_model

    folder = model_folder(model)
    loaded = load_model(folder)
    return (
        loaded,
        AutoTokenizer.from_pretrained(folder, trust_remote_code=False),
        read_record(folder),
    )

"""Upload a model to the Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import httpx

from layervote.model_card.folder import Record, open_model, write_model
from layervote.modeling.errors import UsageError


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
    return publish_model(
        *open_model(model), repo_id, private=private, token=token, revision=revision
    )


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

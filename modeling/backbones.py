"""Start one of our models and its tokenizer from a pretrained encoder."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerFast

from layervote.modeling.auto import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.companions import TOKENIZER_FILES
from layervote.modeling.errors import UsageError
from layervote.modeling.loading import quiet_transformers
from layervote.modeling.normalization import add_normalization

ENCODER_TYPES = ("xlm-roberta", "roberta")
# The model cuts its own windows, so the tokenizer must neither truncate nor warn.
NO_LENGTH_LIMIT = 10**9


def from_backbone(
    backbone: str | Path,
    model_class: Any = XLMRobertaForLayerFusionTokenVoting,
    *,
    layers: int | None = None,
    fold_disguises: bool = False,
    revision: str | None = None,
    **settings: Any,
) -> tuple[Any, PreTrainedTokenizerFast]:
    """An uncalibrated model on an XLM-R or RoBERTa checkpoint or one of its kind, and a tokenizer.

    Args:
        layers: Keep only the encoder's first layers.
        fold_disguises: Have the tokenizer undo look-alike letters, quote style and the like.
        settings: Arguments of the model's config.
    """
    stored, _ = PreTrainedConfig.get_config_dict(backbone, revision=revision)
    kind = stored.pop("model_type", None)
    is_ours = kind == model_class.config_class.model_type
    if not is_ours and kind not in ENCODER_TYPES:
        raise UsageError(f"{backbone} is not an XLM-R or RoBERTa checkpoint (its type is {kind}).")
    stored["num_hidden_layers"] = kept_layers(backbone, stored["num_hidden_layers"], layers)
    if not is_ours or "id2label" in settings:
        stored = {k: v for k, v in stored.items() if k not in ("id2label", "label2id")}
    stored.pop("calibration", None)
    config = model_class.config_class(**stored | settings)
    model = _load_weights(model_class, backbone, config, revision)

    tokenizer = AutoTokenizer.from_pretrained(backbone, revision=revision)
    if not is_ours:
        tokenizer = _own_tokenizer(tokenizer, model_class.tokenizer_class, fold_disguises)
    model.companions = tokenizer_files(tokenizer)
    return model, tokenizer


def kept_layers(backbone: str | Path, depth: int, layers: int | None) -> int:
    if layers is not None and not 1 <= layers <= depth:
        raise UsageError(f"{backbone} has {depth} layers, so it cannot be cut to {layers}.")
    return layers or depth


def tokenizer_files(tokenizer: PreTrainedTokenizerFast) -> dict[str, bytes]:
    """The tokenizer as saved, without the truncation or padding of its last call."""
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        files = {name: Path(folder, name).read_bytes() for name in TOKENIZER_FILES}
    settings = json.loads(files["tokenizer_config.json"])
    if "auto_map" not in settings:
        # The one name that transformers 4 and 5 both know, and that keeps our normalizer.
        settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    return files | {"tokenizer_config.json": json.dumps(settings, indent=2).encode()}


def _load_weights(model_class: Any, backbone: str | Path, config: Any, revision: str | None) -> Any:
    with quiet_transformers():  # A new head and dropped layers are intended.
        model, loading = model_class.from_pretrained(
            backbone,
            config=config,
            revision=revision,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    unloaded = [*loading["missing_keys"], *(entry[0] for entry in loading["mismatched_keys"])]
    if random_weights := sorted(key for key in unloaded if key.startswith("roberta.")):
        raise UsageError(f"{backbone} lacks encoder weights, such as {random_weights[0]}.")
    return model


def _own_tokenizer(
    stock: Any, tokenizer_class: Any, fold_disguises: bool
) -> PreTrainedTokenizerFast:
    backend: Tokenizer = stock.backend_tokenizer
    add_normalization(backend, fold_disguises=fold_disguises)
    return tokenizer_class(
        tokenizer_object=backend,
        model_max_length=NO_LENGTH_LIMIT,
        model_input_names=["input_ids", "attention_mask"],
        split_special_tokens=True,
        **stock.special_tokens_map,
    )

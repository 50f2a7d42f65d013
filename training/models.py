"""The model that a recipe starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedConfig,
)

from layervote.modeling.adapters import add_adapter
from layervote.modeling.auto import RobertaForStylometricClassification
from layervote.modeling.backbones import from_backbone, kept_layers
from layervote.modeling.bundled import BACKBONE, BACKBONE_REVISION
from layervote.modeling.errors import UsageError
from layervote.modeling.folders import BUNDLED, model_folder
from layervote.modeling.pooling import Calibration
from layervote.training.recipes import BASELINE, DETECTOR, STYLOMETRIC, Recipe


def starting_model(recipe: Recipe, labels: Sequence[str], on_cpu: bool) -> tuple[Any, Any]:
    """The model, with what is not to be trained frozen, and its tokenizer."""
    backbone, revision = _locate(recipe.backbone)
    settings: dict[str, Any] = {
        "id2label": dict(enumerate(labels)),
        "label2id": {name: index for index, name in enumerate(labels)},
    }
    if recipe.dropout is not None:
        settings["hidden_dropout_prob"] = settings["attention_probs_dropout_prob"] = recipe.dropout
    build = _stock_classifier if recipe.name == BASELINE.name else _windowed_model
    try:
        model, tokenizer = build(recipe, backbone, revision, settings)
    except OSError as error:
        raise UsageError(f"The backbone {recipe.backbone} cannot be opened: {error}") from error
    if on_cpu:
        model.set_attn_implementation("eager")  # The fused kernel's backward pass is slow there.
    if recipe.freeze_word_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    return add_adapter(model, recipe.lora_rank) if recipe.lora_rank else model, tokenizer


def backbone_calibration(recipe: Recipe) -> Calibration | None:
    """The thresholds of the detector that a run starts from, if it starts from one."""
    backbone, revision = _locate(recipe.backbone)
    stored = PreTrainedConfig.get_config_dict(backbone, revision=revision)[0].get("calibration")
    return Calibration(**stored) if stored else None


def _locate(backbone: str) -> tuple[str | Path, str | None]:
    if backbone == BUNDLED:
        return model_folder(BUNDLED), None
    return backbone, BACKBONE_REVISION if backbone == BACKBONE else None


def _windowed_model(
    recipe: Recipe, backbone: str | Path, revision: str | None, settings: dict[str, Any]
) -> tuple[Any, Any]:
    own: dict[str, Any] = {
        "layer_fusion": recipe.layer_fusion,
        "token_labelling": recipe.token_labelling,
    }
    if recipe.name == STYLOMETRIC.name:
        own = {"model_class": RobertaForStylometricClassification}
        own["use_features"] = recipe.use_features
    elif recipe.name == DETECTOR.name:
        own["fold_disguises"] = True
    return from_backbone(
        backbone,
        revision=revision,
        layers=recipe.layers,
        window_size=recipe.window_size,
        read_whole_text=recipe.read_whole_text,
        **settings,
        **own,
    )


def _stock_classifier(
    recipe: Recipe, backbone: str | Path, revision: str | None, settings: dict[str, Any]
) -> tuple[Any, Any]:
    config = AutoConfig.from_pretrained(backbone, revision=revision, **settings)
    config.num_hidden_layers = kept_layers(backbone, config.num_hidden_layers, recipe.layers)
    model = AutoModelForSequenceClassification.from_pretrained(
        backbone, config=config, revision=revision, dtype=torch.float32
    )
    tokenizer = AutoTokenizer.from_pretrained(backbone, revision=revision)
    tokenizer.model_max_length = min(recipe.window_size, tokenizer.model_max_length)
    return model, tokenizer

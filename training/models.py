"""The model that a recipe starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from layervote.modeling.adapters import add_adapter
from layervote.modeling.auto import RobertaForStylometricClassification
from layervote.modeling.backbones import from_backbone
from layervote.modeling.bundled import BACKBONE, BACKBONE_REVISION
from layervote.modeling.errors import UsageError
from layervote.modeling.folders import BUNDLED, model_folder
from layervote.training.recipes import BASELINE, DETECTOR, STYLOMETRIC, Recipe


def starting_model(recipe: Recipe, labels: Sequence[str], on_cpu: bool) -> tuple[Any, Any]:
    """The model, with what is not to be trained frozen, and its tokenizer."""
    backbone = model_folder(BUNDLED) if recipe.backbone == BUNDLED else recipe.backbone
    revision = BACKBONE_REVISION if backbone == BACKBONE else None
    names = {
        "id2label": dict(enumerate(labels)),
        "label2id": {name: index for index, name in enumerate(labels)},
    }
    builders = {BASELINE.name: _stock_classifier, STYLOMETRIC.name: _stylometric_model}
    build = builders.get(recipe.name, _voting_model)
    try:
        model, tokenizer = build(recipe, backbone, revision, names)
    except OSError as error:
        raise UsageError(f"The backbone {recipe.backbone} cannot be opened: {error}") from error
    if on_cpu:
        model.set_attn_implementation("eager")  # The fused kernel's backward pass is slow there.
    if recipe.freeze_word_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    return add_adapter(model, recipe.lora_rank) if recipe.lora_rank else model, tokenizer


def _voting_model(
    recipe: Recipe, backbone: str | Path, revision: str | None, names: dict[str, Any]
) -> tuple[Any, Any]:
    is_detector = recipe.name == DETECTOR.name
    # The detector sees no crop twice, so dropout would only cost time.
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    return from_backbone(
        backbone,
        revision=revision,
        layers=recipe.layers,
        fold_disguises=is_detector,
        layer_fusion=recipe.layer_fusion,
        token_labelling=recipe.token_labelling,
        window_size=recipe.window_size,
        read_whole_text=recipe.read_whole_text,
        **names,
        **(no_dropout if is_detector else {}),
    )


def _stylometric_model(
    recipe: Recipe, backbone: str | Path, revision: str | None, names: dict[str, Any]
) -> tuple[Any, Any]:
    return from_backbone(
        backbone,
        RobertaForStylometricClassification,
        revision=revision,
        layers=recipe.layers,
        use_features=recipe.use_features,
        window_size=recipe.window_size,
        read_whole_text=recipe.read_whole_text,
        **names,
    )


def _stock_classifier(
    recipe: Recipe, backbone: str | Path, revision: str | None, names: dict[str, Any]
) -> tuple[Any, Any]:
    config = AutoConfig.from_pretrained(backbone, revision=revision, **names)
    if recipe.layers:
        config.num_hidden_layers = min(recipe.layers, config.num_hidden_layers)
    model = AutoModelForSequenceClassification.from_pretrained(
        backbone, config=config, revision=revision, dtype=torch.float32
    )
    tokenizer = AutoTokenizer.from_pretrained(backbone, revision=revision)
    tokenizer.model_max_length = min(recipe.window_size, tokenizer.model_max_length)
    return model, tokenizer

"""What each recipe does unless told otherwise. Nothing here is slow to import."""

from dataclasses import dataclass, field
from typing import Any

from layervote.modeling.bundled import BACKBONE


@dataclass(frozen=True)
class Recipe:
    """A model to start from and how to train it. `arguments` go to `TrainingArguments`."""

    name: str
    backbone: str
    arguments: dict[str, Any] = field(default_factory=dict)
    layers: int | None = None
    train_tokens: int = 128
    window_size: int = 512
    head_learning_rate: float | None = None
    dropout: float | None = None
    lora_rank: int = 0
    freeze_word_embeddings: bool = False
    layer_fusion: bool = True
    token_labelling: bool = True
    read_whole_text: bool = True
    use_features: bool = True
    max_dev_texts: int = 2000


KEEP_THE_BEST = {
    "eval_strategy": "steps",
    "eval_steps": 500,
    "load_best_model_at_end": True,
    "metric_for_best_model": "accuracy",
}

FUSION = Recipe(
    name="fusion",
    backbone="FacebookAI/xlm-roberta-large",
    head_learning_rate=3e-4,
    arguments={
        **KEEP_THE_BEST,
        "per_device_train_batch_size": 12,
        "num_train_epochs": 2,
        "learning_rate": 1e-5,
    },
)

STYLOMETRIC = Recipe(
    name="stylometric",
    backbone="FacebookAI/roberta-base",
    train_tokens=512,
    arguments={
        **KEEP_THE_BEST,
        "metric_for_best_model": "macro_f1",
        "per_device_train_batch_size": 16,
        "num_train_epochs": 10,
        "learning_rate": 2e-5,
        "weight_decay": 0.01,
    },
)

BASELINE = Recipe(
    name="baseline",
    backbone="FacebookAI/xlm-roberta-base",
    train_tokens=512,
    arguments={
        **KEEP_THE_BEST,
        "per_device_train_batch_size": 16,
        "num_train_epochs": 3,
        "learning_rate": 2e-5,
        "weight_decay": 0.01,
    },
)

DETECTOR = Recipe(
    name="detector",
    backbone=BACKBONE,
    layers=10,
    window_size=192,
    head_learning_rate=5e-4,
    dropout=0.0,  # It sees no crop twice, so dropout would only cost time.
    lora_rank=32,
    max_dev_texts=300,
    arguments={
        "per_device_train_batch_size": 16,
        "learning_rate": 8e-4,
        "adam_beta2": 0.98,
        "warmup_steps": 0.015,
        "save_steps": 100,
        # Neighbouring crops are a human and a machine text on one subject.
        "train_sampling_strategy": "sequential",
        "num_train_epochs": 1,
    },
)

RECIPES = {recipe.name: recipe for recipe in (FUSION, STYLOMETRIC, BASELINE, DETECTOR)}

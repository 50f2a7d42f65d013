"""A voting model as a small difference from its encoder: a LoRA adapter and the layer vectors."""

import json
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load, save_file

from layervote.modeling.auto import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.backbones import from_backbone

ADAPTED_LAYERS = r".*\.layer\.\d+\..*(query|key|value|dense)"
HEADS = ("fusion", "classifier")
ADAPTER_WEIGHTS = "adapter_model.safetensors"


def add_adapter(model: Any, rank: int) -> PeftModel:
    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules=ADAPTED_LAYERS,
        modules_to_save=[name for name, _ in model.named_children() if name in HEADS],
    )
    model.name_or_path = ""  # Or PEFT would ask the Hub about it at every checkpoint.
    adapted = get_peft_model(model, config)
    for layer in adapted.modules():
        if isinstance(layer, LoraLayer):
            # Under autocast, this cast to float32 and back takes a fifth of a CPU's step.
            layer.cast_input_dtype_enabled = False
    return adapted


def save_adapter(model: PeftModel, folder: Path, backbone: str) -> None:
    """Round the adapter to half precision, in the model as well, and save it."""
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if "lora_" in name or "modules_to_save" in name:
                parameter.copy_(parameter.half())
    model.active_peft_config.base_model_name_or_path = backbone
    model.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").unlink(missing_ok=True)
    weights = folder / ADAPTER_WEIGHTS
    halves = {name: weight.half() for name, weight in load(weights.read_bytes()).items()}
    save_file(halves, weights, metadata={"format": "pt"})


def apply_difference(backbone: str | Path, folder: Path) -> XLMRobertaForLayerFusionTokenVoting:
    """The whole model, from a folder with an adapter, config.json and run.json."""
    settings = json.loads((folder / "config.json").read_bytes())
    model, _ = from_backbone(backbone, fold_disguises=True, **settings)
    merged = PeftModel.from_pretrained(model, folder).merge_and_unload()
    merged.companions = model.companions | {"run.json": (folder / "run.json").read_bytes()}
    return merged

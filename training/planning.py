"""From a recipe and a user's options to a checked plan and its `TrainingArguments`."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import datasets
import torch
from transformers import TrainingArguments

from layervote.model_card.publishing import require_token
from layervote.modeling.errors import UsageError
from layervote.training import run_folder
from layervote.training.examples import has_spans
from layervote.training.recipes import DETECTOR, FUSION, RECIPES, STYLOMETRIC, Recipe

UNSUPPORTED = {
    "output_dir": "use --output",
    "resume_from_checkpoint": "the same command resumes by itself",
    "label_smoothing_factor": "the model computes its own loss",
}
VOTING_RECIPES = (FUSION.name, DETECTOR.name)
# The recipes whose models have the part that each switch turns off.
SWITCHES = {
    "layer_fusion": VOTING_RECIPES,
    "token_labelling": VOTING_RECIPES,
    "use_features": (STYLOMETRIC.name,),
}
# A window needs a token between <s> and </s>.
LEAST = {"layers": 1, "train_tokens": 3, "window_size": 3, "lora_rank": 0, "max_dev_texts": 1}


def make_plan(name: str, options: dict[str, Any]) -> Recipe:
    if name not in RECIPES:
        raise UsageError(f"The recipe must be one of {', '.join(RECIPES)}, not {name!r}.")
    own = {f.name: options[f.name] for f in fields(Recipe) if f.name in options}
    arguments = {name: value for name, value in options.items() if name not in own}
    if "backbone" in own:
        # A recipe's depth was chosen for its own backbone.
        own = {"layers": None} | own | {"backbone": str(own["backbone"])}
    return replace(RECIPES[name], **own, arguments=RECIPES[name].arguments | arguments)


def fit_to_data(
    plan: Recipe, options: dict[str, Any], data: datasets.Dataset, labels: Sequence[str]
) -> Recipe:
    if plan.name == DETECTOR.name and len(labels) > 2:
        raise UsageError("The detector recipe takes two labels. For more, use fusion.")
    if not has_spans(data):
        return plan
    if plan.name != FUSION.name:
        raise UsageError("Only the fusion recipe trains on change points or machine_spans.")
    # A change of author can lie anywhere, and a text's accuracy says little about finding it.
    by_token = {"train_tokens": plan.window_size, "metric_for_best_model": "loss"}
    return make_plan(plan.name, by_token | options)


def check_call(plan: Recipe, output: Path, overwrite: bool, calibration: str | Path | None) -> None:
    if not overwrite:
        run_folder.refuse_to_replace(output)
    for flag, reason in UNSUPPORTED.items():
        if plan.arguments.get(flag):
            raise UsageError(f"--{flag} is not supported: {reason}.")
    for name, recipes in SWITCHES.items():
        if not getattr(plan, name) and plan.name not in recipes:
            raise UsageError(f"--no-{name.replace('_', '-')} is for {' and '.join(recipes)} only.")
    for name, least in LEAST.items():
        if (value := getattr(plan, name)) is not None and value < least:
            raise UsageError(f"--{name.replace('_', '-')} must be {least} or more, not {value}.")
    if plan.dropout is not None and not 0 <= plan.dropout < 1:
        raise UsageError(f"--dropout must be from 0 to under 1, not {plan.dropout}.")
    if calibration and plan.name != DETECTOR.name:
        raise UsageError("--calibration is for the detector recipe. Use `layervote calibrate`.")
    if plan.arguments.get("push_to_hub"):
        require_token(plan.arguments.get("hub_token"))


def training_arguments(plan: Recipe, output: str | Path) -> TrainingArguments:
    given = plan.arguments
    on_cpu = given.get("use_cpu", not torch.accelerator.is_available())
    defaults = {
        "use_cpu": on_cpu,
        "bf16": _has_fast_bf16(on_cpu) and not given.get("fp16"),
        "dataloader_pin_memory": not on_cpu,
        "save_steps": given.get("eval_steps", 500),
        "save_strategy": "epoch" if given.get("eval_strategy") == "epoch" else "steps",
        "logging_steps": 50,
        "label_names": ["labels"],
        "report_to": "none",
    }
    if (
        given.get("load_best_model_at_end")
        and given.get("save_steps", defaults["save_steps"]) != defaults["save_steps"]
    ):
        raise UsageError("--save_steps must equal --eval_steps, or the best step may go unsaved.")
    try:
        return TrainingArguments(**defaults | given | {"output_dir": str(output)})
    except (TypeError, ValueError) as error:
        raise UsageError(str(error)) from error


def _has_fast_bf16(on_cpu: bool) -> bool:
    if on_cpu:
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


def check_dev(plan: Recipe, dev: datasets.Dataset) -> None:
    if has_spans(dev) and plan.name not in VOTING_RECIPES:
        raise UsageError(
            f"--dev has change points or machine_spans, which {plan.name} cannot find."
        )

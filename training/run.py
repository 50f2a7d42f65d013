"""One training run, from files of texts to a finished model folder."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import datasets
import torch
from transformers import TrainingArguments, set_seed

from layervote.model_card.publishing import publish
from layervote.training import run_folder
from layervote.training.crops import Crops
from layervote.training.data import load_labelled
from layervote.training.examples import Openings, with_features
from layervote.training.finishing import finish
from layervote.training.human_texts import human_rows, read_human_texts
from layervote.training.models import backbone_calibration, starting_model
from layervote.training.planning import (
    check_call,
    check_dev,
    fit_to_data,
    make_plan,
    training_arguments,
)
from layervote.training.recipes import DETECTOR, STYLOMETRIC, Recipe
from layervote.training.rounds import SECOND_LENGTH
from layervote.training.splits import hold_out, sample
from layervote.training.trainer import LayerVoteTrainer

# The detector's default budget, which two CPU cores get through in about an hour.
MOST_CROPS = 38_400
CROPS_PER_TEXT = 4

Source = str | Path
logger = logging.getLogger(__name__)


def train(
    recipe: str,
    *,
    train: Source | Sequence[Source],
    output: Source,
    dev: Source | None = None,
    calibration: Source | None = None,
    labels: Sequence[str] | None = None,
    text_column: str | None = None,
    label_column: str = "label",
    overwrite: bool = False,
    **options: Any,
) -> Path:
    """Train a model into `output`, or resume the same run there.

    Args:
        options: Fields of `Recipe` and of `TrainingArguments`, in place of the recipe's own.
    """
    output = Path(output)
    plan = make_plan(recipe, options)
    check_call(plan, output, overwrite, calibration)
    sources = [train] if isinstance(train, str | Path) else train
    data, labels = load_labelled(sources, labels, text_column, label_column)
    plan = fit_to_data(plan, options, data, labels)
    args = training_arguments(plan, output)
    if dev is None:
        data, held_out, dev_name = hold_out(data, args.seed)
        logger.info("No --dev given: holding out %s, %d texts.", dev_name, len(held_out))
        dev_name = f"held-out {dev_name.partition(' (')[0]}"
    else:
        held_out, _ = load_labelled([dev], labels, text_column, label_column)
        check_dev(plan, held_out)
        dev_name = _public_name(dev)
    dev_data = sample(held_out, plan.max_dev_texts, args.seed)
    humans = None
    if plan.name == DETECTOR.name:
        humans = human_rows(held_out)
    if calibration:
        humans = read_human_texts(calibration, text_column, label_column)

    with args.main_process_first():
        identity = run_folder.run_id(plan, labels, data, dev_data)
        checkpoint = run_folder.claim(output, identity, overwrite, args.should_save)
    set_seed(args.seed)
    model, tokenizer = starting_model(plan, labels, args.use_cpu)
    if plan.name == STYLOMETRIC.name:
        data, dev_data = with_features(data), with_features(dev_data)
        model.standardizer.fit(torch.tensor(data["features"][:]))
    longest = min(plan.window_size, model.config.max_position_embeddings - 2)
    two_rounds = plan.name == DETECTOR.name and args.lr_scheduler_type == "linear"
    first = min(plan.train_tokens, longest)
    lengths = first, min(int(first * SECOND_LENGTH), longest) if two_rounds else first
    trainer = LayerVoteTrainer(
        model,
        args,
        processing_class=tokenizer,
        train_dataset=_examples(plan, data, tokenizer, lengths, args),
        eval_dataset=Openings(dev_data, tokenizer, longest),
        head_learning_rate=plan.head_learning_rate,
        muon=plan.name == DETECTOR.name and plan.lora_rank > 0,
        two_rounds=two_rounds,
        facts=_facts(plan, sources, data, lengths, {"name": dev_name, "texts": len(dev_data)}),
    )
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    if trainer.is_world_process_zero():
        finish(trainer, output, humans, backbone_calibration(plan) if humans else None)
        run_folder.release(output)
        if args.push_to_hub:
            repo_id = args.hub_model_id or output.resolve().name
            publish(
                repo_id,
                output,
                private=args.hub_private_repo,
                token=args.hub_token,
                revision=args.hub_revision,
            )
    return output


def _examples(
    plan: Recipe,
    data: datasets.Dataset,
    tokenizer: Any,
    lengths: tuple[int, int],
    args: TrainingArguments,
) -> Openings | Crops:
    if plan.name != DETECTOR.name:
        return Openings(data, tokenizer, lengths[0])
    batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
    default = min(MOST_CROPS, CROPS_PER_TEXT * len(data))
    count = args.max_steps * batch if args.max_steps > 0 else default
    return Crops(list(data), tokenizer, lengths, count, args.seed)


def _facts(
    plan: Recipe,
    sources: Sequence[Source],
    data: datasets.Dataset,
    lengths: tuple[int, int],
    dev: dict[str, Any],
) -> dict[str, Any]:
    return {
        "recipe": plan.name,
        "backbone": _public_name(plan.backbone),
        "backbone_on_hub": "/" in _public_name(plan.backbone),
        "train": {"names": [_public_name(source) for source in sources], "texts": len(data)},
        "dev": dev,
        "languages": [lang for lang, _ in Counter(data["lang"][:]).most_common() if lang],
        "settings": {
            "train_tokens": ", then ".join(map(str, dict.fromkeys(lengths))),
            "dropout": plan.dropout,
            "lora_rank": plan.lora_rank,
            "freeze_word_embeddings": plan.freeze_word_embeddings,
        },
    }


def _public_name(source: Source) -> str:
    """A Hub id as it is, and of a path only its last part."""
    return Path(source).resolve().name if Path(source).exists() else str(source)

"""Time `layervote train` beside a stock Trainer script, at the same depth, batch and length.

python examples/benchmark_training.py DATA [--layers 6] [--steps 10]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any

import transformers
from datasets import Dataset

from layervote.modeling.bundled import BACKBONE
from layervote.training import LayerVoteTrainer
from layervote.training.data import load_labelled
from layervote.training.examples import Openings
from layervote.training.labels import TWO_LABELS
from layervote.training.models import starting_model
from layervote.training.planning import training_arguments
from layervote.training.recipes import DETECTOR, FUSION, Recipe

BATCH, TOKENS = 12, 128


class Stopwatch(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        self.times.append(time.perf_counter())


def texts_a_second(trainer: transformers.Trainer) -> float:
    trainer.add_callback(stopwatch := Stopwatch())
    trainer.train()
    return BATCH / median(after - before for before, after in pairwise(stopwatch.times))


def stock_trainer(data: Dataset, layers: int, folder: str, options: dict[str, Any]) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(BACKBONE)
    return transformers.Trainer(
        transformers.AutoModelForSequenceClassification.from_pretrained(
            BACKBONE, num_hidden_layers=layers
        ),
        transformers.TrainingArguments(folder, **options),
        train_dataset=Openings(data, tokenizer, TOKENS),
        processing_class=tokenizer,
    )


def our_trainer(
    data: Dataset, layers: int, folder: str, options: dict[str, Any], recipe: Recipe
) -> Any:
    recipe = replace(recipe, backbone=BACKBONE, layers=layers, arguments=options)
    args = training_arguments(recipe, folder)
    model, tokenizer = starting_model(recipe, TWO_LABELS, args.use_cpu)
    examples = Openings(data, tokenizer, TOKENS)
    return LayerVoteTrainer(
        model, args, processing_class=tokenizer, train_dataset=examples, muon=recipe.lora_rank > 0
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--layers", type=int, default=6)
    parser.add_argument("--steps", type=int, default=10)
    args = parser.parse_args()
    options = {"max_steps": args.steps, "per_device_train_batch_size": BATCH, "save_strategy": "no"}
    with tempfile.TemporaryDirectory() as folder:
        common = (load_labelled([args.data])[0], args.layers, folder, options)
        frozen = replace(FUSION, freeze_word_embeddings=True)
        rates = {
            "stock Trainer script": texts_a_second(stock_trainer(*common)),
            "fusion": texts_a_second(our_trainer(*common, FUSION)),
            "fusion --freeze-word-embeddings": texts_a_second(our_trainer(*common, frozen)),
            "detector": texts_a_second(our_trainer(*common, DETECTOR)),
        }
    for name, rate in rates.items():
        print(f"{name:<35} {rate:5.1f} texts/s")


if __name__ == "__main__":
    main()

"""The command line of training, shared by `layervote train` and `accelerate launch`."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from typing import Any

from layervote.training.recipes import RECIPES

OPTIONS: dict[str, dict[str, Any]] = {
    "train": {"required": True, "nargs": "+", "metavar": "DATA", "help": "files or Hub datasets"},
    "output": {"required": True, "metavar": "DIR", "help": "where the model is saved"},
    "dev": {"metavar": "DATA", "help": "scored while training (default: held out of --train)"},
    "calibration": {"metavar": "DATA", "help": "detector only: human texts (default: the dev's)"},
    "backbone": {"help": "an XLM-R, RoBERTa or voting model, or `bundled`"},
    "layers": {"type": int, "help": "keep only the encoder's first layers"},
    "labels": {"nargs": "+", "metavar": "NAME", "help": "in id order, human first"},
    "text_column": {},
    "label_column": {},
    "overwrite": {"action": "store_true", "help": "replace what --output holds"},
    "train_tokens": {"type": int, "help": "tokens of a text to train on"},
    "window_size": {"type": int, "help": "tokens that the model reads at once in prediction"},
    "head_learning_rate": {"type": float, "help": "the rate of the layer vectors"},
    "dropout": {"type": float, "help": "in place of the backbone's own rate"},
    "lora_rank": {"type": int, "help": "train an adapter of this rank (0: the whole encoder)"},
    "max_dev_texts": {"type": int, "help": "evaluate on a sample of at most this many"},
    "freeze_word_embeddings": {"action": BooleanOptionalAction, "help": "faster on a CPU"},
    "layer_fusion": {"action": BooleanOptionalAction, "help": "off: the last layer alone"},
    "token_labelling": {"action": BooleanOptionalAction, "help": "off: the first token alone"},
    "use_features": {"action": BooleanOptionalAction, "help": "off: stylometric without them"},
    "read_whole_text": {"action": BooleanOptionalAction, "help": "off: the first window alone"},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Most flags of transformers' TrainingArguments work too, such as --max_steps."
    parser.add_argument("recipe", choices=RECIPES)
    for name, settings in OPTIONS.items():
        spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        parser.add_argument(*spellings, default=SUPPRESS, **settings)


def run_from_arguments(args: Namespace, other_flags: Sequence[str]) -> None:
    from transformers import HfArgumentParser, TrainingArguments

    from layervote.training.run import train

    parser = HfArgumentParser(TrainingArguments, usage=SUPPRESS, allow_abbrev=False)
    for action in parser._actions:
        action.default, action.required = SUPPRESS, False  # The recipe has the defaults.
    own = {name: value for name, value in vars(args).items() if name in OPTIONS}
    train(args.recipe, **own, **vars(parser.parse_args(other_flags)))

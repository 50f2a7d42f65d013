"""Train a model on labelled texts."""

from argparse import Namespace

from layervote.training.arguments import add_arguments, run_from_arguments

__all__ = ["add_arguments", "run"]


def run(args: Namespace) -> int:
    run_from_arguments(args, args.other_flags)
    return 0

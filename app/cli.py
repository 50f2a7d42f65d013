"""The `layervote` command. Each subcommand imports what it needs only when it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from layervote.commands import calibrate, detect, evaluate, export, publish, serve, train
from layervote.modeling.errors import UsageError

COMMANDS = (detect, serve, train, evaluate, calibrate, export, publish)
WRONG_CALL = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="layervote", description="Detect machine-generated text.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        name, summary = command.__name__.rpartition(".")[2], command.__doc__
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        command.add_arguments(subparser)
        subparser.set_defaults(command=command, parser=subparser)
    args, other_flags = parser.parse_known_args(argv)
    args.other_flags = other_flags
    if args.other_flags and args.command is not train:
        args.parser.error(f"unrecognized arguments: {' '.join(args.other_flags)}")

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("layervote").setLevel(logging.INFO)
    try:
        return args.command.run(args)
    except UsageError as error:
        print(f"layervote: {error}", file=sys.stderr)
        return WRONG_CALL
    except KeyboardInterrupt:
        return INTERRUPTED

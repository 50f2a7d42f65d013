"""The `layervote` command. Each subcommand imports what it needs only when it runs."""

import argparse
from collections.abc import Sequence

from layervote.commands import calibrate, detect, evaluate, export, publish, serve, train
from layervote.training.command_line import exit_status

COMMANDS = (detect, serve, train, evaluate, calibrate, export, publish)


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
    return exit_status(lambda: args.command.run(args))

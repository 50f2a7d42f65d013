"""Write a complete model folder that transformers loads without layervote."""

from argparse import ArgumentParser, Namespace

from layervote.commands.options import add_model_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("output", metavar="DIR", help="a new or empty folder")
    add_model_option(parser)


def run(args: Namespace) -> int:
    from layervote.model_card.folder import export

    print(export(args.output, args.model))
    return 0

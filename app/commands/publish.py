"""Upload a model to the Hugging Face Hub."""

from argparse import ArgumentParser, Namespace

from layervote.commands.options import add_model_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo_id", metavar="REPO_ID", help="such as your-name/detector")
    parser.add_argument("--public", action="store_true", help="make a new repo public")
    add_model_option(parser)


def run(args: Namespace) -> int:
    from layervote.model_card.publishing import publish

    print(publish(args.repo_id, args.model, private=not args.public).repo_url)
    return 0

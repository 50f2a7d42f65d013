"""Run a web page and an HTTP API for checking texts."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from layervote.commands.options import add_detector_options, load_detector
from layervote.modeling.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add_detector_options(parser)
    parser.add_argument("--port", type=int, default=7860, help="0 for any free one (default: 7860)")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets anyone who can reach this computer use it, "
        "with no password (default: this computer only)",
    )


def run(args: Namespace) -> int:
    if find_spec("gradio") is None:
        raise UsageError(
            'The web page needs the "serve" extra. In the project\'s folder, run: '
            'pip install ".[serve]"'
        )
    detector = load_detector(args)
    from layervote.web import serve

    serve(detector, args.host, args.port)
    return 0

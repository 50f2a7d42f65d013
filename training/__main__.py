"""`accelerate launch -m layervote.training`, with the arguments of `layervote train`."""

import logging
from argparse import ArgumentParser

from layervote.modeling.errors import UsageError
from layervote.training.arguments import add_arguments, run_from_arguments

parser = ArgumentParser(prog="layervote.training", allow_abbrev=False)
add_arguments(parser)
logging.basicConfig(format="%(message)s")
logging.getLogger("layervote").setLevel(logging.INFO)
try:
    run_from_arguments(*parser.parse_known_args())
except UsageError as error:
    parser.exit(2, f"layervote: {error}\n")

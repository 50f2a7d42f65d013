"""`accelerate launch -m layervote.training`, with the arguments of `layervote train`."""

from argparse import ArgumentParser

from layervote.training.arguments import add_arguments, run_from_arguments
from layervote.training.command_line import exit_status

parser = ArgumentParser(prog="layervote.training", allow_abbrev=False)
add_arguments(parser)
raise SystemExit(exit_status(lambda: run_from_arguments(*parser.parse_known_args())))

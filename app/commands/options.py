"""Options that several subcommands share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from layervote.modeling.detector import Detector


def add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="a model folder or Hub id (default: the bundled detector)")


def add_detector_options(parser: ArgumentParser) -> None:
    add_model_option(parser)
    parser.add_argument(
        "--fpr", type=float, help="the share of human texts that may be flagged (default: 0.01)"
    )
    parser.add_argument("--device", help="cpu, cuda, cuda:1 or mps (default: the best there is)")
    parser.add_argument("--threads", type=int, help="CPU threads to use (default: all)")
    parser.add_argument(
        "--engine",
        choices=("auto", "openvino", "torch"),
        default="auto",
        help="auto is the fastest that agrees with float32; torch is float32 PyTorch",
    )


def load_detector(args: Namespace) -> "Detector":
    from layervote.modeling.detector import Detector

    return Detector.from_pretrained(
        args.model, fpr=args.fpr, device=args.device, threads=args.threads, engine=args.engine
    )

"""Options that several subcommands share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from layervote.modeling.detection import DEFAULT_RATE

if TYPE_CHECKING:
    from layervote.modeling.detector import Detector


def add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="a model folder or Hub id (default: the bundled detector)")


def add_detector_options(parser: ArgumentParser, default_rate: float | None = None) -> None:
    add_model_option(parser)
    shown = default_rate or f"the model's own; {DEFAULT_RATE} for the bundled one"
    parser.add_argument(
        "--fpr",
        type=float,
        default=default_rate,
        help=f"the share of human texts that may be flagged (default: {shown})",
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

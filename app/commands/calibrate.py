"""Fit a model's false-positive rate to your own human texts."""

from argparse import ArgumentParser, Namespace

from layervote.commands.options import add_detector_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file or Hub dataset of human texts")
    parser.add_argument("--output", required=True, metavar="DIR", help="for the calibrated copy")
    parser.add_argument("--text-column")
    parser.add_argument(
        "--label-column", default="label", help="if there is one, it picks the human rows"
    )
    add_detector_options(parser)
    parser.set_defaults(fpr=0.01)


def run(args: Namespace) -> int:
    from layervote.training.calibration import calibrate

    engine_options = {"device": args.device, "threads": args.threads, "engine": args.engine}
    print(
        calibrate(
            args.data,
            args.output,
            args.model,
            args.fpr,
            args.text_column,
            args.label_column,
            **engine_options,
        )
    )
    return 0

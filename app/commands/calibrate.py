"""Fit a model's false-positive rate to your own human texts."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from layervote.commands.options import add_detector_options
from layervote.modeling.detection import DEFAULT_RATE
from layervote.modeling.errors import UsageError

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="human texts: a folder or zip of documents, a table or a Hub dataset",
    )
    parser.add_argument("--output", required=True, metavar="DIR", help="for the calibrated copy")
    parser.add_argument("--text-column")
    parser.add_argument(
        "--label-column", default="label", help="if there is one, it picks the human rows"
    )
    add_detector_options(parser, default_rate=DEFAULT_RATE)


def run(args: Namespace) -> int:
    from layervote.training.calibration import calibrate

    path, data, unread = Path(args.data), args.data, 0
    if path.is_dir() or path.suffix.lower() == ".zip":
        data, unread = _documents(path)
    columns = args.text_column, args.label_column
    engine_options = {"device": args.device, "threads": args.threads, "engine": args.engine}
    print(calibrate(data, args.output, args.model, args.fpr, *columns, **engine_options))
    return int(unread > 0)


def _documents(folder: Path) -> tuple[list[str], int]:
    """The texts, and how many documents could not be read."""
    from layervote.batch.formats import printable
    from layervote.inputs import find_files, read_files
    from layervote.training.tables import is_table

    texts, unread = [], 0
    for file in find_files([folder]):
        for result in read_files([file], None):
            # Its labels, which may call some rows machine text, would go unseen.
            if is_table(file) or result.source:
                name = printable(result.source or file.name)
                raise UsageError(f"{name} is a table. Give a table alone, or only documents.")
            if result.error:
                unread += 1
                logger.warning(printable(f"Not read: {result.name}: {result.error}"))
            elif result.text.strip():
                texts.append(result.text)
    return texts, unread

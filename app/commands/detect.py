"""Say who wrote documents or rows of a table, and which passages."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from layervote.commands.options import add_detector_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 if all was scored, 1 if some could not be read, 2 if misused."
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="documents (TXT, MD, HTML, DOCX, ODT, RTF, PDF), tables (CSV, TSV, XLSX, JSON, JSONL, "
        "Parquet), folders, zip archives, or - for standard input",
    )
    parser.add_argument("--text-column", metavar="NAME", help="the column that holds the texts")
    parser.add_argument(
        "--stdin",
        choices=("text", "jsonl"),
        default="text",
        help="what standard input holds (default: one text)",
    )
    parser.add_argument(
        "--ignore",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a document whose words are left out of every text, such as the assignment's prompt; "
        "may be repeated",
    )
    parser.add_argument(
        "--output",
        type=lambda name: None if name == "-" else Path(name),
        metavar="FILE",
        help="write the results here; the same command continues an interrupted run",
    )
    parser.add_argument(
        "--format",
        choices=("table", "jsonl", "csv", "semeval", "semeval-c"),
        help="default: by the extension of --output, or else table",
    )
    parser.add_argument(
        "--html",
        type=Path,
        metavar="FILE",
        help="also write a report; given a folder, one report a document",
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace earlier results and reports"
    )
    add_detector_options(parser)


def run(args: Namespace) -> int:
    from layervote.batch.run import run_batch

    return run_batch(args)

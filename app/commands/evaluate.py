"""Measure a model, or a file of predictions, on labelled texts."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from layervote.commands.options import add_detector_options, load_detector
from layervote.modeling.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file or Hub dataset with text and label")
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also measure each value of this column, or by `length`; may be repeated",
    )
    parser.add_argument(
        "--predictions", type=Path, metavar="FILE", help="measure these in place of a model"
    )
    parser.add_argument("--labels", nargs="+", metavar="NAME")
    parser.add_argument("--text-column")
    parser.add_argument("--label-column", default="label")
    parser.add_argument("--format", choices=("table", "json"), default="table")
    add_detector_options(parser)


def run(args: Namespace) -> int:
    if args.predictions and (args.model or args.fpr):
        raise UsageError("--predictions are measured as they are: leave out --model and --fpr.")
    from layervote.training.evaluation import evaluate

    report = evaluate(
        args.data,
        args.predictions or load_detector(args),
        args.by,
        labels=args.labels,
        text_column=args.text_column,
        label_column=args.label_column,
    )
    if args.format == "json":
        print(json.dumps(report, indent=1))
    else:
        print_report(report)
    return 0


def print_report(report: dict[str, Any]) -> None:
    print_part("all texts", report["overall"])
    if "classes" in report["overall"]:
        print_classes(report["overall"]["classes"], report["overall"]["confusion"])
    for column, parts in report["by"].items():
        for value, part in parts.items():
            print_part(f"{column} = {value!r}", part)
    print("In brackets: 95% confidence intervals.")


def print_classes(classes: dict[str, dict[str, float]], confusion: list[list[int]]) -> None:
    width = max(9, *map(len, classes))
    table = [["", "precision", "recall", "f1", "taken for", *classes]] + [
        [name, *(f"{value:.3f}" for value in figures.values()), "", *map(str, counts)]
        for (name, figures), counts in zip(classes.items(), confusion, strict=True)
    ]
    for row in table:
        print(" ".join(cell.rjust(width) for cell in row))
    print()


def print_part(title: str, part: dict[str, Any]) -> None:
    print(f"{title}: {part['human']:,} human, {part['machine']:,} machine")
    for name, value in part["figures"].items():
        interval = (
            "[{:.3f}, {:.3f}]".format(*bounds) if (bounds := part["intervals"].get(name)) else ""
        )
        print(f"  {name:<19} {value:.4f}  {interval}")
    print()

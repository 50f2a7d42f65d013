"""Run both papers' ablations and write their tables and figures.

    pip install ".[reproduce]"
    python examples/reproduce OUTPUT --a TRAIN TEST [DEV] --b TRAIN TEST [DEV] --c DATA

Give any of the three subtasks. Other flags go to every `layervote train`, which is how to set one
budget for all. The same command continues an interrupted run, and more --seeds add to it.
"""

import argparse
import json
from pathlib import Path

import checks
import figures
import tables
from runs import Runner
from studies import STUDIES

from layervote.modeling.errors import UsageError

OWN_FLAGS = {
    "--train",
    "--dev",
    "--output",
    "--seed",
    "--labels",
    "--text-column",
    "--label-column",
}


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("output", type=Path)
    parser.add_argument("--a", nargs="+", metavar="DATA", help="human or machine")
    parser.add_argument("--b", nargs="+", metavar="DATA", help="which generator")
    parser.add_argument("--c", metavar="DATA", help="the change point, cross-validated by `group`")
    parser.add_argument("--a-backbone", help="default: each recipe's own")
    parser.add_argument("--b-backbone", default="FacebookAI/roberta-base")
    parser.add_argument("--c-backbone", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--test-texts", type=int, help="test A and B on a sample of this many")
    parser.add_argument("--map-texts", type=int, default=1500, help="texts in the UMAP, or 0")
    args, training_flags = parser.parse_known_args()
    if not (args.a or args.b or args.c):
        parser.error("Give --a, --b or --c.")
    if any(len(files) not in (2, 3) for files in (args.a, args.b) if files):
        parser.error("--a and --b take TRAIN and TEST, and then DEV if there is one.")
    if taken := OWN_FLAGS & {flag.partition("=")[0].replace("_", "-") for flag in training_flags}:
        parser.error(f"{min(taken)} cannot be given: this command sets files, seeds and columns.")
    if args.seeds < 1 or args.folds < 2:
        parser.error("It takes at least one seed and two folds.")
    return args, training_flags


def main() -> None:
    args, training_flags = parse()
    for subtask in "ab":
        if files := getattr(args, subtask):
            checks.check_comparison(subtask, files[0], files[1])
    if args.c:
        checks.check_folds(args.c, args.folds)
    for subtask, study in STUDIES.items():
        if not (data := getattr(args, subtask)):
            continue
        folder, backbone = args.output / subtask, getattr(args, f"{subtask}_backbone")
        runner = Runner(folder, [*(["--backbone", backbone] if backbone else []), *training_flags])
        if subtask == "c":
            results = runner.cross_validate(study, data, args.folds, args.seeds)
        else:
            results = runner.compare(study, data, args.test_texts, args.seeds)
            figures.class_distribution(data[0], folder / "classes.png")
        (folder / "results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
        (folder / "table.md").write_text(table := tables.render(study, results), encoding="utf-8")
        print(table)
        if subtask == "a":
            figures.layer_norms(runner.model(study[0], 0), folder / "layer_norms.png")
            if args.map_texts:
                figures.embedding_map(data[0], args.map_texts, folder / "umap.png")
        if subtask == "b":
            figures.confusions(results, folder / "confusion.png")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        raise SystemExit(str(error)) from error

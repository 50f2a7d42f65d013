"""Mark or drop the machine text in a folder of JSONL or Parquet shards, with datatrove.

    python examples/filter_corpus.py corpus/ filtered/ --tasks 8 --drop machine

Run the same command again after a failure: finished tasks are skipped and the others start over.
"""

import argparse
import json
import os
from typing import Any

from datatrove.executor import LocalPipelineExecutor, RayPipelineExecutor, SlurmPipelineExecutor
from datatrove.io import get_datafolder
from datatrove.pipeline.readers import JsonlReader, ParquetReader
from datatrove.pipeline.writers import JsonlWriter

from layervote.datatrove import MachineTextFilter
from layervote.modeling.errors import UsageError

READERS = {"jsonl": JsonlReader, "parquet": ParquetReader}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a folder or fsspec URL of shards")
    parser.add_argument("output", help="gets kept/, dropped/ and logs/")
    parser.add_argument("--format", choices=READERS, default="jsonl")
    parser.add_argument("--text-key", default="text")
    parser.add_argument("--model", help="a model folder or Hub id (default: the bundled detector)")
    parser.add_argument("--fpr", type=float, help="the share of human texts that may be flagged")
    parser.add_argument("--drop", nargs="+", default=[], metavar="VERDICT")
    parser.add_argument("--executor", choices=("local", "slurm", "ray"), default="local")
    parser.add_argument("--tasks", type=int, help="default: one for each shard")
    parser.add_argument("--workers", type=int, help="default: a core each, or a cluster's all")
    parser.add_argument("--partition", default="cpu", help="for Slurm")
    parser.add_argument("--time", default="24:00:00", help="for Slurm, a task's limit")
    return parser.parse_args()


def refuse_to_mix_jobs(output: str, job: dict[str, object]) -> None:
    """datatrove skips finished tasks by number, whatever input and model they were run with."""
    folder = get_datafolder(output)
    if not folder.exists("job.json"):
        with folder.open("job.json", "wt") as file:
            json.dump(job, file)
    elif json.loads(folder.read_text("job.json")) != job:
        raise UsageError(f"{output} holds a job with other shards, model or settings.")


def main(args: argparse.Namespace) -> None:
    pattern = f"**/*.{args.format}*"
    corpus = get_datafolder(args.corpus)
    if f"{get_datafolder(args.output).path}/".startswith(f"{corpus.path}/"):
        raise UsageError("The output must lie outside the corpus, or it would be read as input.")
    if not (shards := corpus.list_files(glob_pattern=pattern)):
        raise UsageError(f"{args.corpus} holds no .{args.format} files.")
    tasks = args.tasks or len(shards)
    options = {"model": args.model, "fpr": args.fpr, "drop": args.drop}
    # Opening the model here reports a wrong one before any worker starts.
    fingerprint = MachineTextFilter(**options).detector.fingerprint
    settings = {"model": fingerprint, "drop": args.drop, "tasks": tasks, "key": args.text_key}
    refuse_to_mix_jobs(args.output, {"corpus": corpus.path, "shards": shards, **settings})

    pipeline = [
        READERS[args.format](corpus, text_key=args.text_key, glob_pattern=pattern),
        MachineTextFilter(**options, exclusion_writer=JsonlWriter(f"{args.output}/dropped")),
        JsonlWriter(f"{args.output}/kept"),
    ]
    job: dict[str, Any] = {
        "pipeline": pipeline,
        "tasks": tasks,
        "logging_dir": f"{args.output}/logs",
    }
    if args.executor == "slurm":
        SlurmPipelineExecutor(
            **job, workers=args.workers or -1, partition=args.partition, time=args.time
        ).run()
    elif args.executor == "ray":
        RayPipelineExecutor(**job, workers=args.workers or -1).run()
    else:
        workers = min(tasks, args.workers or os.cpu_count() or 1)
        LocalPipelineExecutor(**job, workers=workers, start_method="spawn").run()


if __name__ == "__main__":
    try:
        main(parse_arguments())
    except UsageError as error:
        raise SystemExit(str(error)) from error

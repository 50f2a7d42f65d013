"""Time a detector beside a stock XLM-R classifier, on the same texts, and check its agreement.

    python examples/benchmark.py DATA [--model M] [--texts 100] [--parts throughput startup ...]

DATA is any table of texts. Every contender reads the same tokens: texts are cut to the 512 that
the stock classifier can take. Run it on a quiet machine.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from transformers import AutoTokenizer, pipeline

from layervote import Detector
from layervote.modeling.engines.openvino_runtime import openvino
from layervote.modeling.engines.quantization import quantize
from layervote.modeling.loading import quiet_transformers
from layervote.modeling.voting_detector import VotingDetector
from layervote.training.columns import field
from layervote.training.data import read_rows
from layervote.training.metrics import figures

STOCK = "FacebookAI/xlm-roberta-base"
STOCK_SCRIPT = f"""
import sys, transformers
classify = transformers.pipeline("text-classification", model="{STOCK}")
print(classify(open(sys.argv[1], encoding="utf-8").read(), truncation=True))
"""
ROUNDS = 3
# The command line is timed on the texts this many times over, so that a batch outweighs start-up.
COPIES = 8


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_command(*arguments: object) -> tuple[float, float]:
    """A Python command's seconds and its peak memory in GB."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, peak / 1e9


class Benchmark:
    def __init__(self, data: str, model: str | None, count: int, folder: Path) -> None:
        rows = list(read_rows(data))
        self.rows = random.Random(0).sample(rows, min(count, len(rows)))
        self.detector, self.folder = Detector.from_pretrained(model, device="cpu"), folder
        # Loading is left out for every contender, and that includes the engine for close calls.
        if isinstance(self.detector, VotingDetector):
            self.detector.engine.exact()
        self.tokenizer = AutoTokenizer.from_pretrained(STOCK)
        encoded = self.tokenizer(
            [row.text for row in self.rows], truncation=True, return_offsets_mapping=True
        )
        ends = [offsets[-2][1] for offsets in encoded["offset_mapping"]]
        self.texts = [row.text[:end] for row, end in zip(self.rows, ends, strict=True)]
        self.tokens = sum(map(len, encoded["input_ids"]))

    def detect_command(self, path: Path) -> tuple[float, float]:
        return run_command("-m", "layervote", "detect", path, "--model", self.detector.folder)

    def write_rows(self, texts: Sequence[str]) -> Path:
        path = self.folder / "rows.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return path

    def throughput(self) -> None:
        """Contenders take turns on shares of the texts, so that a slow minute slows them all."""
        stock = pipeline("text-classification", model=STOCK, device="cpu", truncation=True)
        few = sorted(self.texts[:16], key=len)
        size = min((1, 4, 16), key=lambda n: seconds(partial(stock, few, batch_size=n)))
        ours = partial(pipeline, "text-classification", str(self.detector.folder), device="cpu")
        exported = ours()
        contenders = {
            f"stock pipeline, float32, batch {size}": partial(stock, batch_size=size),
            **self.tuned_peers(stock.model),
            "this model in the stock pipeline, float32": exported,
            "this model in the stock pipeline, bf16": ours(dtype=torch.bfloat16),
            "Detector.detect": self.detector.detect,
        }
        spent = dict.fromkeys(contenders, 0.0)
        for turn in range(ROUNDS):
            share = sorted(self.texts[turn::ROUNDS], key=len)
            for name, classify in contenders.items():
                spent[name] += seconds(partial(classify, share))
        whole_command, _ = self.detect_command(self.write_rows(self.texts * COPIES))
        spent[f"layervote detect on {COPIES} copies, with start-up"] = whole_command / COPIES
        print(f"{len(self.texts)} texts, {self.tokens:,} tokens")
        for name, total in spent.items():
            times = next(iter(spent.values())) / total
            print(f"{name:<45} {self.tokens / total:>8,.0f} tokens/s {times:>6.1f}x")
        config = exported.model.config
        weights = 4 * config.hidden_size**2 + 2 * config.hidden_size * config.intermediate_size
        limit = int8_operations_a_second() / (2 * weights * config.num_hidden_layers)
        print(f"{'int8 matrix products alone':<45} {limit:>8,.0f} tokens/s")

    def tuned_peers(self, model: Any) -> dict[str, Callable[[list[str]], object]]:
        """The stock classifier on OpenVINO, with every trick that the detector uses."""

        class Logits(torch.nn.Module):
            def __init__(self) -> None:
                super().__init__()
                self.model = model

            def forward(self, ids: torch.Tensor) -> torch.Tensor:
                return self.model(input_ids=ids).logits

        def encode(text: str) -> np.ndarray:
            return np.array(self.tokenizer(text, truncation=True)["input_ids"])

        def classify(compiled: Any, texts: list[str]) -> object:
            with ThreadPoolExecutor(psutil.cpu_count()) as pool:
                run = lambda ids: compiled.create_infer_request().infer([ids[None]])  # noqa: E731
                return list(pool.map(run, map(encode, texts)))

        examples = [encode(text)[:128] for text in self.texts[:4]]
        graph = openvino.convert_model(
            Logits().eval(), example_input=torch.from_numpy(examples[0][None]), input=[1, -1]
        )
        settings = {"NUM_STREAMS": psutil.cpu_count()}
        return {
            f"stock model on OpenVINO, {name}": partial(
                classify, openvino.Core().compile_model(variant, "CPU", settings)
            )
            for name, variant in (("default precision", graph), ("int8", quantize(graph, examples)))
        }

    def startup(self) -> None:
        essay = self.folder / "essay.txt"
        essay.write_text(max(self.texts, key=len), encoding="utf-8")
        ours = min(self.detect_command(essay)[0] for _ in range(2))
        stock = min(run_command("-c", STOCK_SCRIPT, essay)[0] for _ in range(2))
        print(f"one essay: {ours:.1f} s, against {stock:.1f} s for a stock pipeline script")

    def agreement(self) -> None:
        """On whole texts. Labels are used if the data has them as 0 and 1."""
        exact = Detector.from_pretrained(self.detector.folder, engine="torch", device="cpu")
        runs = [d.detect(row.text for row in self.rows) for d in (self.detector, exact)]
        same = np.mean([ours.verdict == theirs.verdict for ours, theirs in zip(*runs, strict=True)])
        print(f"verdicts equal to float32's: {same:.2%} of {len(self.rows)}")
        labels = np.array([str(field(row.fields, "label")) == "1" for row in self.rows], int)
        for name, found in zip(("fast", "float32"), runs, strict=True):
            flags, scores = np.array([(d.flagged, d.score) for d in found]).T
            measured = figures(labels, flags, scores)
            print(name, {k: round(measured.get(k, np.nan), 4) for k in ("auroc", "human_flagged")})

    def scale(self) -> None:
        short = [text[:100] for text in self.texts]
        for count in (1_000, 10_000):
            spent, peak = self.detect_command(self.write_rows(list(islice(cycle(short), count))))
            print(f"{count:,} short rows: {spent:.1f} s, {peak:.2f} GB")
        words = " ".join(self.texts).split()
        for count in (100_000, 1_000_000):
            book = self.folder / "book.txt"
            book.write_text(" ".join(islice(cycle(words), count)), encoding="utf-8")
            spent, peak = self.detect_command(book)
            print(f"one text of {count:,} words: {spent:.1f} s, {peak:.2f} GB")


def int8_operations_a_second(rows: int = 2048, inner: int = 768, columns: int = 3072) -> float:
    left, right = (torch.ones(n, inner, dtype=torch.int8) for n in (rows, columns))
    return (
        2
        * rows
        * inner
        * columns
        / min(seconds(lambda: torch._int_mm(left, right.T)) for _ in range(50))
    )


def main() -> None:
    parts = ("throughput", "startup", "agreement", "scale")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--texts", type=int, default=100)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, quiet_transformers():
        benchmark = Benchmark(args.data, args.model, args.texts, Path(folder))
        for part in args.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()

"""Measure false flags on human writing that is not ordinary prose, or is in unseen languages.

    python examples/false_positives.py NLTK_DATA [--model M]

NLTK_DATA holds NLTK's `gutenberg`, `udhr2` and `inaugural` corpora. The source code and licences
come from /usr/include and /usr/share/common-licenses, so this needs a Debian-like system. None of
these texts is in the detector's training or calibration data.
"""

import argparse
import random
from pathlib import Path

from sklearn import datasets

from layervote import Detector

COUNT = 150


def excerpts(files: list[Path], size: int, rng: random.Random) -> list[str]:
    texts = [path.read_text("utf-8", errors="replace") for path in sorted(files)]
    pieces = [t[i : i + size] for t in texts for i in range(0, len(t) - size, size)]
    return rng.sample(pieces, min(COUNT, len(pieces)))


def tables(rng: random.Random) -> list[str]:
    found = []
    for table in (datasets.load_wine(), datasets.load_breast_cancer(), datasets.load_iris()):
        for _ in range(COUNT // 3):
            separator, start = rng.choice([", ", " | ", "\t"]), rng.randrange(100)
            rows = [table.feature_names, *table.data[start : start + rng.randint(3, 8)]]
            found.append("\n".join(separator.join(map(str, row)) for row in rows))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    corpora, rng = args.nltk_data / "corpora", random.Random(0)
    books = [p for a in ("melville", "carroll", "milton") for p in corpora.glob(f"gutenberg/{a}*")]
    speeches = list(corpora.glob("inaugural/1*.txt"))
    declarations = [path.read_text("utf-8") for path in sorted(corpora.glob("udhr2/*.txt"))]
    kinds = {
        "repetition": [f"{t[: rng.randint(20, 300)]} " * 8 for t in excerpts(speeches, 300, rng)],
        "tables of numbers": tables(rng),
        "source code (C)": excerpts(list(Path("/usr/include").glob("*.h")), 800, rng),
        "boilerplate (licences)": excerpts(
            list(Path("/usr/share/common-licenses").glob("*")), 1200, rng
        ),
        "one declaration in 388 languages": [text[-2500:-1700] for text in declarations],
        "old literature": excerpts(books, 1200, rng),
        "whole books": [path.read_text("latin-1") for path in sorted(books)],
    }
    detector = Detector.from_pretrained(args.model)
    for kind, texts in kinds.items():
        found = detector.detect(texts)
        short = sum(d.verdict == "too_short" for d in found)
        print(f"{kind}: {sum(d.flagged for d in found)} of {len(found)} flagged, {short} too short")


if __name__ == "__main__":
    main()

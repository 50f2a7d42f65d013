"""Measure a `train detector` run, and copy its difference into the package as the bundled detector.

    python examples/package_detector.py RUN CORPUS

CORPUS is the folder with the corpus's train and test files and its SOURCES.md.
"""

import argparse
import json
import shutil
from pathlib import Path

from layervote import Detector
from layervote.model_card.folder import read_record, write_card
from layervote.training import evaluate
from layervote.training.data import read_rows

PROJECT = Path(__file__).parents[1]
BREAKDOWNS = {
    "test": ("lang", "source", "set", "length"),
    "test_edited": ("edit",),
    "test_short": (),
    "test_mixed": (),
}
# What gather_human_texts.py and translate_texts.py add to the corpus.
EXTRA_SOURCES = [
    ("gutenberg", "Project Gutenberg books, as selected for NLTK", "public domain"),
    ("machado", "Machado de Assis's novels, as packaged for NLTK", "public domain"),
    ("gnome_help", "GNOME Help 43, by GNOME's writers and translators", "CC BY-SA 3.0"),
    ("debian_handbook", "Hertzog and Mas, and their translators", "CC BY-SA 3.0 or GPL-2.0+"),
    ("gnucash_guide", "GnuCash 4.13's guide, by its writers and translators", "GFDL 1.1+"),
    ("wordpress", "WordPress 6.1's help messages, by its translators", "GPL-2.0+"),
    ("klavaro", "Klavaro 3.11's advice on typing, by its translators", "GPL-3.0+"),
    ("wesnoth", "The Battle for Wesnoth 1.16's stories, by its translators", "GPL-2.0+"),
    ("translated", "English texts of the sets above, translated by T5-small", "as their sets"),
    ("python_stdlib", "CPython's standard library", "PSF License"),
]


def credits(corpus: Path) -> dict[str, list[dict[str, str]]]:
    """The makers and licences of the sets that trained the model, and of the corpus's others."""
    used = {row.fields["set"] for row in read_rows(corpus / "train.jsonl.gz")}
    lines = (corpus / "SOURCES.md").read_text("utf-8").splitlines()
    _, *table = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    sets = [(cells[0], cells[3], cells[4]) for cells in table]
    if uncredited := used - {name for name, _, _ in sets}:
        raise SystemExit(f"SOURCES.md does not credit {', '.join(sorted(uncredited))}.")
    kinds = {
        "sources": [s for s in sets if s[0] in used] + EXTRA_SOURCES,
        "other_sources": [s for s in sets if s[0] not in used],
    }
    return {
        kind: [dict(zip(("set", "makers", "licence"), s, strict=True)) for s in sources]
        for kind, sources in kinds.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    detector = Detector.from_pretrained(args.run)
    record = read_record(args.run) | credits(args.corpus) | {"license": "apache-2.0"}
    record["evaluations"] = [
        evaluate(args.corpus / f"{name}.jsonl.gz", detector, by) for name, by in BREAKDOWNS.items()
    ]
    write_card(args.run, record)
    weights = shutil.copytree(
        args.run / "adapter", PROJECT / "modeling/weights", dirs_exist_ok=True
    )
    (weights / "run.json").write_text(json.dumps(record), encoding="utf-8")
    (PROJECT / "docs/card").mkdir(exist_ok=True)
    for name in ("README.md", "layer_norms.svg"):
        shutil.copy(args.run / name, PROJECT / "docs/card")


if __name__ == "__main__":
    main()

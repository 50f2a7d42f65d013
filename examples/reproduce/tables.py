"""A study's results as a Markdown table, beside the published figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from studies import Results, Variant

# The figures shown, with their headings and scales.
COLUMNS = {
    "accuracy": ("accuracy, %", 100),
    "macro_f1": ("macro F1, %", 100),
    "auroc": ("AUROC, human against the rest, %", 100),
    "mean_absolute_error": ("mean error, words", 1),
}


def render(study: Sequence[Variant], results: Results) -> str:
    first = results[study[0].name]
    shown = [name for name in COLUMNS if name in first[0]["figures"]]
    rows = [["model", *(COLUMNS[name][0] for name in shown), "published, on the official files"]]
    rows.append(["---"] * len(rows[0]))
    for variant in study:
        cells = [_cell(results[variant.name], name) for name in shown]
        rows.append([variant.name, *cells, variant.published])
    note = f"{first[0]['human'] + first[0]['machine']:,} test texts, with 95% intervals over texts."
    if len(first) > 1:
        note += f" Figures and intervals are means of {len(first)} seeds, and ± is their deviation."
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{note}\n"


def _cell(seeds: Sequence[dict[str, Any]], name: str) -> str:
    values = np.array([[s["figures"][name], *s["intervals"][name]] for s in seeds])
    values *= COLUMNS[name][1]
    mean, low, high = values.mean(0)
    spread = f" ± {values[:, 0].std(ddof=1):.1f}" if len(seeds) > 1 else ""
    return f"{mean:.1f}{spread} ({low:.1f} to {high:.1f})"

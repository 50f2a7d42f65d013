"""The models that each subtask compares."""

from dataclasses import dataclass
from typing import Any

# For each variant, what `evaluate` gives as `overall`, once a seed.
Results = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Variant:
    """`published` is the accuracy or error on the official files, from the papers."""

    name: str
    command: str
    published: str = "–"


FIRST_PAPER = "fusion --no-read-whole-text"
STUDIES = {
    "a": (
        Variant("fusion", FIRST_PAPER, "dev 87.6 (base 87.3); test 95.8"),
        Variant("without token labelling", f"{FIRST_PAPER} --no-token-labelling", "dev 81.2"),
        Variant("without layer fusion", f"{FIRST_PAPER} --no-layer-fusion", "dev 78.1"),
        Variant("baseline", "baseline", "dev 75.0; test 80.89"),
    ),
    "b": (
        Variant("stylometric", "stylometric", "test 75.35"),
        Variant("without features", "stylometric --no-use-features"),
        # Its paper has no recipe for this subtask. These rates were tried on held-out texts.
        Variant("fusion", f"{FIRST_PAPER} --learning_rate 1e-4 --head-learning-rate 1e-3"),
        Variant("baseline", "baseline", "test 74.61"),
        # Tells what `fusion` owes to its design from what it owes to its learning rate.
        Variant("baseline at 1e-4", "baseline --learning_rate 1e-4"),
    ),
    "c": (Variant("fusion", "fusion", "test 21.54 (the baseline), 15.68 (the best)"),),
}

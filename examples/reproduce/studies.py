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
# The first paper has no recipe for subtask B. These settings were chosen on held-out texts.
RATES = "--learning_rate 1e-4 --head-learning-rate 1e-3"
TUNING = "--dropout 0 --warmup_steps 0.06"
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
        Variant("fusion", f"{FIRST_PAPER} {RATES}"),
        Variant("baseline", "baseline", "test 74.61"),
        Variant("tuned fusion", f"fusion {RATES} {TUNING}"),
        # Tells what `fusion` owes to its design from what it owes to its settings.
        Variant("tuned baseline", f"baseline {RATES} {TUNING}"),
    ),
    "c": (Variant("fusion", "fusion", "test 21.54 (the baseline), 15.68 (the best)"),),
}

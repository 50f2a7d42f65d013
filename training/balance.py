"""How often the `detector` recipe draws each text, so that only authorship predicts the label."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from layervote.training.difficulty import error_chances

Record = dict[str, Any]

# A set with both classes in one language teaches authorship; any other also teaches its genre.
MATCHED_SET_WEIGHT = 3.0
# These write so much like people that chasing them costs false accusations.
EARLY_GENERATOR = re.compile(r"bloomz|flan|neo|opt-|gpt-j|gpt-?2", re.IGNORECASE)
EARLY_GENERATOR_WEIGHT = 0.4
REWRITE_WEIGHT = 0.5
# A rewrite that keeps more than this share of the original's word triples is still human work.
MOST_COPIED = 0.25
# Keeps a language with one class in the mix.
PSEUDO_WEIGHT = 5.0
# By label, the range within which a text counts as much as a bag of words is wrong about it. The
# hardest machine texts are all but human, and chasing those costs false accusations.
DIFFICULTY_RANGES = ((0.1, 0.8), (0.15, 0.45))


class TextSampler:
    """Draws texts by weight, or the text of a given class that is most like another."""

    def __init__(self, records: Sequence[Record]) -> None:
        members: dict[Hashable, list[tuple[Record, float]]] = defaultdict(list)
        for record, weight in zip(records, text_weights(records), strict=True):
            if weight > 0:
                for kin in _kinships(record):
                    members[kin, record["label"]].append((record, weight))
        self._pools = {
            key: ([record for record, _ in pool], list(accumulate(weight for _, weight in pool)))
            for key, pool in members.items()
        }

    def draw(self, rng: random.Random, label: int, like: Record | None = None) -> Record:
        """A text of `like`'s group if there is one, else of its domain, else of its language."""
        kinships = _kinships(like) if like else [()]
        if like and like["label"] == label and like["group"]:
            kinships = kinships[1:]  # Its own group would mostly give the same text again.
        texts, weights = next(self._pools[k, label] for k in kinships if (k, label) in self._pools)
        return rng.choices(texts, cum_weights=weights)[0]


def text_weights(records: Sequence[Record]) -> list[float]:
    """Both classes are equally likely in each language, and hard texts likelier than easy ones."""
    weights = _merits(records)
    chances = error_chances(
        [r["text"] for r in records],
        [r["label"] for r in records],
        [r["group"] or r["text"] for r in records],
        _balanced(records, weights),
    )
    difficulties = np.clip(chances, *np.array(DIFFICULTY_RANGES)[[r["label"] for r in records]].T)
    return _balanced(records, (weights * difficulties / difficulties.mean()).tolist())


def _merits(records: Sequence[Record]) -> list[float]:
    sizes = Counter((r["set"], r["lang"], r["label"]) for r in records)
    originals = {
        (r["group"], r["lang"]): r["text"] for r in records if r["label"] == 0 and r["group"]
    }
    weights = []
    for record in records:
        own, other = (
            sizes[record["set"], record["lang"], label]
            for label in (record["label"], 1 - record["label"])
        )
        weight = own**-0.5 * (MATCHED_SET_WEIGHT if 10 * other >= own else 1.0)
        if EARLY_GENERATOR.search(record["model"]):
            weight *= EARLY_GENERATOR_WEIGHT
        if record["edit"].endswith("_of_human"):
            original = originals.get((record["group"], record["lang"]), "")
            copied = copied_share(record["text"], original)
            weight *= REWRITE_WEIGHT if copied <= MOST_COPIED else 0.0
        weights.append(weight)
    return weights


def _balanced(records: Sequence[Record], weights: Sequence[float]) -> list[float]:
    totals: dict[tuple[str, int], float] = defaultdict(float)
    for record, weight in zip(records, weights, strict=True):
        totals[record["lang"], record["label"]] += weight

    def balanced(record: Record, weight: float) -> float:
        human, machine = (totals[record["lang"], label] + PSEUDO_WEIGHT for label in (0, 1))
        language = (human * machine) ** 0.5
        return weight and weight / totals[record["lang"], record["label"]] * language

    return [balanced(record, weight) for record, weight in zip(records, weights, strict=True)]


def copied_share(text: str, original: str) -> float:
    ours, theirs = (
        set(zip(words, words[1:], words[2:], strict=False))
        for words in (text.lower().split(), original.lower().split())
    )
    return len(ours & theirs) / max(len(ours), 1)


def _kinships(record: Record) -> list[tuple[str, ...]]:
    """Ever wider circles of texts like this one."""
    lang, domain = record["lang"], record["source"] or record["domain"]
    wider = [("set", lang, domain, record["set"]), ("lang", lang), ()]
    return [("group", lang, record["group"]), *wider] if record["group"] else wider

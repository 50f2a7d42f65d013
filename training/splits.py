"""Set aside texts for choosing the checkpoint, as unlike the training texts as the data allows."""

import numpy as np
from datasets import Dataset

from layervote.modeling.errors import UsageError
from layervote.training.examples import has_spans

DEV_SHARE = 0.1
LARGEST_DEV_SHARE = 0.6
ATTEMPTS = 100


def hold_out(data: Dataset, seed: int) -> tuple[Dataset, Dataset, str]:
    """The training and dev parts, and in words what was held out."""
    # Texts with passages hold both classes, whichever has the most of each.
    labels = np.array(data["label"][:]) * (not has_spans(data))
    least_classes = min(2, len(set(labels)))
    # A text without a group stays with its exact copies.
    groups = _codes([g or t for g, t in zip(data["group"][:], data["text"][:], strict=True)])
    domains = [s or d for s, d in zip(data["source"][:], data["domain"][:], strict=True)]
    rng = np.random.default_rng(seed)
    for units, by_domain in ((_codes(domains), True), (groups, False)):
        attempts = [_draw_units(units, rng) for _ in range(ATTEMPTS)]
        for dev in sorted(attempts, key=lambda held: _unfitness(labels, held)):
            train = ~np.isin(groups, groups[dev])
            if set(labels[train]) == set(labels) and len(set(labels[dev])) >= least_classes:
                if dev.mean() > LARGEST_DEV_SHARE:
                    continue
                names = ", ".join(sorted({domains[i] or "unnamed" for i in np.flatnonzero(dev)}))
                what = f"whole domains ({names})" if by_domain else "whole groups"
                parts = (data.select(np.flatnonzero(p), keep_in_memory=True) for p in (train, dev))
                return next(parts), next(parts), what
    raise UsageError("Too few texts of each class to hold any out. Give more, or give --dev.")


def sample(data: Dataset, size: int, seed: int) -> Dataset:
    """At most `size` rows, with every class in its proportion and none left out."""
    labels = np.array(data["label"][:])
    rng = np.random.default_rng(seed)
    rows = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    kept = np.concatenate([r[: max(1, len(r) * size // len(labels))] for r in rows])
    return data.select(np.sort(kept), keep_in_memory=True)


def _codes(names: list[str]) -> np.ndarray:
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names])


def _draw_units(units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which rows lie in a random choice of whole units that makes up the dev share."""
    order = rng.permutation(units.max() + 1)
    filled = np.cumsum(np.bincount(units)[order])
    wanted = rng.uniform(1, 2) * DEV_SHARE * len(units)
    return np.isin(units, order[: np.searchsorted(filled, wanted) + 1])


def _unfitness(labels: np.ndarray, held: np.ndarray) -> float:
    """How far the held-out share of each class is from the dev share."""
    shares = np.bincount(labels, weights=held) / np.maximum(np.bincount(labels), 1)
    return float(np.abs(shares - DEV_SHARE).sum())

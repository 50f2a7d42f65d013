"""Measure a fast engine against float32 before it is trusted."""

from importlib import resources
from pathlib import Path

import numpy as np

from layervote.modeling.folders import read_settings
from layervote.modeling.tokenization import load_tokenizer
from layervote.modeling.windows import cut_windows

# The most that a window's mean score may move, in logits, for an engine to be used at all.
LARGEST_SHIFT = 0.5
# The probe is small, so real texts get more room than it showed.
SAFETY_FACTOR = 1.5


def probe_windows(folder: Path) -> list[np.ndarray]:
    """One window for each paragraph of probe.txt, which is model-written, in many languages."""
    tokenizer, settings = load_tokenizer(folder), read_settings(folder)
    paragraphs = resources.files(__package__).joinpath("probe.txt").read_text("utf-8").splitlines()
    encodings = tokenizer.encode_batch(paragraphs, add_special_tokens=False)
    return [cut_windows(np.array(encoding.ids), settings)[0] for encoding in encodings]


def measure_tolerance(scores: list[np.ndarray], reference: list[np.ndarray]) -> float | None:
    """How far to distrust an engine that gave `scores`, or None if it is not to be used."""
    shifts = [np.abs((ours - exact).mean(0)) for ours, exact in zip(scores, reference, strict=True)]
    worst = float(np.max(shifts))
    return SAFETY_FACTOR * worst if worst <= LARGEST_SHIFT else None  # NaN fails too.

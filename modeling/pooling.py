"""Turn a text's token scores into its label probabilities: by vote, or by calibration."""

import base64
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

# Keeps log probabilities finite when a vote is unanimous.
LEAST_PROBABILITY = 1e-6
# A run of this many tokens that the text has already used is a repeat, and no new evidence.
REPEAT_LENGTH = 6


@dataclass(frozen=True)
class Calibration:
    """Thresholds on `statistic` that human texts of each length pass at no more than each rate."""

    fpr: float
    rates: list[float]
    lengths: list[int]
    thresholds: list[list[float]]
    human_texts: int
    word_tokens: str
    shortest_passage: int = 48
    passage_penalty: float = 12.0

    def evidence(self, ids: np.ndarray) -> np.ndarray:
        """Which tokens count: those with letters in them that repeat nothing earlier."""
        return unpack_flags(self.word_tokens)[ids] & ~repeats(ids)

    def statistic(self, scores: np.ndarray) -> float:
        """The best of the text's mean score and its passages' mean scores.

        A passage pays a penalty for being short, and for being one among many.
        """
        count = len(scores)
        sums = np.concatenate(([0.0], np.cumsum(scores, dtype=np.float64)))
        best = sums[-1] / count
        width = self.shortest_passage
        while width < count:
            mean = (sums[width:] - sums[:-width]).max() / width
            best = max(best, mean - self.passage_penalty * np.sqrt(np.log(count / width) / width))
            width += width // 2
        return float(best)

    def threshold(self, length: int) -> float:
        """The threshold of the highest tabulated rate that is within `fpr`."""
        row = self.thresholds[np.searchsorted(self.rates, self.fpr, side="right") - 1]
        return float(np.interp(np.log(length), np.log(self.lengths), row))

    def margin(self, ids: np.ndarray, scores: np.ndarray) -> float:
        """How far past its threshold a text is. A short text is never past it, and never sure."""
        scores = scores[self.evidence(ids)]
        if not len(scores):
            return 0.0
        margin = self.statistic(scores) - self.threshold(len(scores))
        if len(scores) < self.lengths[0]:
            return min(margin, 0.0) * len(scores) / self.lengths[0]
        return margin


def label_probabilities(ids: np.ndarray, scores: np.ndarray, config: Any) -> np.ndarray:
    """One probability a label, from scores of shape (tokens, 1) or (tokens, labels)."""
    labels = max(2, scores.shape[1])
    if not len(scores):
        return np.full(labels, 1 / labels)
    if config.calibration:
        margin = Calibration(**config.calibration).margin(ids, scores[:, 0])
        shares = softmax(np.array([0.0, margin]))
    elif config.token_labelling:
        shares = np.bincount(label_scores(scores).argmax(1), minlength=labels) / len(scores)
    else:
        shares = softmax(label_scores(scores).mean(0))
    shares = np.maximum(shares, LEAST_PROBABILITY)
    return shares / shares.sum()


def label_scores(scores: np.ndarray) -> np.ndarray:
    """A lone score is the second label's, against zero for the first."""
    return np.pad(scores, ((0, 0), (1, 0))) if scores.shape[1] == 1 else scores


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores.astype(np.float64) - scores.max())
    return weights / weights.sum()


def repeats(ids: np.ndarray) -> np.ndarray:
    """Which tokens lie in a run that occurred earlier in the text."""
    if len(ids) <= REPEAT_LENGTH:
        return np.zeros(len(ids), dtype=bool)
    runs = np.lib.stride_tricks.sliding_window_view(ids.astype(np.uint64), REPEAT_LENGTH)
    hashes = runs @ (np.uint64(0x9E3779B97F4A7C15) ** np.arange(REPEAT_LENGTH, dtype=np.uint64))
    seen_before = np.ones(len(hashes), dtype=np.int8)
    seen_before[np.unique(hashes, return_index=True)[1]] = 0
    return np.convolve(seen_before, np.ones(REPEAT_LENGTH, dtype=np.int8)) > 0


def pack_flags(flags: np.ndarray) -> str:
    """One bit a vocabulary entry, small enough for config.json."""
    return base64.b64encode(zlib.compress(np.packbits(flags).tobytes(), 9)).decode()


@lru_cache(maxsize=4)
def unpack_flags(packed: str) -> np.ndarray:
    bits = np.frombuffer(zlib.decompress(base64.b64decode(packed)), dtype=np.uint8)
    return np.unpackbits(bits).astype(bool)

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

# Human scores run far higher in some languages than in others, so each family has its thresholds.
FAMILIES = ("english", "other_latin", "other_scripts")
ENGLISH, OTHER_LATIN, OTHER_SCRIPTS = range(3)
NO_LETTERS, ENGLISH_FUNCTION_WORD, LATIN_WORD, OTHER_WORD = range(4)
# A word is English if this share of the words around it are English function words.
NEIGHBOURS = 96
LEAST_FUNCTION_WORDS = 0.07
# Margins are scaled to put a typical human text this far below its threshold in every family.
HUMAN_MARGIN = 4.0


@dataclass(frozen=True)
class Calibration:
    """Thresholds on `statistic` that human texts pass at no more than each rate.

    Attributes:
        thresholds: By family, rate and length in word tokens.
        passage_levels: By family, the score above which a sentence leans to the machine.
        spreads: By family, how far an essay's threshold lies above a typical human score.
        token_kinds: For each vocabulary entry, NO_LETTERS or its kind of word, packed.
    """

    fpr: float
    rates: list[float]
    lengths: list[int]
    thresholds: dict[str, list[list[float]]]
    passage_levels: list[float]
    spreads: list[float]
    human_texts: int
    token_kinds: str
    shortest_passage: int = 48
    passage_penalty: float = 15.0

    def evidence(self, ids: np.ndarray) -> np.ndarray:
        """Which tokens count: those with letters in them that repeat nothing earlier."""
        return (unpack_kinds(self.token_kinds)[ids] != NO_LETTERS) & ~repeats(ids)

    def families(self, words: np.ndarray) -> np.ndarray:
        """Each word token's family, by its neighbours, since a text may change language."""
        kinds = unpack_kinds(self.token_kinds)[words]
        is_english = local_share(kinds == ENGLISH_FUNCTION_WORD) >= LEAST_FUNCTION_WORDS
        is_latin = local_share(kinds != OTHER_WORD) > 0.5
        return np.where(is_latin, np.where(is_english, ENGLISH, OTHER_LATIN), OTHER_SCRIPTS)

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

    def thresholds_at(self, length: int) -> np.ndarray:
        """Each family's threshold, for the highest tabulated rate that is within `fpr`."""
        rate = max(0, int(np.searchsorted(self.rates, self.fpr, side="right")) - 1)
        rows = [self.thresholds[family][rate] for family in FAMILIES]
        return np.array([np.interp(np.log(length), np.log(self.lengths), row) for row in rows])

    def margin(self, ids: np.ndarray, scores: np.ndarray) -> float:
        """How far past its threshold a text is. A short text is never past it, and never sure."""
        counted = self.evidence(ids)
        if not (length := int(counted.sum())):
            return 0.0
        families = self.families(ids[counted])
        margin = self.statistic(scores[counted] - self.thresholds_at(length)[families])
        margin *= HUMAN_MARGIN / float(np.take(self.spreads, families).mean())
        return margin if length >= self.lengths[0] else min(margin, 0.0) * length / self.lengths[0]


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


def local_share(flags: np.ndarray) -> np.ndarray:
    """For each place, the share of its NEIGHBOURS nearest places that are set."""
    width = min(NEIGHBOURS, len(flags))
    sums = np.concatenate(([0], np.cumsum(flags)))
    starts = np.clip(np.arange(len(flags)) - width // 2, 0, len(flags) - width)
    return (sums[starts + width] - sums[starts]) / max(width, 1)


def pack_kinds(kinds: list[int]) -> str:
    """Small enough for config.json, which is all that `forward` can see."""
    return base64.b64encode(zlib.compress(bytes(kinds), 9)).decode()


@lru_cache(maxsize=4)
def unpack_kinds(packed: str) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(packed)), dtype=np.uint8)

"""The statistics of calibration: from human texts' token scores to thresholds."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import binom

from layervote.modeling.errors import UsageError
from layervote.modeling.pooling import ENGLISH, Calibration

CONFIDENCE = 0.95
# No source of at least this many texts may be flagged at more than this multiple of the rate.
LEAST_SOURCE_TEXTS = 100
WORST_SOURCE_MULTIPLE = 3


class TooFewTexts(UsageError):
    pass


def texts_needed(rate: float) -> int:
    """The fewest texts that, with none flagged, bound the rate."""
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - rate))


def require_texts(count: int, rate: float) -> None:
    if count < texts_needed(rate):
        raise TooFewTexts(
            f"A false-positive rate of {rate:g} needs {texts_needed(rate)} different human texts "
            f"that are long enough to judge, and there are {count}."
        )


def threshold(statistics: np.ndarray, sources: np.ndarray, rate: float) -> float:
    """The lowest at which the rate's upper confidence bound holds and no source fares badly."""
    chances = binom.cdf(np.arange(len(statistics)), len(statistics), rate)
    bounds = [np.sort(statistics)[::-1][np.flatnonzero(chances <= 1 - CONFIDENCE)[-1]]]
    for source in np.unique(sources):
        if len(own := np.sort(statistics[sources == source])[::-1]) >= LEAST_SOURCE_TEXTS:
            bounds.append(own[int(WORST_SOURCE_MULTIPLE * rate * len(own))])
    return float(max(bounds))


def family_threshold(
    statistics: np.ndarray, sources: np.ndarray, members: np.ndarray, rate: float, floor: float
) -> float:
    """A family's own, if it has the texts. If not, nothing lower than anything that is known."""
    if members.sum() >= texts_needed(rate):
        return threshold(statistics[members], sources[members], rate)
    return max(threshold(statistics, sources, rate), floor, *statistics[members])


def no_looser_than_english(
    table: np.ndarray, rates: Sequence[float], english_texts: int
) -> np.ndarray:
    """Thresholds by family, rate and length, raised to English's wherever that was measured.

    The other families stand for many languages, of which the texts show only a few.
    """
    measured = np.array([[texts_needed(rate) <= english_texts] for rate in rates])
    return np.where(measured, np.maximum(table, table[ENGLISH]), table)


def random_crop(scores: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    start = rng.integers(max(1, len(scores) - length + 1))
    return scores[start : start + length]


def lengthened_statistics(
    calibration: Calibration,
    crops: Sequence[np.ndarray],
    pools: np.ndarray,
    length: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each crop's statistic once it is filled up to `length` with others of its pool."""
    statistics = np.empty(len(crops))
    for pool in np.unique(pools):
        members = np.flatnonzero(pools == pool).tolist()
        stream = np.concatenate([crops[index] for index in rng.permutation(members)])
        stream = np.resize(stream, len(stream) + length)  # It wraps around.
        for index in members:
            start = rng.integers(len(stream) - length)
            more = stream[start : start + max(0, length - len(crops[index]))]
            statistics[index] = calibration.statistic(np.concatenate([crops[index], more]))
    return statistics

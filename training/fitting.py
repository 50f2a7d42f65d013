"""Fit thresholds that few human texts pass, at every length."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rich.console import Console
from rich.progress import track

from layervote.modeling.pooling import ENGLISH, FAMILIES, Calibration
from layervote.modeling.spans import sentence_starts
from layervote.modeling.voting_detector import Reading, VotingDetector
from layervote.training.human_texts import HumanTexts
from layervote.training.thresholds import (
    family_threshold,
    lengthened_statistics,
    no_looser_than_english,
    random_crop,
    require_texts,
    texts_needed,
)
from layervote.training.token_kinds import token_kinds

RATES = (0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.05, 0.075, 0.1, 0.2)
# In word tokens. A text under the first is too short to judge.
LENGTHS = (24, 64, 128, 256, 512, 1024, 2048, 4096, 16384, 65536)
# Crops up to this length are read afresh, because they lose the context that they had.
LONGEST_REREAD = 64
ESSAY_LENGTH = 256
# Where passages begin, on the way from a typical human text's score to the threshold.
PASSAGE_LEVEL = 0.6
GROUP_SIZE = 64
# How many texts measure the fast engine's bias, since float32 decides the close calls.
BIAS_TEXTS = 40


def fit_calibration(detector: VotingDetector, humans: HumanTexts, fpr: float) -> Calibration:
    blank = Calibration(fpr, [], list(LENGTHS), {}, [], [], 0, token_kinds(detector.tokenizer))
    readings = _read(detector, list(humans), "Reading")
    usable = [r for r in readings if blank.evidence(r.tokens.ids).sum() >= LENGTHS[0]]
    require_texts(len(usable), fpr)
    rng = np.random.default_rng(0)
    sources = np.array([humans[reading.text] for reading in usable])
    families, whole = _main_families(blank, usable)
    rates = sorted({fpr, *(rate for rate in RATES if texts_needed(rate) <= len(usable))})

    table = np.full((len(FAMILIES), len(rates), len(LENGTHS)), -np.inf)
    for column, length in enumerate(LENGTHS):
        if length <= LONGEST_REREAD:
            texts = [_crop_text(blank, reading, length, rng) for reading in usable]
            crop_families, crops = _main_families(blank, _read(detector, texts, "Short crops"))
        else:
            crop_families, crops = families, [random_crop(s, length, rng) for s in whole]
        # Texts that fall short of the length count as they are, and again with others appended:
        # one author's long text has as high a mean, and as many chances for an odd passage.
        samples = [np.array([blank.statistic(crop) for crop in crops])]
        if length > LONGEST_REREAD:
            pools = np.unique(sources, return_inverse=True)[1] * len(FAMILIES) + families
            samples.append(lengthened_statistics(blank, crops, pools, length, rng))
        for row, rate in enumerate(rates):
            for family, floor in enumerate(_inherited(detector.calibration, rate, length)):
                members = crop_families == family
                table[family, row, column] = max(
                    family_threshold(sample, sources, members, rate, floor) for sample in samples
                )
    table = no_looser_than_english(table, rates, int(np.sum(families == ENGLISH)))
    table = np.ceil((table + _engine_shortfall(detector, usable)) * 1e3) / 1e3

    means = np.array([scores.mean() for scores in whole])
    typical = [
        np.median(means[families == f] if f in families else means) for f in range(len(FAMILIES))
    ]
    spreads = np.maximum(table[:, rates.index(fpr), LENGTHS.index(ESSAY_LENGTH)] - typical, 1e-3)
    return replace(
        blank,
        rates=rates,
        thresholds=dict(zip(FAMILIES, table.tolist(), strict=True)),
        passage_levels=(typical + PASSAGE_LEVEL * spreads).round(3).tolist(),
        spreads=spreads.round(3).tolist(),
        human_texts=len(usable),
    )


def _inherited(previous: Calibration | None, rate: float, length: int) -> np.ndarray:
    """English essays must not lower the thresholds of languages that they say nothing about."""
    if previous is None:
        return np.full(len(FAMILIES), -np.inf)
    return replace(previous, fpr=rate).thresholds_at(length)


def _main_families(
    calibration: Calibration, readings: Sequence[Reading]
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each text's commonest family, and the scores of its word tokens in that family."""
    mains, scores = [], []
    for reading in readings:
        counted = calibration.evidence(reading.tokens.ids)
        families = calibration.families(reading.tokens.ids[counted])
        mains.append(np.bincount(families, minlength=1).argmax())
        own = reading.scores[counted, 0][families == mains[-1]]
        scores.append(own if len(own) else np.zeros(1))
    return np.array(mains), scores


def _engine_shortfall(detector: VotingDetector, readings: Sequence[Reading]) -> float:
    """How much higher float32 scores the most machine-like of these texts, if at all."""
    highest = sorted(readings, key=lambda reading: reading.scores.mean())[-BIAS_TEXTS:]
    pairs = zip(detector.read_exactly(highest), highest, strict=True)
    return max(0.0, float(np.mean([(exact.scores - fast.scores).mean() for exact, fast in pairs])))


def _read(detector: VotingDetector, texts: Sequence[str], description: str) -> list[Reading]:
    starts = track(range(0, len(texts), GROUP_SIZE), description, console=Console(stderr=True))
    return [r for start in starts for r in detector.read_roughly(texts[start : start + GROUP_SIZE])]


def _crop_text(
    calibration: Calibration, reading: Reading, length: int, rng: np.random.Generator
) -> str:
    """About `length` word tokens of a text, from the start of a sentence."""
    ends = reading.tokens.ends[calibration.evidence(reading.tokens.ids)]
    start = int(rng.choice(sentence_starts(reading.text[: ends[max(0, len(ends) - length)]])))
    return reading.text[start : ends[ends > start][:length][-1]]

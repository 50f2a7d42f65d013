"""Detection with a voting model: tokens, windows, scores, pooling, spans."""

import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from layervote.modeling.detection import HUMAN, MACHINE, MIXED, TOO_SHORT, Detection
from layervote.modeling.detector import Detector, Explanation, grouped
from layervote.modeling.engines import Engine, load_engine
from layervote.modeling.errors import UsageError
from layervote.modeling.pooling import Calibration, label_probabilities, label_scores
from layervote.modeling.spans import SentenceScores, change_point
from layervote.modeling.tokenization import Tokens, load_tokenizer, tokenize
from layervote.modeling.windows import cut_windows

# A flagged text is `mixed` when less of its ink than this lies in machine passages.
WHOLLY_MACHINE = 0.85


@dataclass(frozen=True)
class Reading:
    """The tokens of a text that the model read, and their scores, (tokens, outputs)."""

    text: str
    tokens: Tokens
    scores: np.ndarray

    @property
    def machine_scores(self) -> np.ndarray:
        """For each token, the likeliest machine label's lead over human."""
        scores = label_scores(self.scores)
        return scores[:, 1:].max(1) - scores[:, 0]


class VotingDetector(Detector):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        stored = self.settings.calibration
        self.calibration = Calibration(**stored) if stored else None
        self.tokenizer = load_tokenizer(self.folder)
        self._engines: dict[int, Engine] = {}
        self._loading = threading.Lock()

    @property
    def engine(self) -> Engine:
        """Loaded on first use, and again after a fork, which leaves its threads behind."""
        with self._loading:
            if os.getpid() not in self._engines:
                self._engines[os.getpid()] = load_engine(self.folder, **self._options)
            return self._engines[os.getpid()]

    def explain(self, texts: Iterable[str]) -> list[Explanation]:
        return [
            (self.judge(reading), self._sentence_scores(reading).sentences())
            for group in grouped(texts)
            for reading in self.read(group)
        ]

    def read_roughly(self, texts: Iterable[str]) -> list[Reading]:
        """Token scores from the fast engine alone."""
        return self._score(self.engine, ((text, tokenize(self.tokenizer, text)) for text in texts))

    def read_exactly(self, readings: Iterable[Reading]) -> list[Reading]:
        """The same tokens, scored in float32."""
        return self._score(self.engine.exact(), ((r.text, r.tokens) for r in readings))

    def read(self, texts: list[str]) -> list[Reading]:
        """Token scores. Where a fast engine's error could change a verdict, they are float32."""
        readings = self.read_roughly(texts)
        close = [index for index, reading in enumerate(readings) if self._is_close_call(reading)]
        again = self.read_exactly([readings[index] for index in close]) if close else []
        for index, reading in zip(close, again, strict=True):
            readings[index] = reading
        return readings

    def judge(self, reading: Reading) -> Detection:
        if not np.isfinite(reading.scores).all():
            raise UsageError("The model gives no finite scores. Its training may have diverged.")
        change = change_point(reading.text, reading.tokens.ends, reading.machine_scores)
        return replace(self._verdict(reading), change_point=change)

    def _verdict(self, reading: Reading) -> Detection:
        shares = label_probabilities(reading.tokens.ids, reading.scores, self.settings)
        score = float(1 - shares[0])
        if self._evidence(reading).sum() < (self.calibration.lengths[0] if self.calibration else 1):
            return Detection(TOO_SHORT, min(score, 0.5))
        if len(self.labels) > 2:
            return Detection(self.labels[shares.argmax()], score)
        if score <= 0.5:
            return Detection(HUMAN, score)
        spans = self._sentence_scores(reading).machine_spans()
        share = sum(end - start for start, end in spans) / len(reading.text)
        inked = sum(len("".join(reading.text[start:end].split())) for start, end in spans)
        is_mixed = self.calibration and inked < WHOLLY_MACHINE * len("".join(reading.text.split()))
        return Detection(MIXED if is_mixed else MACHINE, score, share, spans)

    def _detect(self, texts: list[str]) -> list[Detection]:
        return [self.judge(reading) for reading in self.read(texts)]

    def _score(self, engine: Engine, texts: Iterable[tuple[str, Tokens]]) -> list[Reading]:
        seen: list[tuple[str, Tokens, int]] = []

        def windows() -> Iterator[np.ndarray]:
            for text, tokens in texts:
                cut = cut_windows(tokens.ids, self.settings)
                seen.append((text, tokens, len(cut)))
                yield from cut

        window_scores = iter(engine.score_windows(windows()))
        nothing = np.empty((0, 1 if len(self.labels) == 2 else len(self.labels)), np.float32)
        readings = []
        for text, tokens, count in seen:
            scores = np.concatenate([nothing, *islice(window_scores, count)])
            read = slice(len(scores))
            readings.append(Reading(text, Tokens(tokens.ids[read], tokens.ends[read]), scores))
        return readings

    def _is_close_call(self, reading: Reading) -> bool:
        if not self.engine.tolerance:
            return False
        if not np.isfinite(reading.scores).all():  # Half precision has overflowed.
            return True
        nudges = self.engine.tolerance * np.eye(reading.scores.shape[1])
        winners = {
            label_probabilities(reading.tokens.ids, reading.scores + nudge, self.settings).argmax()
            for nudge in (*nudges, *-nudges)
        }
        return len(winners) > 1

    def _evidence(self, reading: Reading) -> np.ndarray:
        ids = reading.tokens.ids
        return self.calibration.evidence(ids) if self.calibration else np.ones(len(ids), dtype=bool)

    def _sentence_scores(self, reading: Reading) -> SentenceScores:
        counted = self._evidence(reading)
        ends, scores = reading.tokens.ends[counted], reading.machine_scores[counted]
        if self.calibration:
            families = self.calibration.families(reading.tokens.ids[counted])
            scores = scores - np.array(self.calibration.passage_levels)[families]
        return SentenceScores.gather(reading.text, ends, scores)

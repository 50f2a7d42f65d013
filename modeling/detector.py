"""The front door for detection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from layervote.modeling.cache import content_digest, digest
from layervote.modeling.detection import Detection, Sentence
from layervote.modeling.engines import ENGINES
from layervote.modeling.errors import UsageError
from layervote.modeling.folders import BUNDLED, VOTING_MODEL_TYPE, model_folder, read_settings

# Texts are scored in groups of about this size, which bounds memory for any number of them.
GROUP_CHARACTERS = 500_000
GROUP_TEXTS = 1024

Explanation = tuple[Detection, list[Sentence]]


class Detector(ABC):
    """Says who wrote each text. One detector may be shared between threads, and pickled.

    Attributes:
        name: What the model was loaded by, without any local path.
        folder: Where its files lie.
        labels: Its label names, in the order of their ids.
        fpr: The false-positive rate that it decides at, or None if it is not calibrated.
    """

    def __init__(
        self, folder: Path, fpr: float | None, device: str | None, threads: int | None, engine: str
    ) -> None:
        self.folder = folder.resolve()
        self.name = self.folder.name
        self.settings = read_settings(folder)
        self.labels: list[str] = self.settings.labels
        self.fpr = _supported_rate(fpr, self.settings.calibration)
        if self.fpr is not None:
            self.settings.calibration["fpr"] = self.fpr
        self._options: dict[str, Any] = {"device": device, "threads": threads, "engine": engine}

    @staticmethod
    def from_pretrained(
        model: str | Path | None = None,
        *,
        fpr: float | None = None,
        device: str | None = None,
        threads: int | None = None,
        engine: str = "auto",
    ) -> "Detector":
        """
        Args:
            model: A folder or a Hub id. By default, the bundled detector.
            fpr: The share of human texts that may be flagged. By default, the model's own (1%).
            device: `cpu`, `cuda`, `cuda:1` or `mps`. By default, the best that there is.
            threads: CPU threads to use. By default, all.
            engine: `auto` for the fastest that agrees with float32, `openvino` to insist on that
                runtime, or `torch` for float32 itself. Only a voting model has a choice.
        """
        if engine not in ENGINES:
            raise UsageError(f"The engine must be one of {', '.join(ENGINES)}, not {engine!r}.")
        if threads is not None and threads < 1:
            raise UsageError("The number of threads must be 1 or more.")
        folder = model_folder(model)
        kind: type[Detector]
        if read_settings(folder).model_type == VOTING_MODEL_TYPE:
            from layervote.modeling.voting_detector import VotingDetector

            kind = VotingDetector
        else:
            from layervote.modeling.classifier_detector import ClassifierDetector

            kind = ClassifierDetector
        detector = kind(folder, fpr, device, threads, engine)
        if model is None or not Path(model).exists():
            detector.name = str(model or BUNDLED)
        return detector

    def detect(self, texts: Iterable[str]) -> list[Detection]:
        """One detection a text, in order. A lone string counts as one text."""
        return [detection for group in grouped(texts) for detection in self._detect(group)]

    def explain(self, texts: Iterable[str]) -> list[Explanation]:
        """Each detection with its text's scored sentences, if the model scores sentences."""
        return [(detection, []) for detection in self.detect(texts)]

    def require_token_scores(self) -> None:
        if self.settings.model_type != VOTING_MODEL_TYPE:
            raise UsageError("A change point needs token scores, which only a voting model gives.")

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two detectors exactly when their weights, tokenizer and rate are."""
        patterns = ("*.safetensors", "*.bin", "config.json", "tokenizer.json")
        files = [file for pattern in patterns for file in self.folder.glob(pattern)]
        return digest(content_digest(files), self.fpr)

    def __reduce__(self) -> tuple[Callable[..., "Detector"], tuple[Any, ...]]:
        reopen = partial(Detector.from_pretrained, fpr=self.fpr, **self._options)
        # The fingerprint keeps `Dataset.map` from reusing results of weights that have changed.
        return _reopened, (reopen, self.folder, self.name, self.fingerprint)

    @abstractmethod
    def _detect(self, texts: list[str]) -> list[Detection]: ...


def grouped(texts: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    characters = 0
    for index, text in enumerate([texts] if isinstance(texts, str) else texts):
        if not isinstance(text, str):
            raise TypeError(f"Text {index} is a {type(text).__name__}, not a string.")
        group.append(text)
        characters += len(text)
        if characters >= GROUP_CHARACTERS or len(group) == GROUP_TEXTS:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _reopened(reopen: Callable[..., Detector], folder: Path, name: str, _: str) -> Detector:
    detector = reopen(folder)
    detector.name = name
    return detector


def _supported_rate(fpr: float | None, calibration: dict[str, Any] | None) -> float | None:
    if not calibration:
        if fpr is not None:
            raise UsageError(
                "This model is not calibrated, so it has no false-positive rate to set. "
                "Fit one with `layervote calibrate`."
            )
        return None
    if fpr is None:
        return calibration["fpr"]
    lowest, highest = calibration["rates"][0], calibration["rates"][-1]
    if not lowest <= fpr <= highest:
        raise UsageError(
            f"The {calibration['human_texts']:,} human texts that calibrated this model support "
            f"false-positive rates from {lowest:g} to {highest:g}, not {fpr:g}."
        )
    return fpr

"""A detector's figures. Label 0 is human, and every other label is a flag."""

import uuid
from typing import Any

import datasets
import evaluate
import numpy as np
from scipy.stats import beta, rankdata

FALSE_POSITIVE_RATES = {"caught_at_1%": 0.01, "caught_at_5%": 0.05}
RESAMPLES = 500

Interval = tuple[float, float]


class DetectionMetric(evaluate.Metric):
    """Accuracy, F1, AUROC and catch rates, with no download and nothing left on disk."""

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True, experiment_id=uuid.uuid4().hex)

    def _info(self) -> evaluate.MetricInfo:
        kinds = {"references": "int64", "predictions": "int64", "scores": "float64"}
        features = datasets.Features({name: datasets.Value(kind) for name, kind in kinds.items()})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(
        self, references: Any, predictions: Any, scores: Any, intervals: bool = False
    ) -> dict[str, Any]:
        columns = [np.array(column[:]) for column in (references, predictions, scores)]
        values: dict[str, Any] = figures(*columns)
        return values | {"intervals": confidence_intervals(*columns)} if intervals else values


def figures(labels: np.ndarray, predicted: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Those that the data defines: ranking needs both classes, and scores that are not NaN."""
    values = {name: hits.mean() for name, hits in _proportions(labels, predicted).items()}
    human, machine = scores[labels == 0], scores[labels != 0]
    if len(set(labels.tolist())) > 1:
        f1 = [
            2 * np.sum((labels == k) & (predicted == k)) / np.sum([labels == k, predicted == k])
            for k in np.union1d(labels, predicted)
        ]
        values["macro_f1"] = np.mean(f1)
    if len(human) and len(machine) and not np.isnan(scores).any():
        machine_ranks = rankdata(scores)[labels != 0]
        values["auroc"] = (machine_ranks.mean() - (len(machine) + 1) / 2) / len(human)
        for name, rate in FALSE_POSITIVE_RATES.items():
            # Strictly above, so that tied scores cannot let more human texts through.
            values[name] = np.mean(machine > np.sort(human)[::-1][int(rate * len(human))])
    return {name: float(value) for name, value in values.items()}


def confidence_intervals(
    labels: np.ndarray, predicted: np.ndarray, scores: np.ndarray
) -> dict[str, Interval]:
    """95% intervals: exact for proportions, which stay honest at zero, else by bootstrap."""
    rng = np.random.default_rng(0)
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    draws = (np.concatenate([rng.choice(c, len(c)) for c in classes]) for _ in range(RESAMPLES))
    samples = [figures(labels[rows], predicted[rows], scores[rows]) for rows in draws]
    intervals = {name: central_interval([s[name] for s in samples]) for name in samples[0]}
    exact = {name: exact_interval(hits) for name, hits in _proportions(labels, predicted).items()}
    return intervals | exact


def mean_interval(values: np.ndarray) -> Interval:
    rng = np.random.default_rng(0)
    return central_interval([rng.choice(values, len(values)).mean() for _ in range(RESAMPLES)])


def central_interval(samples: list[float]) -> Interval:
    low, high = np.quantile(samples, [0.025, 0.975])
    return float(low), float(high)


def exact_interval(hits: np.ndarray) -> Interval:
    """Clopper and Pearson's interval."""
    yes, no = int(hits.sum()), int((~hits).sum())
    low = beta.ppf(0.025, yes, no + 1) if yes else 0.0
    high = beta.ppf(0.975, yes + 1, no) if no else 1.0
    return float(low), float(high)


def _proportions(labels: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    outcomes = {
        "accuracy": predicted == labels,
        # With one label a text, micro F1 is accuracy. The task reports both.
        "micro_f1": predicted == labels,
        "human_flagged": predicted[labels == 0] != 0,
        "machine_flagged": predicted[labels != 0] != 0,
    }
    return {name: hits for name, hits in outcomes.items() if len(hits)}

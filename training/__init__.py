"""Reading tables of texts, the Trainer, recipes, calibration and metrics.

Names load on first use, because detection reads its tables from here too.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layervote.training.calibration import calibrate
    from layervote.training.evaluation import evaluate
    from layervote.training.run import train
    from layervote.training.trainer import LayerVoteTrainer

__all__ = ["LayerVoteTrainer", "calibrate", "evaluate", "train"]

_MODULES = dict(zip(__all__, ("trainer", "calibration", "evaluation", "run"), strict=True))


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)

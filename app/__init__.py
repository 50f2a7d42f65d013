"""Detect machine-generated text. Names load on first use, so importing this is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layervote.modeling.auto import (
        LayerFusionConfig,
        RobertaForStylometricClassification,
        StylometricConfig,
        XLMRobertaForLayerFusionTokenVoting,
    )
    from layervote.modeling.detection import Detection
    from layervote.modeling.detector import Detector

__all__ = [
    "Detection",
    "Detector",
    "LayerFusionConfig",
    "RobertaForStylometricClassification",
    "StylometricConfig",
    "XLMRobertaForLayerFusionTokenVoting",
]

_MODULES = {"Detection": "detection", "Detector": "detector"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'layervote' has no attribute {name!r}")
    return getattr(import_module(f"layervote.modeling.{_MODULES.get(name, 'auto')}"), name)

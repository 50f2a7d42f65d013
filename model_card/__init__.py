"""The model card, its figures, and exporting and publishing a model."""

from .publishing import export, publish

__all__ = ["export", "publish"]

"""The model card, its figures, and exporting and publishing a model."""

from layervote.model_card.publishing import export, publish

__all__ = ["export", "publish"]

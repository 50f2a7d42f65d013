"""The model card, its figures, and exporting and publishing a model."""

from layervote.model_card.folder import export
from layervote.model_card.publishing import publish

__all__ = ["export", "publish"]

"""The model card, its figures, and exporting and publishing a model."""

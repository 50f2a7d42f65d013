"""Settings of the stylometric model."""

from typing import Any

from .configuration_windowed import WindowedConfig
from .stylometry import TAGGER


class StylometricConfig(WindowedConfig):
    """
    Args:
        use_features: If false, the encoder's representation decides alone.
        tagger: What tags parts of speech. It is on record, and is not a choice.
    """

    model_type = "roberta-stylometric"
    model_code = "modeling_stylometric.RobertaForStylometricClassification"

    def __init__(self, use_features: bool = True, tagger: str = TAGGER, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if tagger != TAGGER:
            raise ValueError(f"This code measures texts with {TAGGER}, not {tagger}.")
        self.use_features, self.tagger = use_features, tagger

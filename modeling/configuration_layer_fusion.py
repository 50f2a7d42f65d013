"""Settings of the voting model."""

from typing import Any

from .configuration_windowed import WindowedConfig


class LayerFusionConfig(WindowedConfig):
    """
    Args:
        layer_fusion: Sum a score from every layer. If false, only the last layer scores.
        token_labelling: Score every token. If false, a window's first token scores for it.
        calibration: The fields of `pooling.Calibration`, or None to decide by the paper's vote.
    """

    model_type = "xlm-roberta-layer-fusion"
    model_code = "modeling_layer_fusion.XLMRobertaForLayerFusionTokenVoting"
    keys_to_ignore_at_inference = ["token_logits", "token_mask"]

    def __init__(
        self,
        layer_fusion: bool = True,
        token_labelling: bool = True,
        calibration: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.layer_fusion = layer_fusion
        self.token_labelling = token_labelling
        self.calibration = calibration

"""Settings of the voting model."""

from typing import Any

from transformers import XLMRobertaConfig

MODEL_CODE = "modeling_layer_fusion.XLMRobertaForLayerFusionTokenVoting"


class LayerFusionConfig(XLMRobertaConfig):
    """An XLM-R or RoBERTa encoder's settings, and how its token scores become a verdict.

    Args:
        layer_fusion: Sum a score from every layer. If false, only the last layer scores.
        token_labelling: Score every token. If false, a window's first token scores for it.
        window_size: Most tokens that the encoder sees at once, its two special tokens included.
        read_whole_text: If false, read the first window alone, as the paper did.
        calibration: The fields of `pooling.Calibration`, or None to decide by the paper's vote.
    """

    model_type = "xlm-roberta-layer-fusion"
    keys_to_ignore_at_inference = ["token_logits", "token_mask"]

    def __init__(
        self,
        layer_fusion: bool = True,
        token_labelling: bool = True,
        window_size: int = 512,
        read_whole_text: bool = True,
        calibration: dict[str, Any] | None = None,
        format_version: int = 1,
        **kwargs: Any,
    ) -> None:
        if not kwargs.get("id2label") and kwargs.get("num_labels", 2) == 2:
            kwargs["id2label"] = {0: "human", 1: "machine"}
            kwargs["label2id"] = {"human": 0, "machine": 1}
        super().__init__(**kwargs)
        if self.num_labels < 2:
            raise ValueError("A voting model needs at least two labels.")
        if window_size < 3:
            raise ValueError("window_size must leave room for a token between <s> and </s>.")
        self.layer_fusion = layer_fusion
        self.token_labelling = token_labelling
        # RoBERTa keeps two positions for padding.
        self.window_size = min(window_size, self.max_position_embeddings - 2)
        self.read_whole_text = read_whole_text
        self.calibration = calibration
        self.format_version = format_version
        self.auto_map = {
            "AutoConfig": "configuration_layer_fusion.LayerFusionConfig",
            "AutoModel": MODEL_CODE,
            "AutoModelForSequenceClassification": MODEL_CODE,
        }

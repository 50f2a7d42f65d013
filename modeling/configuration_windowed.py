"""Settings that both models share."""

from typing import Any

from transformers import XLMRobertaConfig


class WindowedConfig(XLMRobertaConfig):
    """An XLM-R or RoBERTa encoder that reads a text in windows.

    Args:
        window_size: Most tokens that the encoder sees at once, its two special tokens included.
        read_whole_text: If false, read the first window alone, as the papers did.
        format_version: Of the saved folder.
    """

    model_code = ""

    def __init__(
        self,
        window_size: int = 512,
        read_whole_text: bool = True,
        format_version: int = 1,
        **kwargs: Any,
    ) -> None:
        if not kwargs.get("id2label") and kwargs.get("num_labels", 2) == 2:
            kwargs["id2label"] = {0: "human", 1: "machine"}
            kwargs["label2id"] = {"human": 0, "machine": 1}
        super().__init__(**kwargs)
        if self.num_labels < 2:
            raise ValueError("The model needs at least two labels.")
        if window_size < 3:
            raise ValueError("window_size must leave room for a token between <s> and </s>.")
        # RoBERTa keeps two positions for padding.
        self.window_size = min(window_size, self.max_position_embeddings - 2)
        self.read_whole_text = read_whole_text
        self.format_version = format_version
        self.auto_map = {
            "AutoConfig": f"{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}",
            "AutoModel": self.model_code,
            "AutoModelForSequenceClassification": self.model_code,
        }

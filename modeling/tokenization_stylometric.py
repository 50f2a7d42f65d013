"""A tokenizer that also measures each text, since a model's `forward` never sees the text."""

from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerFast

from .stylometry import stylometric_features


class StylometricTokenizer(PreTrainedTokenizerFast):
    _auto_class = "AutoTokenizer"

    def __call__(self, text: str | list[str], *args: Any, **kwargs: Any) -> BatchEncoding:
        """Adds `features`, which come from the whole text even if its tokens are truncated."""
        encoding = super().__call__(text, *args, **kwargs)
        tensor_type = kwargs.get("return_tensors")
        rows = [stylometric_features(one) for one in ([text] if isinstance(text, str) else text)]
        encoding["features"] = rows[0] if isinstance(text, str) and not tensor_type else rows
        return encoding.convert_to_tensors(tensor_type)

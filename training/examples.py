"""Whole texts as the model's examples, and examples as batches."""

from typing import Any

import datasets
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset
from transformers import PreTrainedTokenizerFast

from layervote.modeling.modeling_layer_fusion import IGNORED_LABEL
from layervote.modeling.stylometry import stylometric_features


class Openings(Dataset):
    """Each text's first tokens. They are made when drawn, so training starts at once."""

    def __init__(
        self, data: datasets.Dataset, tokenizer: PreTrainedTokenizerFast, tokens: int
    ) -> None:
        self.data, self.tokenizer, self.tokens = data, tokenizer, tokens
        self.label_tokens = has_spans(data)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> dict[str, Any]:
        row = self.data[index]
        # `encode` skips what a tokenizer adds to a call, since the data already holds that.
        ids = self.tokenizer.encode(row["text"], truncation=True, max_length=self.tokens)
        example = {"input_ids": ids, "labels": row["label"]}
        if self.label_tokens:
            example["labels"] = self._token_labels(row)
        return example | ({"features": row["features"]} if "features" in row else {})

    def _token_labels(self, row: dict[str, Any]) -> list[int]:
        spans = [(0, len(row["text"]))] * row["label"] if row["spans"] is None else row["spans"]
        encoded = self.tokenizer(
            row["text"], truncation=True, max_length=self.tokens, return_offsets_mapping=True
        )
        ends = [end for _, end in encoded["offset_mapping"][1:-1]]
        labels = [int(any(start < end <= stop for start, stop in spans)) for end in ends]
        return [IGNORED_LABEL, *labels, IGNORED_LABEL]


def has_spans(data: datasets.Dataset) -> bool:
    return any(spans is not None for spans in data["spans"][:])


def with_features(data: datasets.Dataset) -> datasets.Dataset:
    """The data with each text's stylometric features, which are thus computed once."""
    features = [stylometric_features(text) for text in data["text"][:]]
    return datasets.Dataset.from_dict(data.to_dict() | {"features": features})


def collate(examples: list[dict[str, Any]], pad_id: int) -> dict[str, torch.Tensor]:
    """Pad examples that have a label a text, or a label a token."""
    rows = [torch.as_tensor(example["input_ids"]) for example in examples]
    labels = [torch.as_tensor(e["labels"] if "labels" in e else e["label"]) for e in examples]
    ids = pad_sequence(rows, batch_first=True, padding_value=pad_id)
    features = [example["features"] for example in examples if "features" in example]
    return {
        **({"features": torch.tensor(features)} if features else {}),
        "input_ids": ids,
        "attention_mask": (ids != pad_id).long(),
        "labels": pad_sequence(labels, batch_first=True, padding_value=IGNORED_LABEL)
        if labels[0].ndim
        else torch.stack(labels),
    }

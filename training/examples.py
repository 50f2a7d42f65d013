"""Whole texts as the model's examples, and examples as batches."""

from typing import Any

import datasets
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset
from transformers import PreTrainedTokenizerFast

from layervote.modeling.modeling_layer_fusion import IGNORED_LABEL


class Openings(Dataset):
    """Each text's first tokens. They are made when drawn, so training starts at once."""

    def __init__(
        self, data: datasets.Dataset, tokenizer: PreTrainedTokenizerFast, tokens: int
    ) -> None:
        self.data, self.tokenizer, self.tokens = data, tokenizer, tokens

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> dict[str, Any]:
        row = self.data[index]
        ids = self.tokenizer(row["text"], truncation=True, max_length=self.tokens)["input_ids"]
        return {"input_ids": ids, "labels": row["label"]}


def collate(examples: list[dict[str, Any]], pad_id: int) -> dict[str, torch.Tensor]:
    """Pad examples that have a label a text, or a label a token."""
    rows = [torch.as_tensor(example["input_ids"]) for example in examples]
    labels = [torch.as_tensor(e["labels"] if "labels" in e else e["label"]) for e in examples]
    ids = pad_sequence(rows, batch_first=True, padding_value=pad_id)
    return {
        "input_ids": ids,
        "attention_mask": (ids != pad_id).long(),
        "labels": pad_sequence(labels, batch_first=True, padding_value=IGNORED_LABEL)
        if labels[0].ndim
        else torch.stack(labels),
    }

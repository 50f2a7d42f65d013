"""An encoder that reads texts of any length, in windows and in bounded memory."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerFast, XLMRobertaPreTrainedModel

from .companions import TOKENIZER_FILES, TravelsWithCompanions
from .windows import batch_by_length, cut_windows


class WindowedModel(TravelsWithCompanions, XLMRobertaPreTrainedModel):
    tokenizer_class = PreTrainedTokenizerFast
    _auto_class = "AutoModelForSequenceClassification"
    _keys_to_ignore_on_load_unexpected = ["lm_head", "pooler"]
    # The loss is already a mean, which Trainer must not rescale.
    accepts_loss_kwargs = False

    def note_training(self, labels: Tensor | None) -> None:
        """A calibration and a card describe the weights as they were."""
        if self.training and labels is not None:
            self.config.calibration = None
            self.companions = {k: v for k, v in self.companions.items() if k in TOKENIZER_FILES}

    def text_mask(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        """Which tokens are read: those that are neither special nor padding."""
        config = self.config
        special = [config.bos_token_id, config.eos_token_id, config.pad_token_id]
        mask = ~torch.isin(input_ids, input_ids.new_tensor(special))
        if attention_mask is not None:
            mask &= attention_mask.bool()
        return mask if config.read_whole_text else mask & (mask.cumsum(1) <= config.window_size - 2)

    def read_texts(self, texts: Sequence[np.ndarray]) -> list[Tensor]:
        """What each text's windows give, joined. The texts are ids without special tokens."""
        # An empty text gets a bare window, so that its result has a shape and a gradient.
        bare = np.array([self.config.bos_token_id, self.config.eos_token_id])
        windows = [cut_windows(ids, self.config) or [bare] for ids in texts]
        results = iter(self.read_windows([window for text in windows for window in text]))
        return [torch.cat(list(islice(results, len(text)))) for text in windows]

    def read_windows(self, windows: Sequence[np.ndarray]) -> list[Tensor]:
        results: dict[int, Tensor] = {}
        # `self.device` fails on the replicas that DataParallel makes.
        pad, device = self.config.pad_token_id, self.get_input_embeddings().weight.device
        for batch in batch_by_length(windows):
            rows = [torch.from_numpy(windows[index]).long() for index in batch]
            ids = pad_sequence(rows, batch_first=True, padding_value=pad).to(device)
            encoded = self.encode(input_ids=ids, attention_mask=ids != pad)
            for index, row in zip(batch, encoded, strict=True):
                results[index] = self.keep(row[: len(windows[index])])
        return [results[index] for index in range(len(windows))]

    def encode(self, **encoder_inputs: Tensor) -> Tensor:
        """The network itself: one row for each position of each window."""
        raise NotImplementedError

    def keep(self, rows: Tensor) -> Tensor:
        """The rows of one window that count."""
        raise NotImplementedError

"""Layer fusion with token voting (Ben-Fares, Zaratiana, Hernandez and Holat, SemEval-2024)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import XLMRobertaModel, XLMRobertaPreTrainedModel
from transformers.utils import ModelOutput

from .companions import TravelsWithCompanions
from .configuration_layer_fusion import LayerFusionConfig
from .pooling import label_probabilities
from .windows import batch_by_length, cut_windows

IGNORED_LABEL = -100


@dataclass
class TokenVotingOutput(ModelOutput):
    """
    Args:
        loss: Cross-entropy, averaged over each text's tokens and then over texts.
        logits: Log probabilities, (texts, labels). Votes have no gradient: train on `loss`.
        token_logits: Scores, (texts, tokens) or, past two labels, (texts, tokens, labels).
        token_mask: Which tokens were scored. The others have a score of 0.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    token_logits: Tensor | None = None
    token_mask: Tensor | None = None


class LayerFusion(nn.Module):
    """A token's score: the sum over layers of its state times that layer's vector."""

    def __init__(self, config: LayerFusionConfig) -> None:
        super().__init__()
        layers = config.num_hidden_layers + 1 if config.layer_fusion else 1
        outputs = 1 if config.num_labels == 2 else config.num_labels
        self.weight = nn.Parameter(torch.empty(layers, outputs, config.hidden_size))

    def forward(self, states: Sequence[Tensor]) -> Tensor:
        pairs = zip(states[-len(self.weight) :], self.weight.float(), strict=True)
        with torch.autocast(self.weight.device.type, enabled=False):
            return torch.stack([state.float() @ vectors.T for state, vectors in pairs]).sum(0)


class XLMRobertaForLayerFusionTokenVoting(TravelsWithCompanions, XLMRobertaPreTrainedModel):
    """Scores every token of a text of any length, and lets the tokens decide who wrote it."""

    config_class = LayerFusionConfig
    _auto_class = "AutoModelForSequenceClassification"
    _keep_in_fp32_modules_strict = ["fusion"]
    _keys_to_ignore_on_load_unexpected = ["lm_head", "pooler"]
    # The loss is already a mean, which Trainer must not rescale.
    accepts_loss_kwargs = False

    def __init__(self, config: LayerFusionConfig) -> None:
        super().__init__(config)
        self.roberta = XLMRobertaModel(config, add_pooling_layer=False)
        self.fusion = LayerFusion(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, LayerFusion):
            nn.init.zeros_(module.weight)
        else:
            super()._init_weights(module)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        return_dict: bool | None = None,
    ) -> TokenVotingOutput:
        """`labels` holds one id a text, or one a token with -100 for tokens to leave out."""
        config = self.config
        if self.training and labels is not None:
            config.calibration = None  # It describes the weights as they were.
        special = [config.bos_token_id, config.eos_token_id, config.pad_token_id]
        mask = ~torch.isin(input_ids, input_ids.new_tensor(special))
        if attention_mask is not None:
            mask &= attention_mask.bool()
        if not config.read_whole_text:
            mask &= mask.cumsum(1) <= config.window_size - 2

        texts = [ids[keep].cpu().numpy() for ids, keep in zip(input_ids, mask, strict=True)]
        scores = self.score_texts(texts)
        shares = [
            label_probabilities(ids, text_scores.detach().cpu().numpy(), config)
            for ids, text_scores in zip(texts, scores, strict=True)
        ]
        token_logits = scores[0].new_zeros(*mask.shape, scores[0].shape[1])
        token_logits[mask] = torch.cat(scores)
        output = TokenVotingOutput(
            loss=None if labels is None else token_loss(token_logits, mask, labels),
            logits=token_logits.new_tensor(np.log(shares)),
            token_logits=token_logits.squeeze(2),
            token_mask=mask,
        )
        return output.to_tuple() if return_dict is False else output

    def score_texts(self, texts: Sequence[np.ndarray]) -> list[Tensor]:
        """Each text's token scores, (tokens, outputs), from ids without special tokens."""
        # An empty text gets a bare window, so that its empty scores have a shape and a gradient.
        bare = np.array([self.config.bos_token_id, self.config.eos_token_id])
        windows = [cut_windows(ids, self.config) or [bare] for ids in texts]
        scores = iter(self.score_windows([window for text in windows for window in text]))
        return [torch.cat(list(islice(scores, len(text)))) for text in windows]

    def score_windows(self, windows: Sequence[np.ndarray]) -> list[Tensor]:
        """The scores of the tokens between each window's <s> and </s>."""
        scores: dict[int, Tensor] = {}
        pad = self.config.pad_token_id
        for batch in batch_by_length(windows):
            rows = [torch.from_numpy(windows[index]).long() for index in batch]
            ids = pad_sequence(rows, batch_first=True, padding_value=pad).to(self.device)
            batch_scores = self.score_tokens(input_ids=ids, attention_mask=ids != pad)
            for index, row in zip(batch, batch_scores, strict=True):
                scores[index] = row[1 : len(windows[index]) - 1]
        return [scores[index] for index in range(len(windows))]

    def score_tokens(self, **encoder_inputs: Tensor) -> Tensor:
        """The network itself: one pass of the encoder, then the layer vectors."""
        encoded = self.roberta(**encoder_inputs, output_hidden_states=True, return_dict=True)
        scores = self.fusion(encoded.hidden_states)
        return scores if self.config.token_labelling else scores[:, :1].expand_as(scores)


def token_loss(token_logits: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    labels = (labels[:, None] if labels.ndim == 1 else labels).expand_as(mask)
    counted = mask & (labels != IGNORED_LABEL)
    targets = labels.masked_fill(~counted, 0)
    if token_logits.shape[2] == 1:
        losses = functional.binary_cross_entropy_with_logits(
            token_logits.squeeze(2), targets.float(), reduction="none"
        )
    else:
        losses = functional.cross_entropy(token_logits.transpose(1, 2), targets, reduction="none")
    return ((losses * counted).sum(1) / counted.sum(1).clamp(min=1)).mean()

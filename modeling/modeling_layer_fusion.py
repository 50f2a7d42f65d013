"""Layer fusion with token voting (Ben-Fares, Zaratiana, Hernandez and Holat, SemEval-2024)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import XLMRobertaModel
from transformers.utils import ModelOutput

from .configuration_layer_fusion import LayerFusionConfig
from .modeling_windowed import WindowedModel
from .pooling import label_probabilities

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

    def norms(self) -> list[float]:
        """The L1 norm of each layer's vector, which the paper reads as that layer's importance."""
        return self.weight.detach().abs().sum((1, 2)).tolist()

    def forward(self, states: Sequence[Tensor]) -> Tensor:
        pairs = zip(states[-len(self.weight) :], self.weight.float(), strict=True)
        with torch.autocast(self.weight.device.type, enabled=False):
            return torch.stack([state.float() @ vectors.T for state, vectors in pairs]).sum(0)


class XLMRobertaForLayerFusionTokenVoting(WindowedModel):
    """Scores every token of a text of any length, and lets the tokens decide who wrote it."""

    config_class = LayerFusionConfig
    _keep_in_fp32_modules_strict = ["fusion"]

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
        self.note_training(labels)
        mask = self.text_mask(input_ids, attention_mask)
        texts = [ids[keep].cpu().numpy() for ids, keep in zip(input_ids, mask, strict=True)]
        scores = self.read_texts(texts)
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

    def encode(self, **encoder_inputs: Tensor) -> Tensor:
        encoded = self.roberta(**encoder_inputs, output_hidden_states=True, return_dict=True)
        scores = self.fusion(encoded.hidden_states)
        return scores if self.config.token_labelling else scores[:, :1].expand_as(scores)

    def keep(self, rows: Tensor) -> Tensor:
        return rows[1:-1]  # <s> and </s> have no vote.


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

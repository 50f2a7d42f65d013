"""An encoder with stylometric features (Pan, García-Díaz, Vivancos-Vicente, Valencia-García)."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import XLMRobertaModel
from transformers.modeling_outputs import SequenceClassifierOutput

from .configuration_stylometric import StylometricConfig
from .modeling_windowed import WindowedModel
from .stylometry import FEATURE_NAMES
from .tokenization_stylometric import StylometricTokenizer


class Standardizer(nn.Module):
    """Z-scores, by the training set's mean and deviation."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.empty(len(FEATURE_NAMES)))
        self.register_buffer("deviation", torch.empty(len(FEATURE_NAMES)))

    def fit(self, features: Tensor) -> None:
        deviation = features.std(0, correction=0)
        self.mean.copy_(features.mean(0))
        self.deviation.copy_(deviation.where(deviation > 1e-6, 1.0))

    def forward(self, features: Tensor) -> Tensor:
        return (features.float() - self.mean) / self.deviation


class RobertaForStylometricClassification(WindowedModel):
    """Classifies the first token's state, averaged over windows, joined to the features."""

    config_class = StylometricConfig
    tokenizer_class = StylometricTokenizer
    _keep_in_fp32_modules_strict = ["classifier", "standardizer"]

    def __init__(self, config: StylometricConfig) -> None:
        super().__init__(config)
        # XLM-R's network is RoBERTa's, so this holds either.
        self.roberta = XLMRobertaModel(config, add_pooling_layer=False)
        self.standardizer = Standardizer()
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        width = config.hidden_size + len(FEATURE_NAMES) * config.use_features
        self.classifier = nn.Linear(width, config.num_labels)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Standardizer):
            nn.init.zeros_(module.mean)
            nn.init.ones_(module.deviation)
        else:
            super()._init_weights(module)

    def forward(
        self,
        input_ids: Tensor,
        features: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """`features` comes from this model's own tokenizer."""
        self.note_training(labels)
        mask = self.text_mask(input_ids, attention_mask)
        texts = [ids[keep].cpu().numpy() for ids, keep in zip(input_ids, mask, strict=True)]
        joined = self.dropout(torch.stack([states.mean(0) for states in self.read_texts(texts)]))
        if self.config.use_features:
            joined = torch.cat([joined, self.standardizer(features)], dim=1)
        # An empty text favours no label.
        logits = self.classifier(joined.to(self.classifier.weight.dtype)) * mask.any(
            1, keepdim=True
        )
        loss = None if labels is None else functional.cross_entropy(logits.float(), labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def encode(self, **encoder_inputs: Tensor) -> Tensor:
        return self.roberta(**encoder_inputs).last_hidden_state

    def keep(self, rows: Tensor) -> Tensor:
        return rows[:1].to(torch.float32, copy=True)  # A view would keep all the states alive.

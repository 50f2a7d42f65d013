"""Importing this module registers the models with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from layervote.modeling.configuration_layer_fusion import LayerFusionConfig
from layervote.modeling.modeling_layer_fusion import XLMRobertaForLayerFusionTokenVoting

__all__ = ["LayerFusionConfig", "XLMRobertaForLayerFusionTokenVoting"]

LayerFusionConfig.register_for_auto_class()
AutoConfig.register(LayerFusionConfig.model_type, LayerFusionConfig, exist_ok=True)
for auto_class in (AutoModel, AutoModelForSequenceClassification):
    auto_class.register(LayerFusionConfig, XLMRobertaForLayerFusionTokenVoting, exist_ok=True)

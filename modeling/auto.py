"""Importing this module registers the models with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from layervote.modeling.configuration_layer_fusion import LayerFusionConfig
from layervote.modeling.configuration_stylometric import StylometricConfig
from layervote.modeling.modeling_layer_fusion import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.modeling_stylometric import RobertaForStylometricClassification
from layervote.modeling.tokenization_stylometric import StylometricTokenizer

__all__ = [
    "LayerFusionConfig",
    "RobertaForStylometricClassification",
    "StylometricConfig",
    "XLMRobertaForLayerFusionTokenVoting",
]

for model_class in (XLMRobertaForLayerFusionTokenVoting, RobertaForStylometricClassification):
    config_class = model_class.config_class
    config_class.register_for_auto_class()
    AutoConfig.register(config_class.model_type, config_class, exist_ok=True)
    for auto_class in (AutoModel, AutoModelForSequenceClassification):
        auto_class.register(config_class, model_class, exist_ok=True)
AutoTokenizer.register(StylometricConfig, tokenizer_class=StylometricTokenizer, exist_ok=True)

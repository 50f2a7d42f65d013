"""Tiny random models. Every text here is model-written and stands for no real author."""

import json
import random
import string

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaModel

from layervote.modeling.backbones import from_backbone
from layervote.modeling.pooling import FAMILIES
from layervote.training.token_kinds import token_kinds

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
HUMAN_WORDS = ["cat", "dog", "rain", "mud", "bus", "tea", "shoe", "gate", "pond", "jam"]
MACHINE_WORDS = ["delve", "foster", "robust", "realm", "vital", "synergy", "pivotal", "nuance"]
PIECES = [
    *(f"▁{word}" for word in HUMAN_WORDS + MACHINE_WORDS),
    *"▁" + string.ascii_letters + string.digits + string.punctuation,
]


def prose(words, count, seed=0):
    """`count` random words of one token each, in sentences of ten that begin with "A"."""
    drawn = random.Random(seed).choices(words, k=count)
    return " ".join(f"A {' '.join(drawn[i : i + 10])}." for i in range(0, count, 10))


def save_backbone(folder):
    """A plain two-layer XLM-R checkpoint with room for 64 tokens."""
    vocabulary = [(p, 0.0) for p in SPECIAL] + [(p, -3.0) for p in PIECES]
    backend = Tokenizer(models.Unigram(vocabulary, unk_id=3))
    backend.normalizer = normalizers.NFKC()
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    backend.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    roles = ["bos_token", "pad_token", "eos_token", "unk_token", "mask_token"]
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, **dict(zip(roles, SPECIAL, strict=True))
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
    )
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


def random_model(backbone, **settings):
    model, tokenizer = from_backbone(backbone, **settings)
    torch.manual_seed(1)
    torch.nn.init.normal_(model.fusion.weight, std=0.2)
    return model, tokenizer


def save_word_detector(backbone, folder):
    """A calibrated model set by hand: MACHINE_WORDS score about +4 and other tokens about -4."""
    model, tokenizer = from_backbone(backbone, fold_disguises=True)
    direction = torch.tensor([1.0, -1.0]).repeat(16)
    machine_ids = tokenizer.convert_tokens_to_ids([f"▁{word}" for word in MACHINE_WORDS])
    with torch.no_grad():
        table = model.get_input_embeddings().weight
        table -= direction / 10
        table[machine_ids] += direction / 5
        model.fusion.weight[0, 0] = direction / 7.5
    model.config.calibration = {
        "fpr": 0.01,
        "rates": [0.005, 0.01, 0.05],
        "lengths": [20, 1000],
        "thresholds": dict.fromkeys(FAMILIES, [[1.0, 1.0], [0.5, 0.5], [0.0, 0.0]]),
        "passage_levels": [0.0] * 3,
        "spreads": [4.0] * 3,
        "human_texts": 1000,
        "token_kinds": token_kinds(tokenizer.backend_tokenizer),
    }
    model.save_pretrained(folder)
    return folder


def labelled_rows(count, machine_share=0.5, domains=1, words=30):
    """Rows whose label is which list of words they draw on."""
    labels = [int(i * machine_share % 1 >= 1 - machine_share) for i in range(count)]
    return [
        {
            "id": i,
            "text": prose(MACHINE_WORDS if label else HUMAN_WORDS, words, seed=i),
            "label": label,
            "source": f"domain{i * domains // count}",
            "group": f"group{i // 4}",
        }
        for i, label in enumerate(labels)
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path

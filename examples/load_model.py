"""Load a model with `from_pretrained`, and read its score for each token.

layervote export detector
python examples/load_model.py detector "$(cat examples/machine_essay.txt)"
"""

import sys

import torch
from transformers import AutoTokenizer

from layervote import XLMRobertaForLayerFusionTokenVoting

name, text = sys.argv[1:]
model = XLMRobertaForLayerFusionTokenVoting.from_pretrained(name)
inputs = AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
with torch.no_grad():
    output = model(**inputs)

for token, score, scored in zip(
    inputs.tokens(), output.token_logits[0], output.token_mask[0], strict=True
):
    if scored:
        print(f"{score:+.2f} {token!a}")
print(model.config.id2label[int(output.logits.argmax())])

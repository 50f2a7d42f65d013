"""Run a model in the stock pipeline. This needs transformers and torch, but not layervote.

layervote export detector
python examples/run_pipeline.py detector "$(cat examples/machine_essay.txt)" "Another text."
"""

import sys

from transformers import pipeline

name, *texts = sys.argv[1:]
detect = pipeline("text-classification", model=name, trust_remote_code=True)
for answer in detect(texts):
    print(answer)

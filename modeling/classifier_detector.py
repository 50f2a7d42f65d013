"""Detection with a model that scores whole texts: a stylometric or a stock classifier."""

from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer

from layervote.modeling.detection import HUMAN, MACHINE, TOO_SHORT, Detection
from layervote.modeling.detector import Detector
from layervote.modeling.engines import choose_device, safe_threads
from layervote.modeling.errors import UsageError
from layervote.modeling.loading import load_model
from layervote.modeling.modeling_windowed import WindowedModel
from layervote.modeling.tokenization import without_surrogates
from layervote.modeling.windows import batch_by_length

HUMAN_LABELS = ("human", "real", "label_0")
LONGEST_INPUT = 512


class ClassifierDetector(Detector):
    """Finds no passages. A stock classifier reads only a text's start, 512 tokens at most."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        humans = [i for i, name in enumerate(self.labels) if name.lower() in HUMAN_LABELS]
        if len(humans) != 1:
            raise UsageError(f"None of this model's labels means human: {', '.join(self.labels)}.")
        self._human = humans[0]
        self.labels[self._human] = HUMAN  # Any other verdict is a flag.
        device = choose_device(self._options["device"])
        self.model = load_model(self.folder, device, safe_threads(self._options["threads"]))
        self.tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)

    def _detect(self, texts: list[str]) -> list[Detection]:
        positions = self.model.config.max_position_embeddings - 2
        limit = min(LONGEST_INPUT, positions, self.tokenizer.model_max_length)
        cut = (
            {}
            if isinstance(self.model, WindowedModel)
            else {"truncation": True, "max_length": limit}
        )
        columns = self.tokenizer([without_surrogates(text) for text in texts], **cut)
        encoded = columns["input_ids"]
        detections = [Detection(TOO_SHORT, 0.5)] * len(texts)
        for batch in batch_by_length(encoded):
            inputs = self.tokenizer.pad({k: [v[i] for i in batch] for k, v in columns.items()})
            with torch.inference_mode():
                logits = self.model(**inputs.convert_to_tensors("pt").to(self.model.device)).logits
            for index, shares in zip(batch, logits.double().softmax(1).cpu().numpy(), strict=True):
                if len(encoded[index]) > self.tokenizer.num_special_tokens_to_add():
                    detections[index] = self._judge(shares)
        return detections

    def _judge(self, shares: np.ndarray) -> Detection:
        score = float(1 - shares[self._human])
        if len(self.labels) > 2:
            return Detection(self.labels[shares.argmax()], score)
        return Detection(MACHINE if score > 0.5 else HUMAN, score)

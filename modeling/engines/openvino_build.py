"""Export the PyTorch model to OpenVINO, and find the fastest precision that agrees with it."""

import logging
import warnings
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import torch

from layervote.modeling.auto import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.engines.openvino_engine import CAPABILITIES, EXACT, OpenVinoEngine
from layervote.modeling.engines.openvino_runtime import openvino
from layervote.modeling.engines.quantization import quantize
from layervote.modeling.engines.self_check import measure_tolerance, probe_windows
from layervote.modeling.engines.torch_engine import load_torch_engine
from layervote.modeling.loading import quiet_transformers

HALF_PRECISIONS = {"bf16": "BF16", "f16": "FP16"}
# The time that a logit of tolerance adds, as close calls are scored again in float32.
RECHECK_COST = 0.3

logger = logging.getLogger(__name__)


class WindowScorer(torch.nn.Module):
    def __init__(self, model: XLMRobertaForLayerFusionTokenVoting) -> None:
        super().__init__()
        self.model = model

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return self.model.encode(inputs_embeds=embeddings)


def build_engines(model_folder: Path, folder: Path, threads: int | None) -> dict[str, Any]:
    """Write the engine's files, and return its precision and tolerance (nothing if none passes)."""
    logger.info("Tuning the model to this processor. This happens once.")
    reference = load_torch_engine(model_folder, "cpu", threads)
    probe = probe_windows(model_folder)
    expected = reference.score_windows(probe)
    embeddings = reference.model.get_input_embeddings().weight.detach().numpy()
    np.save(folder / "embeddings.npy", embeddings)
    graph = export(reference.model, embeddings[probe[0]])
    openvino.save_model(graph, folder / "float.xml", compress_to_fp16=False)

    int8 = quantize(graph, [embeddings[window] for window in probe])
    openvino.save_model(int8, folder / "int8.xml", compress_to_fp16=False)

    supported = openvino.Core().get_property("CPU", CAPABILITIES)
    floats = [name for name, feature in HALF_PRECISIONS.items() if feature in supported] + [EXACT]
    timed = []
    for precision in (*floats, *(f"int8+{name}" for name in floats)):
        engine = OpenVinoEngine(folder, precision, threads)
        tolerance = measure_tolerance(engine.score_windows(probe), expected)
        if tolerance is not None:
            seconds = timeit(partial(engine.score_windows, probe), number=1)
            timed.append((seconds * (1 + RECHECK_COST * tolerance), precision, tolerance))
    if not timed:
        return {}
    _, precision, tolerance = min(timed)
    return {"precision": precision, "tolerance": tolerance}


def export(model: XLMRobertaForLayerFusionTokenVoting, example: np.ndarray) -> Any:
    with warnings.catch_warnings(), torch.no_grad(), quiet_transformers():
        warnings.simplefilter("ignore")  # The tracer warns of each shape check in transformers.
        return openvino.convert_model(
            WindowScorer(model).eval(),
            example_input=torch.from_numpy(example[None]),
            input=[1, -1, model.config.hidden_size],
        )

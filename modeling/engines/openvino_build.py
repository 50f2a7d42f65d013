"""Export the PyTorch model to OpenVINO, and find the fastest precision that agrees with it."""

import logging
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..auto import XLMRobertaForLayerFusionTokenVoting
from .openvino_engine import CAPABILITIES, EXACT, OpenVinoEngine
from .openvino_runtime import openvino
from .self_check import measure_tolerance, probe_windows
from .torch_engine import load_torch_engine

logger = logging.getLogger(__name__)


class WindowScorer(torch.nn.Module):
    def __init__(self, model: XLMRobertaForLayerFusionTokenVoting) -> None:
        super().__init__()
        self.model = model

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return self.model.score_tokens(inputs_embeds=embeddings)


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

    supported = openvino.Core().get_property("CPU", CAPABILITIES)
    for precision in [*(["bf16"] if "BF16" in supported else []), EXACT]:
        engine = OpenVinoEngine(folder, precision, threads)
        tolerance = measure_tolerance(engine.score_windows(probe), expected)
        if tolerance is not None:
            return {"precision": precision, "tolerance": tolerance}
    return {}


def export(model: XLMRobertaForLayerFusionTokenVoting, example: np.ndarray) -> Any:
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer warns of each shape check in transformers.
        return openvino.convert_model(
            WindowScorer(model).eval(),
            example_input=torch.from_numpy(example[None]),
            input=[1, -1, model.config.hidden_size],
        )

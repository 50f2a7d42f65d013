"""The PyTorch model as an engine: the reference on a CPU, and the engine on accelerators."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from layervote.modeling.auto import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.engines.self_check import measure_tolerance, probe_windows
from layervote.modeling.loading import load_model


class TorchEngine:
    def __init__(
        self, model: XLMRobertaForLayerFusionTokenVoting, dtype: torch.dtype = torch.float32
    ) -> None:
        self.model, self.dtype = model, dtype
        self.name = f"torch {model.device.type} {str(dtype).removeprefix('torch.')}"
        self.tolerance = 0.0

    def score_windows(self, windows: Iterable[np.ndarray]) -> list[np.ndarray]:
        reduced = self.dtype != torch.float32
        precision = torch.autocast(self.model.device.type, self.dtype if reduced else None, reduced)
        with torch.inference_mode(), precision:
            return [scores.cpu().numpy() for scores in self.model.read_windows(list(windows))]

    def exact(self) -> "TorchEngine":
        return TorchEngine(self.model)


def load_torch_engine(
    folder: Path, device: str, threads: int | None = None, reduce_precision: bool = False
) -> TorchEngine:
    exact = TorchEngine(load_model(folder, device, threads))
    if not reduce_precision or device == "cpu":
        return exact
    half = TorchEngine(exact.model, torch.float16)
    probe = probe_windows(folder)
    tolerance = measure_tolerance(half.score_windows(probe), exact.score_windows(probe))
    if tolerance is None:
        return exact
    half.tolerance = tolerance
    return half

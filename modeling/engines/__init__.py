"""Engines take one step, from windows to token scores. This module picks one for the hardware."""

import logging
import os
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from layervote.modeling.errors import UsageError

ENGINES = ("auto", "openvino", "torch")
IMPORTING_PROCESS = os.getpid()

logger = logging.getLogger(__name__)


class Engine(Protocol):
    """
    Attributes:
        name: The runtime and its precision.
        tolerance: How far a text's mean token score may lie from the float32 one.
    """

    name: str
    tolerance: float

    def score_windows(self, windows: Iterable[np.ndarray]) -> list[np.ndarray]:
        """The scores, (tokens, outputs), of the tokens between each window's <s> and </s>."""

    def exact(self) -> "Engine":
        """The same model in float32."""


def load_engine(folder: Path, engine: str, device: str | None, threads: int | None) -> Engine:
    """The fastest engine that agrees with float32, or with `torch`, float32 PyTorch itself."""
    device, threads = choose_device(device), safe_threads(threads)
    if engine == "openvino" or (engine == "auto" and device == "cpu" and find_spec("openvino")):
        try:
            from layervote.modeling.engines.openvino_engine import load_openvino_engine

            if (loaded := load_openvino_engine(folder, threads)) is not None:
                return loaded
            problem = "it disagrees with PyTorch"
        except (ImportError, RuntimeError) as error:
            problem = str(error)
        if engine == "openvino":
            raise UsageError(f"OpenVINO cannot run this model here: {problem}")
        logger.warning("Using PyTorch, as OpenVINO cannot run this model here: %s", problem)
    from layervote.modeling.engines.torch_engine import load_torch_engine

    return load_torch_engine(folder, device, threads, reduce_precision=engine == "auto")


def safe_threads(threads: int | None) -> int | None:
    """A forked PyTorch waits for ever for its parent's threads, unless it uses none."""
    return 1 if os.getpid() != IMPORTING_PROCESS and "torch" in sys.modules else threads


def choose_device(device: str | None) -> str:
    """Look for an accelerator only where there can be one, since looking means importing torch."""
    if device == "cpu" or (device is None and not _may_have_accelerator()):
        return "cpu"
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    available = ["cpu"] if found is None else [found.type, "cpu"]
    if device is not None and device.partition(":")[0] not in available:
        raise UsageError(
            f"There is no device {device!r} here. Choose from: {', '.join(available)}."
        )
    return device or available[0]


def _may_have_accelerator() -> bool:
    if metadata.version("torch").endswith("+cpu"):
        return False
    gpu_drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
    if sys.platform == "linux":
        return any(Path(driver).exists() for driver in gpu_drivers)
    # PyPI's build for Windows has no GPU support; the builds that do carry a suffix.
    return sys.platform == "darwin" or "+" in metadata.version("torch")

"""Run an exported model on a CPU, without torch."""

import json
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from layervote.modeling.cache import cached_folder, content_digest, digest
from layervote.modeling.engines.openvino_runtime import openvino
from layervote.modeling.folders import read_settings

# Raise this when a change to the export makes cached engines stale.
EXPORT_VERSION = 2
EXACT = "f32"
FIRST_INFERENCE = threading.Lock()
CAPABILITIES = "OPTIMIZATION_CAPABILITIES"
# Settings that leave the network alone, so that a recalibrated model shares its engine.
DECISION_SETTINGS = ("calibration", "labels", "id2label", "label2id", "transformers_version")


class OpenVinoEngine:
    """Each core reads one window at a time, unpadded, so no text can affect another's score."""

    def __init__(
        self, folder: Path, precision: str, threads: int | None, tolerance: float = 0.0
    ) -> None:
        self.folder, self.threads = folder, threads
        self.name, self.tolerance = f"openvino {precision}", tolerance
        streams = threads or _usable_cores()
        self._model = openvino.Core().compile_model(
            folder / ("int8.xml" if precision.startswith("int8") else "float.xml"),
            "CPU",
            {
                "INFERENCE_PRECISION_HINT": precision.removeprefix("int8+"),
                "INFERENCE_NUM_THREADS": streams,
                "NUM_STREAMS": streams,
                "ENABLE_CPU_PINNING": False,
            },
        )
        # The table is most of the weights. Mapped, only the rows in use are ever read.
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._workers = ThreadPoolExecutor(streams)
        self._local = threading.local()
        self._exact: OpenVinoEngine | None = None
        # OpenVINO's bindings deadlock if two threads make a process's first inference at once.
        with FIRST_INFERENCE:
            self._score_window(np.zeros(3, dtype=int))

    def score_windows(self, windows: Iterable[np.ndarray]) -> list[np.ndarray]:
        # Workers start on the first windows while later ones are still being tokenized.
        return list(self._workers.map(self._score_window, windows))

    def exact(self) -> "OpenVinoEngine":
        if self.name.endswith(f" {EXACT}"):
            return self
        if self._exact is None:
            self._exact = OpenVinoEngine(self.folder, EXACT, self.threads)
        return self._exact

    def _score_window(self, ids: np.ndarray) -> np.ndarray:
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        return self._local.request.infer([self._embeddings[ids][None]])[0][0, 1:-1]


def load_openvino_engine(model_folder: Path, threads: int | None) -> OpenVinoEngine | None:
    """The engine that won on this CPU when the model was first used, if any passed its check."""

    def build(folder: Path) -> None:
        from layervote.modeling.engines.openvino_build import build_engines

        choice = build_engines(model_folder, folder, threads)
        (folder / "choice.json").write_text(json.dumps(choice))

    settings = vars(read_settings(model_folder))
    key = digest(
        EXPORT_VERSION,
        openvino.get_version(),
        [openvino.Core().get_property("CPU", p) for p in ("FULL_DEVICE_NAME", CAPABILITIES)],
        sorted((k, v) for k, v in settings.items() if k not in DECISION_SETTINGS),
        content_digest([*model_folder.glob("*.safetensors"), *model_folder.glob("pytorch_*.bin")]),
    )
    folder = cached_folder(f"engines/{key}", build)
    choice = json.loads((folder / "choice.json").read_text())
    return OpenVinoEngine(folder, threads=threads, **choice) if choice else None


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

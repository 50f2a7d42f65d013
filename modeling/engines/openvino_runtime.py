"""OpenVINO, imported so that it cannot report its use."""

import sys
from typing import Any

# `import openvino` sends a usage event unless this import fails, when it falls back to a stub.
_modules: dict[str, Any] = sys.modules
_modules["openvino_telemetry"] = None

import openvino  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["openvino", "ops"]

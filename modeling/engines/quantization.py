"""Rewrite an exported encoder's linear layers in int8.

No scale depends on a batch: each is either fixed beforehand or belongs to a single token.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from layervote.modeling.engines.openvino_runtime import openvino, ops

# How much of a channel's range moves from the inputs into the weights, as in SmoothQuant.
SMOOTHING = 0.5
# GELU is never below -0.17, so with a token's peak counted as at least this, -22/233 holds it.
LEAST_PEAK = 2.0
GELU_RANGE = (-22 / 233, 1.0)
# Narrower layers, such as the layer vectors, are cheap and stay in floating point.
LEAST_WIDTH = 32


class FixedScale:
    """Inputs whose channels keep to their own ranges, a few of them far wider than the rest."""

    def __init__(self, source: Any, sample: np.ndarray) -> None:
        self.centre = (sample.max(0) + sample.min(0)) / 2
        reach = np.abs(sample - self.centre).max(0)
        self.spread = np.maximum(reach, max(np.median(reach), 1e-6)) ** SMOOTHING
        smooth = (sample - self.centre) / self.spread
        high = max(np.abs(smooth).max(), 1e-6)
        centred = ops.subtract(source, _constant(self.centre))
        scaled = ops.multiply(centred, _constant(1 / self.spread))
        self.quantized, rounded = _quantize(scaled, smooth, -high * 128 / 127, high)
        self.sample_mean = rounded.mean(0)

    def restore(self, product: Any) -> Any:
        return product


class TokenScale:
    """GELU's outputs, whose peaks differ too much between tokens to share a scale."""

    spread = 1.0

    def __init__(self, source: Any, sample: np.ndarray) -> None:
        self.peak = ops.maximum(ops.reduce_max(source, [2], True), _constant(LEAST_PEAK))
        peaks = np.maximum(sample.max(1, keepdims=True), LEAST_PEAK)
        scaled = ops.multiply(source, ops.power(self.peak, _constant(-1)))
        self.quantized, rounded = _quantize(scaled, sample / peaks, *GELU_RANGE)
        self.sample_mean = (rounded * peaks).mean(0)

    def restore(self, product: Any) -> Any:
        return ops.multiply(product, self.peak)


def quantize(graph: Any, examples: Sequence[np.ndarray]) -> Any:
    """An int8 copy of `graph`, with ranges taken from its run on `examples`."""
    samples = _layer_inputs(graph.clone(), examples)
    graph = graph.clone()
    inputs: dict[str, FixedScale | TokenScale] = {}
    for layer, sample in zip(_linear_layers(graph), samples, strict=True):
        source = layer.input_value(0)
        name = source.get_node().get_friendly_name()
        if name not in inputs:  # Query, key and value share theirs.
            is_gelu = source.get_node().get_type_name() == "Gelu"
            inputs[name] = (TokenScale if is_gelu else FixedScale)(source, sample)
        _replace_layer(layer, inputs[name], sample.mean(0))
    return graph


def _replace_layer(layer: Any, inputs: FixedScale | TokenScale, true_mean: np.ndarray) -> None:
    weight = layer.input_value(1).get_node().get_data()
    smooth = weight * inputs.spread
    step = np.maximum(np.abs(smooth).max(1, keepdims=True), 1e-12) / 127
    integers = np.round(smooth / step).astype(np.int8)
    stored = ops.multiply(ops.convert(ops.constant(integers), "f32"), _constant(step))
    product = inputs.restore(ops.matmul(inputs.quantized, stored, False, True))

    # This takes back the centring, and the mean error of all the rounding.
    correction = weight @ true_mean - (integers * step) @ inputs.sample_mean
    layer.output(0).replace(ops.add(product, _constant(correction[None, None])).output(0))


def _linear_layers(graph: Any) -> list[Any]:
    return [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        and node.get_transpose_b()
        and len(node.get_input_partial_shape(0)) == 3
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and min(node.input_value(1).get_shape()) >= LEAST_WIDTH
    ]


def _layer_inputs(graph: Any, examples: Sequence[np.ndarray]) -> list[np.ndarray]:
    """What each linear layer receives, as (tokens, channels)."""
    taps = [ops.result(ops.convert(n.input_value(0), "f32")) for n in _linear_layers(graph)]
    if not taps:
        return []
    tapped = openvino.Model(taps, graph.get_parameters())
    run = openvino.Core().compile_model(tapped, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    outputs = [run([example[None]]) for example in examples]
    return [np.concatenate([output[i][0] for output in outputs]) for i in range(len(taps))]


def _quantize(node: Any, sample: np.ndarray, low: float, high: float) -> tuple[Any, np.ndarray]:
    """The node rounded to 256 levels, and the sample rounded likewise."""
    bounds, step = [_constant(low), _constant(high)], (high - low) / 255
    return ops.fake_quantize(node, *bounds, *bounds, 256), np.round(sample / step) * step


def _constant(value: Any) -> Any:
    return ops.constant(np.asarray(value, np.float32))

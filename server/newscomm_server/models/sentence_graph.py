"""Rebuilds the published sentence encoder, a BERT, as an 8-bit ONNX graph that also shows a middle layer."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_LAYERS, _MIDDLE, _HEADS, _WIDTH, _EPSILON = 12, 8, 12, 384, 1e-12


def sentence_encoder(safetensors: Path) -> bytes:
    """From one sentence's `tokens` and their `places`, to each token's `middle` and `last` states."""
    graph = _Graph(load_file(safetensors))
    states = [graph.embedded()]
    for number in range(_LAYERS):
        states.append(graph.layer(states[-1], f"encoder.layer.{number}"))
    outputs = {"middle": states[_MIDDLE], "last": states[-1]}
    whole = helper.make_graph(
        [*graph.nodes, *(helper.make_node("Identity", [state], [name]) for name, state in outputs.items())],
        "newscomm",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("tokens", "places")],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "n", _WIDTH]) for name in outputs],
        graph.weights,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(whole, opset_imports=opsets, ir_version=8).SerializeToString())


def _in_8_bits(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(rows).max(axis=1, keepdims=True) / largest
    return np.rint(rows / scales).astype(np.int8), scales


class _Graph:
    def __init__(self, published: dict[str, np.ndarray]) -> None:
        self.nodes: list[NodeProto] = []
        self.weights: list[TensorProto] = []
        self._published = published

    def embedded(self) -> str:
        words, places, kinds = (
            self._published[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        table, scales = (self._add("Gather", part, "tokens") for part in _in_8_bits(words, 127))
        tokens = self._add("Mul", self._add("Cast", table, to=TensorProto.FLOAT), scales)
        return self._normed(tokens, self._add("Gather", places + kinds[0], "places"), "embeddings")

    def layer(self, state: str, name: str) -> str:
        parts = (self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self._add("com.microsoft:MultiHeadAttention", *parts, num_heads=_HEADS)
        state = self._normed(
            self._dense(attended, f"{name}.attention.output.dense"), state, f"{name}.attention.output"
        )
        wide = self._add("com.microsoft:Gelu", self._dense(state, f"{name}.intermediate.dense"))
        return self._normed(self._dense(wide, f"{name}.output.dense"), state, f"{name}.output")

    def _dense(self, state: str, name: str) -> str:
        # The reduced range keeps processors without VNNI from overflowing.
        rows, scales = _in_8_bits(self._published[f"{name}.weight"], 63)
        bias = self._published[f"{name}.bias"]
        return self._add("com.microsoft:DynamicQuantizeMatMul", state, rows.T, scales.ravel(), "", bias)

    def _normed(self, state: str, skip: str, name: str) -> str:
        gain, bias = (self._published[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._add("com.microsoft:SkipLayerNormalization", state, skip, gain, bias, epsilon=_EPSILON)

    def _add(self, operator: str, *inputs: str | np.ndarray, **options: Any) -> str:
        domain, _, kind = operator.rpartition(":")
        names, output = [self._name(one) for one in inputs], f"x{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **options))
        return output

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        self.weights.append(numpy_helper.from_array(value, f"w{len(self.weights)}"))
        return self.weights[-1].name

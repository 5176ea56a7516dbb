"""Rebuilds the published entailment model, a DeBERTa v3 (He, Gao and Chen, 2021), as an ONNX graph."""

from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors.numpy import load_file

from newscomm_server.models.sketch import Graph

_LAYERS, _HEADS, _HEAD, _EPSILON = 12, 6, 64, 1e-7
_BUCKETS, _FARTHEST = 256, 511


def write(safetensors: Path, path: Path) -> None:
    """From `tokens`, 512 at most, to the `chances` of contradiction, entailment and neither."""
    net = _Deberta(load_file(safetensors))
    tokens = net.input("tokens", TensorProto.INT64)
    # Only the words, which are most of its size, go in 8 bits.
    words = net.weights["embeddings.word_embeddings.weight"]
    steps = np.abs(words).max(axis=1, keepdims=True) / 127
    rows = net.Cast(net.Gather(np.rint(words / steps).astype(np.int8), tokens), to=TensorProto.FLOAT)
    x = net.norm(net.Mul(rows, net.Gather(steps, tokens)), "embeddings")
    places = net.Range(0, net.Size(tokens), 1)
    apart = net.Sub(net.Unsqueeze(places, [1]), places)
    buckets = net.Expand(net.Gather(_buckets(), net.Add(apart, _FARTHEST)), [_HEADS, 1, 1])
    distances = net.norm(net.weights["encoder.rel_embeddings.weight"], "encoder")
    for n in range(_LAYERS):
        x = net.layer(x, distances, buckets, f"encoder.layer.{n}")
    pooled = net.widened(net.Gather(x, [0]), "pooler.dense")
    net.output("chances", net.Softmax(net.linear(pooled, "classifier")))
    net.save(path)


def _buckets() -> np.ndarray:
    """The row for each distance between tokens. Far ones share rows, on a scale of logarithms."""
    apart, near = np.arange(-_FARTHEST, _FARTHEST + 1), _BUCKETS // 2
    far = np.ceil(np.log(abs(apart).clip(near) / near) / np.log(_FARTHEST / near) * (near - 1)) + near
    return np.where(abs(apart) <= near, apart, far * np.sign(apart)).astype(np.int64) + _BUCKETS


class _Deberta(Graph):
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.weights = {name.removeprefix("deberta."): value for name, value in weights.items()}

    def layer(self, x: str, distances: str, buckets: str, name: str) -> str:
        attended = self.linear(self.attention(x, distances, buckets, name), f"{name}.attention.output.dense")
        x = self.norm(self.Add(x, attended), f"{name}.attention.output")
        fed = self.linear(self.widened(x, f"{name}.intermediate.dense"), f"{name}.output.dense")
        return self.norm(self.Add(x, fed), f"{name}.output")

    def attention(self, x: str, distances: str, buckets: str, name: str) -> str:
        """A score has three parts: word to word, word to distance, and distance to word."""

        def heads(rows: str, part: str) -> str:
            projected = self.linear(rows, f"{name}.attention.self.{part}_proj")
            return self.Transpose(self.Reshape(projected, [-1, _HEADS, _HEAD]), perm=[1, 0, 2])

        def products(left: str, right: str) -> str:
            return self.MatMul(left, self.Transpose(right, perm=[0, 2, 1]))

        queries, keys = heads(x, "query"), heads(x, "key")
        scores = self.Sum(
            products(queries, keys),
            self.GatherElements(products(queries, heads(distances, "key")), buckets, axis=2),
            self.GatherElements(products(heads(distances, "query"), keys), buckets, axis=1),
        )
        mixed = self.MatMul(self.Softmax(self.Mul(scores, (3 * _HEAD) ** -0.5)), heads(x, "value"))
        return self.Reshape(self.Transpose(mixed, perm=[1, 0, 2]), [-1, _HEADS * _HEAD])

    def norm(self, x: str | np.ndarray, name: str) -> str:
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.LayerNormalization(x, gain, bias, epsilon=_EPSILON)

    def linear(self, x: str, name: str) -> str:
        return self.Add(self.MatMul(x, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def widened(self, x: str, name: str) -> str:
        return self.BiasGelu(self.MatMul(x, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

"""Rebuilds Whisper as two ONNX graphs in 8 bits: its encoder, and one step of its decoder.

Every row is rounded on a scale of its own, so a window is heard alike whatever else is in its batch.
"""

import json
import shutil
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors.numpy import load_file

from newscomm_server.models.sketch import Graph

_HEAD = 64  # The width of an attention head, in every size of Whisper.
_FRAMES = 1500


def write(published: Path, folder: Path) -> None:
    weights = load_file(published / "model.safetensors")
    rules = json.loads((published / "generation_config.json").read_text())
    _encoder(_Whisper(weights)).save(folder / "encoder.onnx")
    _decoder(_Whisper(weights), rules["alignment_heads"]).save(folder / "decoder.onnx")
    for name in ("tokenizer.json", "generation_config.json", "preprocessor_config.json"):
        shutil.copyfile(published / name, folder / name)


class _Whisper(Graph):
    """The parts of Whisper, which take and give one row for each frame or window."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.weights = {name.removeprefix("model."): value for name, value in weights.items()}
        self.heads = len(self.weights["decoder.layer_norm.bias"]) // _HEAD
        self.layers = range(sum(name.endswith("fc1.bias") for name in weights) // 2)

    def norm(self, x: str, name: str) -> str:
        return self.LayerNormalization(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def peak(self, x: str, axis: int) -> str:
        highest, lowest = self.ReduceMax(x, axes=[axis]), self.ReduceMin(x, axes=[axis])
        return self.Max(highest, self.Neg(lowest), 1e-6)

    def rounded(self, x: str) -> tuple[str, str]:
        """Return rows as bytes about 128, and the step of each."""
        step = self.Div(self.peak(x, 1), 127.0)
        steps = self.Reshape(step, [-1])
        middles = self.Expand(np.uint8(128), self.Shape(steps))
        return self.QuantizeLinear(x, steps, middles, axis=0), step

    def product(self, rounded: tuple[str, str], name: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        # Without VNNI, x86 adds each two products in 16 bits, so two neighbours may come to 128 at most.
        step = np.maximum(abs(matrix), abs(matrix[::2] + matrix[1::2]).repeat(2, 0)).max(0) / 127 + 1e-12
        whole = np.round(matrix / step).astype(np.int8)
        return self.Mul(self.MatMulIntegerToFloat(rounded[0], whole, 1.0, step, np.uint8(128)), rounded[1])

    def linear(self, rounded: tuple[str, str], name: str) -> str:
        x, bias = self.product(rounded, name), self.weights.get(f"{name}.bias")
        return x if bias is None else self.Add(x, bias)

    def attended(self, x: str, heard: str, name: str) -> str:
        rows = self.Reshape(heard, [-1, self.heads * _HEAD])
        return self.Add(x, self.linear(self.rounded(rows), f"{name}.out_proj"))

    def projections(self, x: str, name: str, which: str, shape: list[int]) -> list[str]:
        rounded = self.rounded(self.norm(x, f"{name}_layer_norm"))
        return [self.Reshape(self.linear(rounded, f"{name}.{one}_proj"), shape) for one in which]

    def fed_forward(self, x: str, layer: str) -> str:
        wide = self.product(self.rounded(self.norm(x, f"{layer}.final_layer_norm")), f"{layer}.fc1")
        wide = self.BiasGelu(wide, self.weights[f"{layer}.fc1.bias"])
        return self.Add(x, self.linear(self.rounded(wide), f"{layer}.fc2"))


def _encoder(net: _Whisper) -> Graph:
    """From `mel` (1, 80, up to 3000) to the keys and values that each layer of the decoder attends to.

    They are bytes too, since the decoder reads all of them for every token.
    """
    x = net.input("mel")
    for stride in (1, 2):
        kernel, bias = (net.weights[f"encoder.conv{stride}.{part}"] for part in ("weight", "bias"))
        x = net.Conv(x, kernel, bias, pads=[1, 1], strides=[stride])
        x = net.Mul(net.Mul(x, net.Add(net.Erf(net.Div(x, 2**0.5)), 1.0)), 0.5)
    places = net.Slice(net.weights["encoder.embed_positions.weight"], [0], net.Shape(x, start=2))
    x = net.Add(net.Transpose(net.Squeeze(x, [0])), places)
    for layer in (f"encoder.layers.{n}" for n in net.layers):
        parts = net.projections(x, f"{layer}.self_attn", "qkv", [1, -1, net.heads * _HEAD])
        x = net.attended(x, net.MultiHeadAttention(*parts, num_heads=net.heads), f"{layer}.self_attn")
        x = net.fed_forward(x, layer)
    rounded = net.rounded(net.norm(x, "encoder.layer_norm"))
    # Windows of any length can share a batch, as all are padded and the padding is masked.
    missing = net.Concat([0, 0], net.Sub([_FRAMES], net.Shape(x, end=1)), [0], axis=0)
    is_padding = net.GreaterOrEqual(np.arange(_FRAMES).reshape(1, 1, 1, -1), net.Shape(x, end=1))
    net.output("mask", net.Where(is_padding, -1e4, 0.0))
    for n in net.layers:
        for name, order in (("keys", [0, 2, 3, 1]), ("values", [0, 2, 1, 3])):
            rows = net.linear(rounded, f"decoder.layers.{n}.encoder_attn.{name[0]}_proj")
            step = net.Div(net.peak(rows, 0), 127.0)
            whole = net.Pad(net.QuantizeLinear(net.Div(rows, step), 1.0, np.int8(0)), missing)
            net.output(f"{name}{n}", net.Transpose(net.Reshape(whole, [1, -1, net.heads, _HEAD]), perm=order))
            net.output(f"{name}_step{n}", net.Reshape(step, [1, net.heads, 1, _HEAD]))
    return net


def _decoder(net: _Whisper, alignment_heads: list[list[int]]) -> Graph:
    """From a token for each window to the `logits` of the next, and the `attention` that tells its time."""
    tokens, position = net.input("tokens", TensorProto.INT64), net.input("position", TensorProto.INT64)
    table = net.weights["decoder.embed_tokens.weight"].astype(np.float16)  # As it was trained.
    embedded = net.Cast(net.Gather(table, tokens), to=TensorProto.FLOAT)
    x = net.Add(embedded, net.Gather(net.weights["decoder.embed_positions.weight"], position))
    mask = net.input("mask")
    by_head, timing, past = [-1, net.heads, 1, _HEAD], [], {}
    for n in net.layers:
        layer = f"decoder.layers.{n}"
        query, *new = net.projections(x, f"{layer}.self_attn", "qkv", by_head)
        for name, one in zip((f"past_keys{n}", f"past_values{n}"), new, strict=True):
            past[name] = net.Concat(net.input(name), one, axis=2)
        scores = net.MatMul(query, net.Transpose(past[f"past_keys{n}"], perm=[0, 1, 3, 2]))
        heard = net.MatMul(net.Softmax(net.Mul(scores, _HEAD**-0.5)), past[f"past_values{n}"])
        x = net.attended(x, heard, f"{layer}.self_attn")
        (query,) = net.projections(x, f"{layer}.encoder_attn", "q", by_head)
        attention, heard = _attend_to_sound(net, query, mask, n)
        if heads := [head for at, head in alignment_heads if at == n]:
            timing.append(net.Gather(attention, heads, axis=1))
        x = net.fed_forward(net.attended(x, heard, f"{layer}.encoder_attn"), layer)
    net.output("logits", net.product(net.rounded(net.norm(x, "decoder.layer_norm")), "decoder.embed_tokens"))
    net.output("attention", net.Squeeze(net.Concat(*timing, axis=1), [2]))
    for name, value in past.items():
        net.output(f"next_{name}", value)
    return net


def _attend_to_sound(net: _Whisper, query: str, mask: str, n: int) -> tuple[str, str]:
    """What multiplies the keys and values has 7 bits, lest the sums of 16 bits overflow."""
    keys, values = (net.input(f"{name}{n}", TensorProto.INT8) for name in ("keys", "values"))
    query = net.Mul(query, net.input(f"keys_step{n}"))
    step = net.Div(net.peak(query, 3), 63.0)
    whole = net.QuantizeLinear(net.Div(query, step), 1.0, np.uint8(64))
    scores = net.Cast(net.MatMulInteger(whole, keys, np.uint8(64)), to=TensorProto.FLOAT)
    attention = net.Softmax(net.Add(net.Mul(scores, net.Mul(step, _HEAD**-0.5)), mask))
    # Much of the attention is spread too thin for 7 bits, so a second row holds what the first leaves.
    step = net.Div(net.ReduceMax(attention, axes=[3]), 127.0)
    exact = net.Div(attention, step)
    coarse = net.Floor(exact)
    fine = net.Mul(net.Sub(exact, coarse), 127.0)
    whole = net.Concat(*(net.QuantizeLinear(row, 1.0, np.uint8(0)) for row in (coarse, fine)), axis=2)
    rows = net.Cast(net.MatMulInteger(whole, values), to=TensorProto.FLOAT)
    heard = net.ReduceSum(net.Mul(rows, [[1], [1 / 127]]), [2])
    return attention, net.Mul(net.Mul(heard, step), net.input(f"values_step{n}"))

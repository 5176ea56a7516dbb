"""Rebuilds the published models as the ONNX graphs that the analysis runs. It happens once a machine."""

import io
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from librosa.filters import mel
from numpy.lib.stride_tricks import sliding_window_view
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor
from onnxruntime.quantization import quantize_dynamic

from newscomm_server.models.checkpoint import read_checkpoint

_WIDTH = 256
Shape = list[str | int]


def _weights(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def _model(
    nodes: list[onnx.NodeProto], inputs: dict[str, Shape], output: Shape, weights: dict[str, np.ndarray]
) -> onnx.ModelProto:
    kinds = {"lengths": TensorProto.INT32}
    graph = helper.make_graph(
        nodes,
        "newscomm",
        [helper.make_tensor_value_info(n, kinds.get(n, TensorProto.FLOAT), s) for n, s in inputs.items()],
        [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, output)],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def speech_detector(silero: Path) -> bytes:
    """Return Silero from `spectra` (frames, 4 x 129 magnitudes) on.

    Its convolutions slide over only four steps, and run four times faster written out as matrices.
    """
    published, steps = _weights(onnx.load(silero)), 4
    weights = {name: published[f"onnx::LSTM_{209 + n}"] for n, name in enumerate("wrb")}
    weights |= {"out": published["output.weight"][:, :, 0].T, "axis1": np.array([1], np.int64)}
    nodes = []
    for n, stride in enumerate((1, 2, 2, 1)):
        kernel = published[f"encoder.{n}.weight"]
        impulses = np.eye(steps * kernel.shape[1], dtype=np.float32).reshape(-1, steps, kernel.shape[1])
        taps = sliding_window_view(np.pad(impulses, ((0, 0), (1, 1), (0, 0))), 3, axis=1)[:, ::stride]
        steps = taps.shape[1]
        weights[f"m{n}"] = np.tensordot(taps, kernel, ((2, 3), (1, 2))).reshape(len(impulses), -1)
        weights[f"c{n}"] = np.tile(published[f"encoder.{n}.bias"], steps)
        nodes += [
            helper.make_node("Gemm", [f"x{n}" if n else "spectra", f"m{n}", f"c{n}"], [f"y{n}"]),
            helper.make_node("Relu", [f"y{n}"], [f"x{n + 1}"]),
        ]
    nodes += [
        helper.make_node("Unsqueeze", ["x4", "axis1"], ["sequence"]),
        helper.make_node("LSTM", ["sequence", "w", "r", "b"], ["states"], hidden_size=128),
        helper.make_node("Flatten", ["states"], ["flat"]),
        helper.make_node("Relu", ["flat"], ["active"]),
        helper.make_node("Gemm", ["active", "out", "offset"], ["logit"]),
        helper.make_node("Sigmoid", ["logit"], ["speech"]),
    ]
    weights["offset"] = published["output.bias"]
    return bytes(_model(nodes, {"spectra": ["frames", 516]}, ["frames", 1], weights).SerializeToString())


def segmenter_filters(segmenter: Path) -> bytes:
    """Return the segmenter's first layer, which overlapping windows can share, as a numpy archive."""
    published, name = _weights(onnx.load(segmenter)), "/sincnet/conv1d.0/Concat_2_output_0"
    archive = io.BytesIO()
    gain, offset = published["sincnet.wav_norm1d.weight"], published["sincnet.wav_norm1d.bias"]
    np.savez(archive, filters=published[name][:, 0], gain=gain, offset=offset)
    return archive.getvalue()


def segmenter_body(segmenter: Path) -> bytes:
    """Return the rest of the segmenter, from `bands` (windows, 80, steps) on, in 8 bits."""
    model, cut = onnx.load(segmenter), "/sincnet/pool1d.0/MaxPool_output_0"
    model.graph.value_info.append(helper.make_tensor_value_info("bands", TensorProto.FLOAT, ["n", 80, "t"]))
    for node in model.graph.node:
        node.input[:] = ["bands" if name == cut else name for name in node.input]
    body = Extractor(model).extract_model(["bands"], ["logits"])
    return _quantized(body, [node.name for node in body.graph.node if node.op_type == "LSTM"])


def voice_encoder(checkpoint: bytes) -> bytes:
    """Return Resemblyzer's GE2E encoder, from `power` (frames, clips, 201) and `lengths` to (clips, 256)."""
    state = read_checkpoint(checkpoint)["model_state"]

    def gates(name: str) -> np.ndarray:
        # torch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        parts = np.split(state[f"lstm.{name}"], 4)
        return np.concatenate([parts[index] for index in (0, 3, 1, 2)])[None]

    weights = {
        "mel": mel(sr=16_000, n_fft=400, n_mels=40).T,
        "projection": state["linear.weight"].T,
        "offset": state["linear.bias"],
        "axis0": np.array([0], np.int64),
        "axis1": np.array([1], np.int64),
    }
    nodes = [helper.make_node("MatMul", ["power", "mel"], ["x0"])]
    for n in range(3):
        weights[f"w{n}"], weights[f"r{n}"] = gates(f"weight_ih_l{n}"), gates(f"weight_hh_l{n}")
        weights[f"b{n}"] = np.hstack([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")])
        inputs = [f"x{n}", f"w{n}", f"r{n}", f"b{n}", "lengths"]
        nodes += [
            helper.make_node("LSTM", inputs, [f"y{n}", f"h{n}"], f"lstm{n}", hidden_size=_WIDTH),
            helper.make_node("Squeeze", [f"y{n}", "axis1"], [f"x{n + 1}"]),
        ]
    nodes += [
        helper.make_node("Squeeze", ["h2", "axis0"], ["last"]),
        helper.make_node("Gemm", ["last", "projection", "offset"], ["projected"]),
        helper.make_node("Relu", ["projected"], ["voices"]),
    ]
    model = _model(
        nodes, {"power": ["frames", "clips", 201], "lengths": ["clips"]}, ["clips", _WIDTH], weights
    )
    # The first layer sees raw power, whose range does not fit in 8 bits.
    return _quantized(model, ["lstm1", "lstm2"])


def _quantized(model: onnx.ModelProto, nodes: list[str]) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        logging.disable(logging.WARNING)  # The quantizer gives advice on the root logger.
        try:
            # The reduced range keeps processors without VNNI from overflowing.
            quantize_dynamic(model, path, nodes_to_quantize=nodes, reduce_range=True, per_channel=True)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()

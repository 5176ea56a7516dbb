"""Converts Resemblyzer's GE2E voice encoder (Wan and others, 2018) to ONNX. It runs once a machine."""

import io
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from librosa.filters import mel
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

_WIDTH = 256


def convert(checkpoint: bytes) -> bytes:
    """Return a graph from `power` (frames, clips, 201 bins) and `lengths` to `voices` (clips, 256)."""
    state = torch.load(io.BytesIO(checkpoint), map_location="cpu", weights_only=True)["model_state"]

    def gates(name: str) -> np.ndarray:
        # torch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        parts = np.split(state[f"lstm.{name}"].numpy(), 4)
        return np.concatenate([parts[index] for index in (0, 3, 1, 2)])[None]

    weights = {
        "mel": mel(sr=16_000, n_fft=400, n_mels=40).T,
        "projection": state["linear.weight"].numpy().T,
        "offset": state["linear.bias"].numpy(),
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
    graph = helper.make_graph(
        nodes,
        "ge2e",
        [
            helper.make_tensor_value_info("power", TensorProto.FLOAT, ["frames", "clips", 201]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["clips"]),
        ],
        [helper.make_tensor_value_info("voices", TensorProto.FLOAT, ["clips", _WIDTH])],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "ge2e.onnx"
        logging.disable(logging.WARNING)  # The quantizer gives advice on the root logger.
        try:
            # The first layer sees raw power, whose range does not fit in 8 bits.
            quantize_dynamic(model, path, nodes_to_quantize=["lstm1", "lstm2"], reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()

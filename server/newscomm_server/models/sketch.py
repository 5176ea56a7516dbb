"""Writes an ONNX graph as plain calls."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, save_model

_CONTRIBUTED = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}


class Graph:
    """`graph.Add(a, b)` adds that operator and returns its result's name. Inputs are names or constants."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        def add(*inputs: Any, output: str = "", **attributes: Any) -> str:
            names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
            output = output or f"result{len(self._nodes)}"
            domain = "com.microsoft" if operator in _CONTRIBUTED else ""
            self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
            return output

        return add

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == float else array
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self._outputs.append(helper.make_empty_tensor_value_info(self.Identity(value, output=name)))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, "newscomm", self._inputs, self._outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        save_model(helper.make_model(graph, opset_imports=operators, ir_version=8), path)

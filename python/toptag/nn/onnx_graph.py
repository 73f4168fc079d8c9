"""Writes ONNX graphs node by node.

Torch's exporter takes longer than a small training, and cannot keep LorentzNet's work on pairs in
one piece, which is what lets the C++ core put its own kernel in that place.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from torch import Tensor, nn

DOMAIN = "toptag"
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid(DOMAIN, 1)]
IR_VERSION = 9
FLOAT, DOUBLE = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE


class OnnxGraph:
    """`graph.Add(a, b)` adds a node and returns its output's name. Non-names become constants."""

    def __init__(self, halved: bool = False) -> None:
        """With `halved`, the weights of layers are stored as float16."""
        self._halved = halved
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self.functions: list[onnx.FunctionProto] = []
        self._names = (f"t{number}" for number in count())

    def input(self, name: str, shape: Sequence[int | str], meaning: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, FLOAT, shape, meaning))
        return name

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(operator, inputs, **attributes)[0]

    def node(
        self, operator: str, inputs: Sequence[Any], outputs: int = 1, **attributes: Any
    ) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [next(self._names) for _ in range(outputs)]
        self._nodes.append(helper.make_node(operator, names, results, **attributes))
        return results

    def _constant(self, value: Any) -> str:
        if self._halved and isinstance(value, nn.Parameter):
            return self.Cast(value.half(), to=FLOAT)
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        return self.Constant(value=numpy_helper.from_array(array))

    def layer(self, values: str, layer: nn.Module) -> str:
        """One of Torch's own layers, in eval mode."""
        match layer:
            case nn.Sequential():
                return reduce(self.layer, layer, values)
            case nn.Linear():
                return self.Gemm(values, layer.weight, layer.bias, transB=1)
            case nn.BatchNorm1d():
                parameters = layer.weight, layer.bias, layer.running_mean, layer.running_var
                return self.BatchNormalization(values, *parameters, epsilon=layer.eps)
            case nn.LayerNorm():
                return self.LayerNormalization(values, layer.weight, layer.bias, epsilon=layer.eps)
            case nn.ReLU():
                return self.Relu(values)
            case nn.Dropout():
                return values
        raise NotImplementedError(type(layer))

    def as_function(
        self, name: str, inputs: Sequence[str], outputs: Sequence[str], attributes: Sequence[str]
    ) -> onnx.FunctionProto:
        return helper.make_function(
            DOMAIN, name, inputs, outputs, self._nodes, OPSETS[:1], attributes
        )

    def as_model(self, logits: str, jets: int | str, description: str) -> onnx.ModelProto:
        """With the top probability of each of `jets` as its output."""
        top = self.Gather(self.Softmax(logits), 1, axis=1)
        self._nodes.append(helper.make_node("Identity", [top], ["probability"]))
        output = helper.make_tensor_value_info(
            "probability", FLOAT, [jets], "That it is a top jet."
        )
        return helper.make_model(
            helper.make_graph(self._nodes, "toptag", self._inputs, [output]),
            functions=self.functions,
            opset_imports=OPSETS,
            ir_version=IR_VERSION,
            producer_name="toptag",
            doc_string=description,
        )

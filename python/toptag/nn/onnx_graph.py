"""Writes ONNX graphs node by node, for the networks that have kernels in the C++ core.

Torch's exporter cannot keep a convolution, or LorentzNet's work on pairs, in one function, which is
what lets the core put its own kernel in that place.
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
OPSET = 18
OUTPUT = "probability"
OPSETS = [helper.make_opsetid("", OPSET), helper.make_opsetid(DOMAIN, 1)]
IR_VERSION = 9
FLOAT, DOUBLE = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE


class OnnxGraph:
    """`graph.Add(a, b)` adds a node and returns its output's name. Non-names become constants."""

    def __init__(self) -> None:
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
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        return self.Constant(value=numpy_helper.from_array(array))

    def layer(self, values: str, layer: nn.Module) -> str:
        """One of Torch's own layers, in eval mode."""
        match layer:
            case nn.Sequential():
                return reduce(self.layer, layer, values)
            case nn.Linear():
                return self.Gemm(values, layer.weight, layer.bias, transB=1)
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

    def as_model(
        self, logits: str, outputs: slice, jets: int | str, description: str
    ) -> onnx.ModelProto:
        """Its output is the probability of the classes `outputs`, for each of `jets`."""
        classes = list(range(outputs.start, outputs.stop))
        is_one = len(classes) == 1
        chosen = self.Gather(self.Softmax(logits), classes[0] if is_one else classes, axis=1)
        self._nodes.append(helper.make_node("Identity", [chosen], [OUTPUT]))
        shape = [jets] if is_one else [jets, len(classes)]
        output = helper.make_tensor_value_info(OUTPUT, FLOAT, shape)
        return helper.make_model(
            helper.make_graph(self._nodes, "toptag", self._inputs, [output]),
            functions=self.functions,
            opset_imports=OPSETS,
            ir_version=IR_VERSION,
            producer_name="toptag",
            doc_string=description,
        )

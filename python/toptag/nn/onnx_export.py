"""A network as an ONNX model, by Torch's own exporter."""

import copy
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from toptag.nn.onnx_graph import FLOAT, IR_VERSION, OPSET, OUTPUT


class _Probabilities(nn.Module):
    def __init__(self, network: nn.Module, outputs: slice) -> None:
        super().__init__()
        self.network, self.outputs = network, outputs

    def forward(self, *inputs: Tensor) -> Tensor:
        probabilities: Tensor = self.network(*inputs).softmax(1)[:, self.outputs]
        return probabilities[:, 0] if probabilities.shape[1] == 1 else probabilities


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's remarks are about Torch's own internals."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.setLevel(level)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store as float16 those that lose nothing by it. The runtime widens them as it loads."""
    for weight in graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.ndim and (values == np.float16(values)).all():
            name, stored = weight.name, f"{weight.name}.float16"
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), stored))
            graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=FLOAT))


def export_model(
    network: nn.Module, example: Mapping[str, Tensor], outputs: slice, dtype: torch.dtype | None
) -> onnx.ModelProto:
    """For any number of jets, with inputs named and shaped as in `example`.

    The weights are rounded to `dtype`, if that is given.
    """
    model = _Probabilities(copy.deepcopy(network), outputs).to("cpu", dtype).float().eval()
    jets = torch.export.Dim("jets")
    with _quietly():
        program = torch.onnx.export(
            model,
            tuple(example.values()),
            input_names=list(example),
            output_names=[OUTPUT],
            opset_version=OPSET,
            dynamic_shapes=(tuple({0: jets} for _ in example),),
            verbose=False,
        )
    assert program
    proto: onnx.ModelProto = program.model_proto
    graph = proto.graph
    # These notes hold stack traces, and with them the paths of this installation.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    _halve_weights(graph)
    proto.ir_version = IR_VERSION
    return proto

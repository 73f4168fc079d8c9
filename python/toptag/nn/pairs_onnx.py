"""`Pairs.invariants` and `Pairs.exchange` for one jet, as an ONNX function.

Any ONNX runtime can run its body. toptag's C++ core runs the fused kernel under its name instead.
"""

import numpy as np
import onnx

from toptag._base import MAX_DISPLACEMENT, PAIR_STRIDE, PAIR_WIDTH
from toptag.nn.onnx_graph import DOUBLE, FLOAT, OnnxGraph

EXCHANGE = "Exchange"
METRIC = np.array([[1.0], [-1], [-1], [-1]])


def compress(graph: OnnxGraph, values: str, one: object) -> str:
    return graph.Mul(graph.Sign(values), graph.Log(graph.Add(graph.Abs(values), one)))


def exchange_function() -> onnx.FunctionProto:
    """From x (nodes, 4), own and other (nodes, 80) and `weight_rows`, to sums and displacements."""
    g = OnnxGraph()
    # The order is that of weight_rows. Matrices take the padded rows, whose last places are 0.
    sizes = [PAIR_WIDTH, PAIR_WIDTH, 2, 1, 1, 1, 1, 1]
    message, shift, slopes, message_bias, gate, gate_bias, shift_bias, shift_weight = g.node(
        "Split", ["weights", sizes], len(sizes)
    )
    message, shift = (g.Pad(m, [0, 0, PAIR_STRIDE - PAIR_WIDTH, 0]) for m in (message, shift))

    x_i, x_j = g.Unsqueeze("x", [1]), g.Unsqueeze("x", [0])
    apart = g.Sub(x_i, x_j)
    raw = g.Concat(g.MatMul(g.Mul(apart, apart), METRIC), g.MatMul(g.Mul(x_i, x_j), METRIC), axis=2)
    psi = g.Cast(compress(g, raw, 1.0), to=FLOAT)
    nodes = g.Gather(g.Shape("x"), 0)
    index = g.Range(0, nodes, 1)
    linked = g.Cast(
        g.Not(g.Equal(g.Unsqueeze(index, [1, 2]), g.Unsqueeze(index, [0, 2]))), to=FLOAT
    )

    hidden = g.Relu(g.Add(g.Add(g.Unsqueeze("own", [1]), "other"), g.MatMul(psi, slopes)))
    ungated = g.Relu(g.Add(g.MatMul(hidden, message), message_bias))
    logit = g.Add(g.MatMul(ungated, g.Transpose(gate)), g.ReduceSum(gate_bias))
    gated = g.Mul(ungated, g.Mul(g.Sigmoid(logit), linked))
    shifts = g.MatMul(g.Relu(g.Add(g.MatMul(gated, shift), shift_bias)), g.Transpose(shift_weight))
    steps = g.Clip(g.Mul(apart, g.Cast(shifts, to=DOUBLE)), -MAX_DISPLACEMENT, MAX_DISPLACEMENT)
    moved = g.Div(g.ReduceSum(steps, [1], keepdims=0), g.Cast(g.Sub(nodes, 1), to=DOUBLE))
    sums = g.ReduceSum(gated, [1], keepdims=0)
    # "moves" is 0 where nothing reads the displacements. Only the fused kernel needs telling.
    return g.as_function(EXCHANGE, ["x", "own", "other", "weights"], [sums, moved], ["moves"])

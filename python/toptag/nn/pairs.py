"""LorentzNet's work on the pairs of nodes within each jet.

Nodes of all jets lie end to end. `FusedPairs` does the work in C++ on a CPU, and `TiledPairs` in
Torch operations on any device. Each keeps values of pairs in a layout of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from toptag._base import PAIR_STRIDE, PAIR_WIDTH, PairBatch


@dataclass(frozen=True)
class MessageLayers:
    """What follows phi_e's first layer. The last block has no shift."""

    message: nn.Linear
    gate: nn.Linear
    shift: tuple[nn.Linear, nn.Linear] | None


class Pairs(Protocol):
    def invariants(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """psi of each pair's squared distance and product (..., 2), and their sums (nodes, 2)."""

    def exchange(
        self,
        x: Tensor,
        own: Tensor,
        other: Tensor,
        psi: Tensor,
        slopes: Tensor,
        layers: MessageLayers,
    ) -> tuple[Tensor, Tensor | None]:
        """Each node's summed messages (nodes, 72) and mean displacement (nodes, 4).

        The input of phi_e's first ReLU for the pair (i, j) is own[i] + other[j] + psi @ slopes.
        """


def compress(values: Tensor) -> Tensor:
    """LorentzNet's psi, written so that its slope at 0 is 1."""
    sign = 1 - 2 * (values < 0).to(values.dtype)
    return sign * torch.log(1 + sign * values)


class _Kernel(torch.autograd.Function):
    """A C++ function on arrays, whose backward twin takes its inputs and output gradients."""

    @staticmethod
    def forward(
        ctx: Any, forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Tensor
    ) -> Any:
        ctx.kernel = backward
        ctx.save_for_backward(*inputs)
        return _call(forward, *inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return None, None, *_call(ctx.kernel, *ctx.saved_tensors, *gradients)


def _call(kernel: Callable[..., Any], *tensors: Tensor) -> tuple[Tensor, ...]:
    return tuple(map(torch.from_numpy, kernel(*(t.detach().contiguous().numpy() for t in tensors))))


def _apply(
    forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Tensor
) -> tuple[Tensor, ...]:
    outputs: tuple[Tensor, ...] = _Kernel.apply(forward, backward, *inputs)
    return outputs


def padded(rows: Tensor) -> Tensor:
    return functional.pad(rows, (0, PAIR_STRIDE - PAIR_WIDTH))


def weight_rows(slopes: Tensor, layers: MessageLayers) -> Tensor:
    """A block's weights in the order of `pairs::Row` in the C++ core."""
    # The last block fills the places of the shift with weights that the kernel does not read.
    first, second = layers.shift or (layers.message, layers.gate)
    gate_bias = functional.pad(layers.gate.bias, (0, PAIR_WIDTH - 1))
    rows = [layers.message.weight.T, first.weight.T, slopes, layers.message.bias]
    return padded(torch.vstack([*rows, layers.gate.weight, gate_bias, first.bias, second.weight]))


class FusedPairs:
    def __init__(self, sizes: Tensor, mixed: bool) -> None:
        """With `mixed`, matrix products take bfloat16 operands if the processor has them."""
        self._batch = PairBatch(sizes.tolist(), torch.get_num_threads())
        self._mixed = mixed

    def invariants(self, x: Tensor) -> tuple[Tensor, Tensor]:
        psi, sums = _apply(self._batch.invariants, self._batch.invariants_backward, x)
        return psi, sums

    def exchange(
        self,
        x: Tensor,
        own: Tensor,
        other: Tensor,
        psi: Tensor,
        slopes: Tensor,
        layers: MessageLayers,
    ) -> tuple[Tensor, Tensor | None]:
        batch, moves = self._batch, layers.shift is not None
        sums, shifts = _apply(
            partial(batch.messages, moves, self._mixed),
            partial(batch.messages_backward, moves, self._mixed),
            padded(own),
            padded(other),
            psi,
            weight_rows(slopes, layers),
        )
        moved = (
            _apply(batch.displacement, batch.displacement_backward, x, shifts)[0] if moves else None
        )
        return sums[:, :PAIR_WIDTH], moved

"""LorentzNet's pairs in Torch operations, as a GPU takes them.

Each jet's matrix of pairs is cut into small square tiles. That leaves little padding, and nodes'
values are copied and summed once a tile instead of once a pair.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from toptag._base import MAX_DISPLACEMENT
from toptag.nn.pairs import MessageLayers, compress

TILE = 8
LinearMap = Callable[[Tensor], Tensor]


class _WithAdjoint(torch.autograd.Function):
    """Torch's own gradient of a copy adds in no fixed order on a GPU, or sorts anew each time."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, forward: LinearMap, adjoint: LinearMap) -> Tensor:
        ctx.adjoint = adjoint
        return forward(values)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return ctx.adjoint(gradients[0]), None, None


@dataclass(frozen=True)
class Side:
    """The rows of all tiles, or their columns."""

    nodes: Tensor
    """(tiles, TILE): the node in each slot, and any node as padding."""
    slots: Tensor
    """Those that are not padding, in the order of their nodes."""
    starts: Tensor
    """Where each node's begin among them."""

    @classmethod
    def of(cls, nodes: Tensor, is_real: Tensor, count: int) -> Self:
        slots = is_real.flatten().nonzero()[:, 0]
        ordered, order = nodes.flatten()[slots].sort(stable=True)
        starts = torch.searchsorted(ordered, torch.arange(count, device=nodes.device))
        return cls(nodes * is_real, slots[order], starts)

    def spread(self, of_nodes: Tensor) -> Tensor:
        """From (nodes, width) to (tiles, TILE, width)."""
        out: Tensor = _WithAdjoint.apply(of_nodes, self._spread, self._summed)
        return out

    def summed(self, of_slots: Tensor) -> Tensor:
        """Back to (nodes, width). The padding must have been multiplied by zero."""
        out: Tensor = _WithAdjoint.apply(of_slots, self._summed, self._spread)
        return out

    def _spread(self, of_nodes: Tensor) -> Tensor:
        return functional.embedding(self.nodes, of_nodes)

    def _summed(self, of_slots: Tensor) -> Tensor:
        return functional.embedding_bag(self.slots, of_slots.flatten(0, 1), self.starts, mode="sum")


def _minkowski(a: Tensor, b: Tensor) -> Tensor:
    product = a * b
    return product[..., 0] - product[..., 1:].sum(-1)


def _invariants(own: Tensor, other: Tensor, linked: Tensor) -> tuple[Tensor, Tensor]:
    own, other = own[:, :, None], other[:, None]
    apart = own - other
    psi = compress(torch.stack([_minkowski(apart, apart), _minkowski(own, other)], -1)) * linked
    return psi, psi.sum(2)


def _messages(
    own: Tensor, other: Tensor, psi: Tensor, slopes: Tensor, linked: Tensor, layers: MessageLayers
) -> tuple[Tensor, Tensor | None]:
    """Their sums along each row, and each pair's shift."""
    hidden = psi.to(own.dtype) @ slopes
    hidden = hidden + own.to(hidden.dtype)[:, :, None] + other.to(hidden.dtype)[:, None]
    ungated = layers.message(hidden.relu()).relu()
    gated = ungated * (layers.gate(ungated).sigmoid() * linked)
    shifts = layers.shift and layers.shift[1](layers.shift[0](gated).relu()) * linked
    return gated.sum(2, dtype=own.dtype), shifts


def _steps(own: Tensor, other: Tensor, shifts: Tensor) -> Tensor:
    steps = (own[:, :, None] - other[:, None]) * shifts
    return steps.clamp(-MAX_DISPLACEMENT, MAX_DISPLACEMENT).sum(2)


class TiledPairs:
    def __init__(self, sizes: Tensor) -> None:
        device, ends = sizes.device, sizes.cumsum(0)
        sides = (sizes + TILE - 1) // TILE
        jet = torch.repeat_interleave(sides**2)
        place = torch.arange(len(jet), device=device) - ((sides**2).cumsum(0) - sides**2)[jet]
        corners = (ends - sizes)[jet] + TILE * torch.stack(
            [place // sides[jet], place % sides[jet]]
        )
        nodes = corners[..., None] + torch.arange(TILE, device=device)
        is_real = nodes < ends[jet, None]
        self._partners = torch.repeat_interleave(sizes - 1, sizes).clamp(min=1)[:, None]
        self._rows, self._columns = (
            Side.of(nodes[side], is_real[side], len(self._partners)) for side in range(2)
        )
        are_two = nodes[0, :, :, None] != nodes[1, :, None]
        self._linked = (are_two & is_real[0, :, :, None] & is_real[1, :, None])[..., None]

    def invariants(self, x: Tensor) -> tuple[Tensor, Tensor]:
        psi, sums = _invariants(self._rows.spread(x), self._columns.spread(x), self._linked)
        return psi, self._rows.summed(sums)

    def exchange(
        self,
        x: Tensor,
        own: Tensor,
        other: Tensor,
        psi: Tensor,
        slopes: Tensor,
        layers: MessageLayers,
    ) -> tuple[Tensor, Tensor | None]:
        rows, columns = self._rows, self._columns
        sums, shifts = _messages(
            rows.spread(own), columns.spread(other), psi, slopes, self._linked, layers
        )
        if shifts is None:
            return rows.summed(sums), None
        steps = _steps(rows.spread(x), columns.spread(x), shifts)
        return rows.summed(sums), rows.summed(steps) / self._partners

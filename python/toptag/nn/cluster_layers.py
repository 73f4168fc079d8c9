"""What the two generations of swift share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from toptag._base import CLUSTER_MASS_UNIT

LEAST_SQUARED_MASS = 1e-4


class OnRows(nn.Sequential):
    """Its layers see a matrix, which lets ONNX Runtime fuse each product, bias and ReLU."""

    def forward(self, input: Tensor) -> Tensor:
        rows: Tensor = nn.Sequential.forward(self, input.flatten(0, -2))  # type: ignore[no-untyped-call]
        return rows.reshape(-1, *input.shape[1:-1], rows.shape[1])


def two_layers(inputs: int, hidden: int, outputs: int, dropout: float = 0) -> nn.Sequential:
    between = nn.Sequential(nn.ReLU(), nn.Dropout(dropout))
    return OnRows(nn.Linear(inputs, hidden), between, nn.Linear(hidden, outputs))


class Block(nn.Module):
    def __init__(self, width: int, dropout: float = 0) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.values = nn.Linear(width, width)
        self.update = two_layers(2 * width, 2 * width, width, dropout)

    def forward(self, h: Tensor, attention: Tensor) -> Tensor:
        """From h (jets, items, width) and attention (jets, heads, items, items)."""
        own = self.norm(h)
        values = self.values(own).unflatten(2, (attention.shape[1], -1)).transpose(1, 2)
        others = (attention @ values).transpose(1, 2).flatten(2)
        out: Tensor = h + self.update(torch.cat([own, others], 2))
        return out


def by_head(of_pairs: Tensor) -> Tensor:
    """From (jets, items, items, heads) to (jets, heads, items, items)."""
    return of_pairs.permute(0, 3, 1, 2).contiguous()


def focused(h: Tensor, focus: Tensor) -> Tensor:
    """The mean of the items h, weighted by the softmax of `focus`, of shape (jets, items, 1)."""
    return (focus.softmax(1).transpose(1, 2) @ h)[:, 0]


def learnt_masses(
    products: Tensor, members: Tensor, peaks: Sequence[tuple[float, float]]
) -> list[Tensor]:
    """Of sums of the clusters' momenta: their logarithms, and their nearness to each peak.

    `members` are the logits of each cluster's share in each sum, and `peaks` are centres and widths
    in GeV.
    """
    with torch.autocast(products.device.type, enabled=False):
        shares = members.float().sigmoid()
        # No product is negative, so nothing cancels.
        masses = ((products @ shares * shares).sum(1) + LEAST_SQUARED_MASS).sqrt()
        pulls = [(masses * CLUSTER_MASS_UNIT - centre) / width for centre, width in peaks]
        return [masses.log(), *(2 / (1 + pull**2) for pull in pulls)]

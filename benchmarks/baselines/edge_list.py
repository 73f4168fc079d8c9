"""LorentzNet the plain way, with one row of every tensor for each edge."""

import copy
import math

import torch
from torch import Tensor, nn

from toptag.nn.lorentznet import Block, LorentzNet


def psi(values: Tensor) -> Tensor:
    return torch.where(values < 0, -1, 1) * torch.log1p(torch.where(values < 0, -values, values))


def product(a: Tensor, b: Tensor) -> Tensor:
    return a[:, :1] * b[:, :1] - (a[:, 1:] * b[:, 1:]).sum(1, keepdim=True)


class EdgeListLorentzNet(nn.Module):
    """Has a copy of the layers of `network`, and none of its code."""

    def __init__(self, network: LorentzNet) -> None:
        super().__init__()
        self.layers = copy.deepcopy(network)

    def forward(self, momenta: Tensor, charges: Tensor, mask: Tensor) -> Tensor:
        dtype = self.layers.embedding.weight.dtype
        count = len(mask)
        beams = momenta.new_tensor([[math.sqrt(2), 0, 0, z] for z in (1, -1)], dtype=dtype)
        mask = torch.cat([mask, mask.new_ones(count, 2)], 1)
        x = torch.cat([momenta.to(dtype), beams.expand(count, 2, 4)], 1)[mask]
        scalars = x.new_zeros(*mask.shape, 2)
        scalars[:, :-2, 0] = psi(charges.to(dtype))
        scalars[:, -2:, 1] = math.log(2)
        scalars = scalars[mask]
        jet = mask.nonzero()[:, 0]
        i, j = (jet[:, None] == jet).fill_diagonal_(False).nonzero().T
        sizes = mask.sum(1, keepdim=True)

        h = self.layers.embedding(scalars)
        for block in self.layers.blocks:
            assert isinstance(block, Block)
            x_i, x_j = x.index_select(0, i), x.index_select(0, j)
            apart = x_i - x_j
            geometry = [psi(product(apart, apart)), psi(product(x_i, x_j))]
            edges = torch.cat([h.index_select(0, i), h.index_select(0, j), *geometry], 1)
            m = block.message(block.pair_norm(block.pair(edges)).relu()).relu()
            m = m * block.gate(m).sigmoid()
            if block.moves:
                steps = (apart * block.shift(block.shift_hidden(m).relu())).clamp(-100, 100)
                x = x + 0.005 * torch.zeros_like(x).index_add(0, i, steps) / (sizes[jet] - 1)
            summed = torch.zeros_like(h).index_add(0, i, m.to(dtype))
            h = h + block.update(torch.cat([h, summed, scalars], 1))
        logits: Tensor = self.layers.head(
            h.new_zeros(count, h.shape[1]).index_add(0, jet, h) / sizes
        )
        return logits

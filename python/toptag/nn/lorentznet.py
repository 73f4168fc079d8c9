"""LorentzNet (Gong et al., arXiv:2201.08187) as the paper configures it.

phi_e's first layer is linear, so it is applied to nodes instead of pairs, and its batch norm's
statistics over all pairs follow from sums over nodes.
"""

import math
from dataclasses import dataclass
from types import MappingProxyType

import onnx
import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_linear_bn_eval

from toptag._base import GRAPH_NODES, JetBatch
from toptag._base import PAIR_WIDTH as WIDTH
from toptag.nn import pairs_onnx
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network
from toptag.nn.normalisation import update_running_statistics
from toptag.nn.onnx_graph import DOMAIN, DOUBLE, OnnxGraph
from toptag.nn.pairs import (
    FusedPairs,
    MessageLayers,
    Pairs,
    compress,
    padded,
    weight_rows,
)
from toptag.nn.recipes import Recipe, of_the_paper
from toptag.nn.tiled_pairs import TiledPairs

BLOCKS = 6
STEP_SIZE = 0.005
DROPOUT = 0.2
BEAMS = [[math.sqrt(2), 0, 0, 1], [math.sqrt(2), 0, 0, -1]]
EPOCHS = 35


def schedule(done: float) -> float:
    """A warm-up to epoch 5, cosine cycles of 4, 8 and 16 epochs, and three halvings."""
    epoch = int(done * EPOCHS + 1e-9)
    if epoch < 4:
        return (epoch + 1) / 5
    in_cycles = min(epoch, 31)
    length = 2 ** int(math.log2(in_cycles))
    return (1 + math.cos(math.pi * (in_cycles / length - 1))) / 2 * 0.5 ** (epoch - in_cycles)


@dataclass(frozen=True)
class Graph:
    """A batch of jets whose nodes lie end to end."""

    x: Tensor
    """(nodes, 4), in float64: its invariants are differences of large squares."""
    scalars: Tensor
    """(nodes, 2)"""
    members: Tensor
    """(jets, nodes): 1 where the node belongs to the jet."""
    pairs: Pairs


def pair_statistics(
    own: Tensor, other: Tensor, psi: Tensor, psi_sums: Tensor, slopes: Tensor, members: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Mean, variance and number of own[i] + other[j] + psi[i, j] @ slopes over all pairs."""
    partners = (members.sum(1) - 1) @ members
    count = partners.sum()
    own_mean, other_mean = partners @ own / count, partners @ other / count
    psi_mean = psi_sums.sum(0) / count
    own, other = own - own_mean, other - other_mean
    flat = psi.reshape(-1, 2)
    psi_scatter = (flat.T @ flat - count * torch.outer(psi_mean, psi_mean)).to(own.dtype)
    psi_excess = (psi_sums - partners[:, None] * psi_mean).to(own.dtype)

    squares = partners @ (own**2 + other**2) + (psi_scatter @ slopes * slopes).sum(0)
    node_products = ((members @ own) * (members @ other)).sum(0) - (own * other).sum(0)
    # psi is symmetric, so a node's sum over its partners serves both of its roles.
    psi_products = (psi_excess.T @ (own + other) * slopes).sum(0)
    variance = (squares + 2 * (node_products + psi_products)) / count
    return own_mean + other_mean + psi_mean.to(own.dtype) @ slopes, variance.clamp(min=0), count


class Block(nn.Module):
    def __init__(self, moves: bool) -> None:
        super().__init__()
        self.pair = nn.Linear(2 * WIDTH + 2, WIDTH, bias=False)
        self.pair_norm = nn.BatchNorm1d(WIDTH)
        self.message = nn.Linear(WIDTH, WIDTH)
        self.gate = nn.Linear(WIDTH, 1)
        self.moves = moves
        if moves:
            self.shift_hidden = nn.Linear(WIDTH, WIDTH)
            self.shift = nn.Linear(WIDTH, 1, bias=False)
            nn.init.xavier_uniform_(self.shift.weight, gain=0.001)
        self.update = nn.Sequential(
            nn.Linear(2 * WIDTH + 2, WIDTH),
            nn.BatchNorm1d(WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
        )

    def forward(self, h: Tensor, x: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        psi, psi_sums = graph.pairs.invariants(x)
        with torch.autocast(h.device.type, enabled=False):
            own, other, slopes = self._first_layer(h, psi, psi_sums, graph.members)
        messages, moved = graph.pairs.exchange(x, own, other, psi, slopes, self._layers)
        with torch.autocast(h.device.type, enabled=False):
            h = h + self.update(torch.cat([h, messages, graph.scalars], 1))
        return h, x if moved is None else x + STEP_SIZE * moved

    @property
    def _layers(self) -> MessageLayers:
        shift = (self.shift_hidden, self.shift) if self.moves else None
        return MessageLayers(self.message, self.gate, shift)

    def _first_layer(
        self, h: Tensor, psi: Tensor, psi_sums: Tensor, members: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """phi_e's first layer and its batch norm, as terms of node i, of node j, and of psi."""
        own_weight, other_weight, slopes = torch.split(self.pair.weight.T, WIDTH)
        own, other = h @ own_weight, h @ other_weight
        norm = self.pair_norm
        mean, variance = norm.get_buffer("running_mean"), norm.get_buffer("running_var")
        if self.training:
            mean, variance, count = pair_statistics(own, other, psi, psi_sums, slopes, members)
            update_running_statistics(norm, mean, variance, count)
        scale = norm.weight * torch.rsqrt(variance + norm.eps)
        return (own - mean) * scale + norm.bias, other * scale, slopes * scale

    def to_onnx(self, g: OnnxGraph, h: str, x: str, scalars: str) -> tuple[str, str]:
        folded = fuse_linear_bn_eval(self.pair, self.pair_norm)
        own_weight, other_weight, slopes = torch.split(folded.weight.T, WIDTH)
        own = g.Gemm(h, padded(own_weight), padded(folded.bias))
        inputs = x, own, g.MatMul(h, padded(other_weight)), weight_rows(slopes, self._layers)
        sums, moved = g.node(pairs_onnx.EXCHANGE, inputs, 2, domain=DOMAIN, moves=int(self.moves))
        joined = g.Concat(h, g.Slice(sums, [0], [WIDTH], [1]), scalars, axis=1)
        first, norm, *rest = self.update
        assert isinstance(first, nn.Linear)
        assert isinstance(norm, nn.BatchNorm1d)
        h = g.Add(h, g.layer(joined, nn.Sequential(fuse_linear_bn_eval(first, norm), *rest)))
        return h, g.Add(x, g.Mul(moved, STEP_SIZE)) if self.moves else x


class LorentzNet(Network):
    recipes = MappingProxyType(
        {
            "paper": of_the_paper(64, schedule),
            "budget": Recipe(batch_size=64, rate=2e-3, weight_decay=0.2),
        }
    )
    cpu_batch_size = 16

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__(kind, classes)
        self.embedding = nn.Linear(2, WIDTH)
        self.blocks = nn.ModuleList(Block(moves=index < BLOCKS - 1) for index in range(BLOCKS))
        self.head = nn.Sequential(
            nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, classes)
        )

    def inputs(self, jets: JetBatch) -> tuple[Tensor, ...]:
        """Padded, where the ONNX model takes one jet at a time."""
        nodes = min(int(jets.sizes().max()), GRAPH_NODES)
        return tuple(map(torch.from_numpy, jets.graphs(nodes)))

    def forward(self, momenta: Tensor, charges: Tensor, mask: Tensor) -> Tensor:
        """From padded constituents: momenta (jets, nodes, 4), charges and mask (jets, nodes)."""
        return self.logits(self.graph(momenta, charges, mask))

    def graph(self, momenta: Tensor, charges: Tensor, mask: Tensor) -> Graph:
        beams = torch.tensor(BEAMS, dtype=torch.float64, device=momenta.device)
        x = torch.cat([beams.expand(len(momenta), 2, 4), momenta.double()], 1)
        charges = charges.to(self.embedding.weight.dtype)
        is_beam = nn.functional.pad(torch.zeros_like(charges), (2, 0), value=1.0)
        scalars = compress(torch.stack([nn.functional.pad(charges, (2, 0)), is_beam], -1))
        mask = nn.functional.pad(mask, (2, 0), value=True)
        sizes = mask.sum(1)
        jets = torch.arange(len(sizes), device=sizes.device)
        members = (torch.repeat_interleave(sizes) == jets[:, None]).to(scalars.dtype)
        pairs: Pairs
        if sizes.device.type == "cpu":
            pairs = FusedPairs(sizes, mixed=torch.is_autocast_enabled("cpu"))
        else:
            pairs = TiledPairs(sizes)
        return Graph(x[mask], scalars[mask], members, pairs)

    def logits(self, graph: Graph) -> Tensor:
        with torch.autocast(graph.x.device.type, enabled=False):
            h, x = self.embedding(graph.scalars), graph.x
        for block in self.blocks:
            h, x = block(h, x, graph)
        with torch.autocast(graph.x.device.type, enabled=False):
            logits: Tensor = self.head(graph.members @ h / graph.members.sum(1, keepdim=True))
        return logits

    def to_onnx(self) -> onnx.ModelProto:
        g = OnnxGraph()
        g.functions.append(pairs_onnx.exchange_function())
        momenta = g.input(
            "momenta", ["constituents", 4], "E, px, py, pz in GeV of the 200 hardest."
        )
        charges = g.input("charges", ["constituents"], "0 for neutral deposits and towers.")
        x = g.Concat(BEAMS, g.Cast(momenta, to=DOUBLE), axis=0)
        of_constituents = g.Pad(g.Unsqueeze(charges, [1]), [0, 0, 0, 1])
        scalars = g.Concat(torch.tensor([[0.0, 1], [0, 1]]), of_constituents, axis=0)
        scalars = pairs_onnx.compress(g, scalars, torch.tensor(1.0))
        h = g.layer(scalars, self.embedding)
        for block in self.blocks:
            assert isinstance(block, Block)
            h, x = block.to_onnx(g, h, x, scalars)
        logits = g.layer(g.ReduceMean(h, [0]), self.head)
        return g.as_model(logits, self.outputs, 1, "A LorentzNet top tagger, for one jet.")

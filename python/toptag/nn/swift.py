"""swift: a small attention network on a jet's last kT clusters.

The attention weights come from the pairs' invariants alone. The last layer sums the clusters'
momenta with learnt weights, and so can measure the mass of a W or a top that it has groomed itself.
"""

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from toptag._kernels import CLUSTER_MASS_UNIT, CLUSTER_SHAPES, JetViews
from toptag.nn.muon import muon_and_adam
from toptag.nn.network import Network, Recipe
from toptag.nn.onnx_graph import OnnxGraph

WIDTH, PAIR_WIDTH, HEAD_WIDTH = 64, 16, 96
BLOCKS, HEADS, SUMS = 3, 4, 8
CLUSTERS = CLUSTER_SHAPES["clusters"][0]
DROPOUT = 0.1
WARM_UP = 0.03
# Centres and widths in GeV, for the W and the top.
PEAKS = ((80, 15), (173, 25))
LEAST_SQUARED_MASS = 1e-4


def schedule(done: float) -> float:
    """A short warm-up, then straight down to nothing."""
    return min(0.05 + done / WARM_UP, (1 - done) / (1 - WARM_UP))


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    between = nn.Sequential(nn.ReLU(), nn.Dropout(DROPOUT))
    return nn.Sequential(nn.Linear(inputs, hidden), between, nn.Linear(hidden, outputs))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.values = nn.Linear(WIDTH, WIDTH)
        self.update = two_layers(2 * WIDTH, 2 * WIDTH, WIDTH)

    def forward(self, h: Tensor, attention: Tensor) -> Tensor:
        """From h (jets, clusters, width) and attention (jets, heads, clusters, clusters)."""
        own = self.norm(h)
        values = self.values(own).unflatten(2, (HEADS, -1)).transpose(1, 2)
        others = (attention @ values).transpose(1, 2).flatten(2)
        out: Tensor = h + self.update(torch.cat([own, others], 2))
        return out

    def to_onnx(self, g: OnnxGraph, h: str, attention: str) -> str:
        own = g.layer(h, self.norm)
        values = g.Reshape(g.layer(own, self.values), [-1, CLUSTERS, HEADS, WIDTH // HEADS])
        others = g.MatMul(attention, g.Transpose(values, perm=[0, 2, 1, 3]))
        others = g.Reshape(g.Transpose(others, perm=[0, 2, 1, 3]), [-1, WIDTH])
        return g.Add(h, g.layer(g.Concat(own, others, axis=1), self.update))


class Swift(Network):
    recipe = Recipe(
        batch_size=256,
        rate=4e-3,
        weight_decay=0.15,
        schedule=schedule,
        optimisers=muon_and_adam,
        blurs=True,
        favours_hard_jets=True,
    )
    cpu_batch_size = 64
    stored_dtype = torch.float16

    def __init__(self, view: str) -> None:
        super().__init__(view)
        inputs = {name: shape[-1] for name, shape in CLUSTER_SHAPES.items()}
        self.of_jet = two_layers(inputs["jet"], WIDTH, WIDTH)
        self.of_cluster = two_layers(inputs["clusters"], WIDTH, WIDTH)
        self.of_pair = nn.Sequential(nn.Linear(inputs["pairs"], PAIR_WIDTH), nn.ReLU())
        self.of_partners = nn.Linear(PAIR_WIDTH, WIDTH)
        self.attention = nn.Linear(PAIR_WIDTH, BLOCKS * HEADS)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.focus = nn.Linear(WIDTH, 1)
        self.membership = nn.Linear(WIDTH, SUMS)
        nn.init.ones_(self.membership.bias)  # Each sum starts as most of the jet.
        self.head = two_layers(3 * WIDTH + (1 + len(PEAKS)) * SUMS, HEAD_WIDTH, 2)

    @staticmethod
    def inputs(jets: JetViews) -> tuple[Tensor, ...]:
        return tuple(map(torch.from_numpy, jets.clusters()))

    def forward(self, jet: Tensor, clusters: Tensor, pairs: Tensor, products: Tensor) -> Tensor:
        """From the arrays of `Jets.clusters`."""
        whole, pairs = self.of_jet(jet), self.of_pair(pairs)
        h = self.of_cluster(clusters) + self.of_partners(pairs.mean(2)) + whole[:, None]
        attention = self.attention(pairs).permute(0, 3, 1, 2).contiguous().softmax(3)
        for block, weights in zip(self.blocks, attention.chunk(BLOCKS, 1), strict=True):
            h = block(h, weights)
        h = self.norm(h)
        pooled = [whole, h.mean(1), (self.focus(h).softmax(1).mT @ h)[:, 0]]
        members = self.membership(h).float().sigmoid()
        with torch.autocast(h.device.type, enabled=False):
            # No product is negative, so nothing cancels.
            squared = (products @ members * members).sum(1)
            masses = (squared + LEAST_SQUARED_MASS).sqrt()
            pulls = [(masses * CLUSTER_MASS_UNIT - centre) / width for centre, width in PEAKS]
            pooled += [masses.log(), *(2 / (1 + pull**2) for pull in pulls)]
            logits: Tensor = self.head(torch.cat(pooled, 1))
        return logits

    def to_onnx(self) -> onnx.ModelProto:
        """Clusters and pairs lie in rows, so that each layer is one matrix product."""
        g = OnnxGraph(halved=True)
        jet, clusters, pairs, products = (
            g.input(name, ["jets", *shape], "As toptag's Jets.clusters gives it.")
            for name, shape in CLUSTER_SHAPES.items()
        )

        def rows(values: str, width: int) -> str:
            return g.Reshape(values, [-1, width])

        def grouped(values: str, width: int) -> str:
            return g.Reshape(values, [-1, CLUSTERS, width])

        def mean(values: str, width: int) -> str:
            return g.ReduceMean(grouped(values, width), [1], keepdims=0)

        whole = g.layer(jet, self.of_jet)
        pairs = g.layer(rows(pairs, CLUSTER_SHAPES["pairs"][-1]), self.of_pair)
        h = g.layer(rows(clusters, CLUSTER_SHAPES["clusters"][-1]), self.of_cluster)
        h = g.Add(h, g.layer(mean(pairs, PAIR_WIDTH), self.of_partners))
        h = rows(g.Add(grouped(h, WIDTH), g.Unsqueeze(whole, [1])), WIDTH)
        attention = g.Reshape(
            g.layer(pairs, self.attention), [-1, CLUSTERS, CLUSTERS, BLOCKS * HEADS]
        )
        attention = g.Softmax(g.Transpose(attention, perm=[0, 3, 1, 2]))
        chunks = g.node("Split", [attention], BLOCKS, axis=1, num_outputs=BLOCKS)
        for block, weights in zip(self.blocks, chunks, strict=True):
            assert isinstance(block, Block)
            h = block.to_onnx(g, h, weights)
        h = g.layer(h, self.norm)
        focus = g.Softmax(g.Reshape(g.layer(h, self.focus), [-1, 1, CLUSTERS]))
        pooled = [whole, mean(h, WIDTH), rows(g.MatMul(focus, grouped(h, WIDTH)), WIDTH)]

        members = grouped(g.Sigmoid(g.layer(h, self.membership)), SUMS)
        squared = g.ReduceSum(g.Mul(g.MatMul(products, members), members), [1], keepdims=0)
        masses = g.Sqrt(g.Add(squared, np.float32(LEAST_SQUARED_MASS)))
        pooled.append(g.Log(masses))
        for centre, width in np.array(PEAKS, np.float32) / np.float32(CLUSTER_MASS_UNIT):
            pull = g.Div(g.Sub(masses, centre), width)
            pooled.append(g.Div(np.float32(2), g.Add(np.float32(1), g.Mul(pull, pull))))
        logits = g.layer(g.Concat(*pooled, axis=1), self.head)
        return g.as_model(logits, "jets", "A swift top tagger.")

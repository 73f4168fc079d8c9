"""swift: a small attention network on a jet's last kT clusters.

The attention weights come from the pairs' invariants alone. The last layer sums the clusters'
momenta with learnt weights, and so can measure the mass of a W or a top that it has groomed itself.
"""

import torch
from torch import Tensor, nn

from toptag._base import CLUSTER_MASS_UNIT, CLUSTER_SHAPES
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network, Recipe

WIDTH, PAIR_WIDTH, HEAD_WIDTH = 64, 16, 96
BLOCKS, HEADS, SUMS = 3, 4, 8
DROPOUT = 0.1
WARM_UP = 0.03
# Centres and widths in GeV, for the W and the top.
PEAKS = ((80, 15), (173, 25))
LEAST_SQUARED_MASS = 1e-4


def schedule(done: float) -> float:
    """A short warm-up, then straight down to nothing."""
    return min(0.05 + done / WARM_UP, (1 - done) / (1 - WARM_UP))


class OnRows(nn.Sequential):
    """Its layers see a matrix, which lets ONNX Runtime fuse each product, bias and ReLU."""

    def forward(self, input: Tensor) -> Tensor:
        rows: Tensor = nn.Sequential.forward(self, input.flatten(0, -2))  # type: ignore[no-untyped-call]
        return rows.reshape(-1, *input.shape[1:-1], rows.shape[1])


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    between = nn.Sequential(nn.ReLU(), nn.Dropout(DROPOUT))
    return OnRows(nn.Linear(inputs, hidden), between, nn.Linear(hidden, outputs))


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


class Swift(Network):
    recipe = Recipe(
        batch_size=256,
        rate=4e-3,
        weight_decay=0.15,
        schedule=schedule,
        optimiser="muon",
        smearing=True,
        importance_sampling=True,
    )
    stored_dtype = torch.float16
    least_bfloat16_batch = 48  # On a Zen 5, 16 jets lose a sixth, and 64 gain as much.

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__(kind, classes)
        inputs = {name: shape[-1] for name, shape in CLUSTER_SHAPES.items()}
        self.of_jet = two_layers(inputs["jet"], WIDTH, WIDTH)
        self.of_cluster = two_layers(inputs["clusters"], WIDTH, WIDTH)
        self.of_pair = OnRows(nn.Linear(inputs["pairs"], PAIR_WIDTH), nn.ReLU())
        self.of_partners = nn.Linear(PAIR_WIDTH, WIDTH)
        self.attention = nn.Linear(PAIR_WIDTH, BLOCKS * HEADS)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.focus = nn.Linear(WIDTH, 1)
        self.membership = nn.Linear(WIDTH, SUMS)
        nn.init.ones_(self.membership.bias)  # Each sum starts as most of the jet.
        self.head = two_layers(3 * WIDTH + (1 + len(PEAKS)) * SUMS, HEAD_WIDTH, classes)

    def forward(self, jet: Tensor, clusters: Tensor, pairs: Tensor, products: Tensor) -> Tensor:
        """From the arrays of `Jets.clusters`."""
        whole, pairs = self.of_jet(jet), self.of_pair(pairs)
        h = self.of_cluster(clusters) + self.of_partners(pairs.mean(2)) + whole[:, None]
        attention = self.attention(pairs).permute(0, 3, 1, 2).contiguous().softmax(3)
        for block, weights in zip(self.blocks, attention.chunk(BLOCKS, 1), strict=True):
            h = block(h, weights)
        h = self.norm(h)
        pooled = [whole, h.mean(1), (self.focus(h).softmax(1).transpose(1, 2) @ h)[:, 0]]
        members = self.membership(h).float().sigmoid()
        with torch.autocast(h.device.type, enabled=False):
            # No product is negative, so nothing cancels.
            squared = (products @ members * members).sum(1)
            masses = (squared + LEAST_SQUARED_MASS).sqrt()
            pulls = [(masses * CLUSTER_MASS_UNIT - centre) / width for centre, width in PEAKS]
            pooled += [masses.log(), *(2 / (1 + pull**2) for pull in pulls)]
            logits: Tensor = self.head(torch.cat(pooled, 1))
        return logits

"""The swift of releases up to 0.4, which stored taggers hold. It reads the clusters alone."""

from types import MappingProxyType

import torch
from torch import Tensor, nn

from toptag.nn.cluster_layers import (
    Block,
    OnRows,
    by_head,
    focused,
    learnt_masses,
    two_layers,
)
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network
from toptag.nn.recipes import Recipe

WIDTH, PAIR_WIDTH, HEAD_WIDTH = 64, 16, 96
BLOCKS, HEADS, SUMS = 3, 4, 8
DROPOUT = 0.1
PEAKS = ((80, 15), (173, 25))


class FirstSwift(Network):
    recipes = MappingProxyType(
        {"budget": Recipe(batch_size=256, rate=4e-3, weight_decay=0.15, keeps_best="accuracy")}
    )
    stored_dtype = torch.float16
    least_bfloat16_batch = 48  # On a Zen 5, 16 jets lose a sixth, and 64 gain as much.

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__(kind, classes)
        inputs = {name: example.shape[-1] for name, example in self.example().items()}
        self.of_jet = two_layers(inputs["jet"], WIDTH, WIDTH, DROPOUT)
        self.of_cluster = two_layers(inputs["clusters"], WIDTH, WIDTH, DROPOUT)
        self.of_pair = OnRows(nn.Linear(inputs["pairs"], PAIR_WIDTH), nn.ReLU())
        self.of_partners = nn.Linear(PAIR_WIDTH, WIDTH)
        self.attention = nn.Linear(PAIR_WIDTH, BLOCKS * HEADS)
        self.blocks = nn.ModuleList(Block(WIDTH, DROPOUT) for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.focus = nn.Linear(WIDTH, 1)
        self.membership = nn.Linear(WIDTH, SUMS)
        self.head = two_layers(3 * WIDTH + (1 + len(PEAKS)) * SUMS, HEAD_WIDTH, classes, DROPOUT)

    def forward(self, jet: Tensor, clusters: Tensor, pairs: Tensor, products: Tensor) -> Tensor:
        whole, pairs = self.of_jet(jet), self.of_pair(pairs)
        h = self.of_cluster(clusters) + self.of_partners(pairs.mean(2)) + whole[:, None]
        attention = by_head(self.attention(pairs)).softmax(3)
        for block, weights in zip(self.blocks, attention.chunk(BLOCKS, 1), strict=True):
            h = block(h, weights)
        h = self.norm(h)
        pooled = [whole, h.mean(1), focused(h, self.focus(h))]
        pooled += learnt_masses(products, self.membership(h), PEAKS)
        with torch.autocast(h.device.type, enabled=False):
            logits: Tensor = self.head(torch.cat(pooled, 1))
        return logits

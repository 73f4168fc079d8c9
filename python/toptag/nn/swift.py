"""swift: a small attention network on a jet's last kT clusters.

Single constituents and displaced tracks are described by networks of their own, and added to the
clusters that hold them. The attention weights come from the pairs' invariants alone. The last layer
sums the clusters' momenta with learnt weights, and so can measure the mass of a W or a top that it
has groomed itself.
"""

from itertools import pairwise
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

WIDTH, PAIR_WIDTH, HEAD_WIDTH, CONSTITUENT_WIDTH = 96, 16, 128, 32
BLOCKS, HEADS, SUMS = 3, 4, 8
TRACK_WIDTH, TRACK_BLOCKS, TRACK_HEADS = 48, 2, 2
PEAKS = ((80, 10), (91, 10), (125, 15), (173, 25))
# These keep sums over a cluster's items, and over the clusters, near the size of one item.
IN_A_CLUSTER, IN_A_JET = 0.5, 0.3


def rectified(*widths: int) -> nn.Sequential:
    return OnRows(*(layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())))


class Tracks(nn.Module):
    """Its attention weights need not add up to 1, since the size of a vertex counts."""

    def __init__(self, inputs: int, pair_inputs: int) -> None:
        super().__init__()
        self.of_pair = rectified(pair_inputs, PAIR_WIDTH)
        self.of_track = two_layers(inputs + PAIR_WIDTH, TRACK_WIDTH, TRACK_WIDTH)
        self.attention = nn.Linear(PAIR_WIDTH, TRACK_BLOCKS * TRACK_HEADS)
        nn.init.constant_(self.attention.bias, -1.5)
        self.blocks = nn.ModuleList(Block(TRACK_WIDTH) for _ in range(TRACK_BLOCKS))
        self.out = nn.Sequential(nn.LayerNorm(TRACK_WIDTH), rectified(TRACK_WIDTH, TRACK_WIDTH))

    def forward(self, tracks: Tensor, pairs: Tensor) -> Tensor:
        pairs = self.of_pair(pairs)
        h = self.of_track(torch.cat([tracks.to(pairs.dtype), pairs.mean(2)], 2))
        attention = by_head(self.attention(pairs)).sigmoid()
        for block, weights in zip(self.blocks, attention.chunk(TRACK_BLOCKS, 1), strict=True):
            h = block(h, weights)
        out: Tensor = self.out(h)
        return out


class Swift(Network):
    recipes = MappingProxyType({"budget": Recipe(batch_size=256, rate=3e-3, weight_decay=0.4)})
    stored_dtype = torch.float16
    cpu_batch_size = 128
    least_bfloat16_batch = 16

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__(kind, classes)
        inputs = {name: example.shape[-1] for name, example in self.example().items()}
        self.of_jet = two_layers(inputs["jet"] + inputs["offered"], WIDTH, WIDTH)
        self.of_pair = rectified(inputs["pairs"], PAIR_WIDTH)
        self.of_constituent = rectified(inputs["constituents"], *[CONSTITUENT_WIDTH] * 2)
        self.of_tracks = Tracks(inputs["tracks"], inputs["track_pairs"])
        self.of_all_tracks = nn.Linear(TRACK_WIDTH, WIDTH)
        own = inputs["clusters"] + inputs["cluster_kinds"]
        self.of_cluster = two_layers(
            own + PAIR_WIDTH + TRACK_WIDTH + CONSTITUENT_WIDTH, WIDTH, WIDTH
        )
        self.attention = nn.Linear(PAIR_WIDTH, BLOCKS * HEADS)
        self.blocks = nn.ModuleList(Block(WIDTH) for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.focus = nn.Linear(WIDTH, 1)
        self.membership = nn.Linear(WIDTH, SUMS)
        nn.init.ones_(self.membership.bias)  # Each sum starts as most of the jet.
        self.head = two_layers(3 * WIDTH + (1 + len(PEAKS)) * SUMS, HEAD_WIDTH, classes)

    def forward(
        self,
        jet: Tensor,
        offered: Tensor,
        clusters: Tensor,
        pairs: Tensor,
        products: Tensor,
        cluster_kinds: Tensor,
        constituents: Tensor,
        constituent_places: Tensor,
        tracks: Tensor,
        track_pairs: Tensor,
        track_places: Tensor,
    ) -> Tensor:
        """From the arrays of `Tagger.inputs`."""
        pairs = self.of_pair(pairs)
        tracks = track_places @ self.of_tracks(tracks, track_pairs) * IN_A_CLUSTER
        constituents = constituent_places @ self.of_constituent(constituents) * IN_A_CLUSTER
        whole = self.of_jet(torch.cat([jet, offered], 1))
        whole = whole + self.of_all_tracks(tracks.sum(1) * IN_A_JET)
        parts = (clusters, cluster_kinds, pairs.mean(2), tracks, constituents)
        h = self.of_cluster(torch.cat([part.to(pairs.dtype) for part in parts], 2)) + whole[:, None]
        # In bfloat16, a softmax over so few is three times as slow.
        attention = by_head(self.attention(pairs)).float().softmax(3)
        for block, weights in zip(self.blocks, attention.chunk(BLOCKS, 1), strict=True):
            h = block(h, weights)
        h = self.norm(h)
        pooled = [whole, h.mean(1), focused(h, self.focus(h))]
        pooled += learnt_masses(products, self.membership(h), PEAKS)
        with torch.autocast(h.device.type, enabled=False):
            logits: Tensor = self.head(torch.cat(pooled, 1))
        return logits

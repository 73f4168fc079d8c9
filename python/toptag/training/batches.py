"""An epoch's batches: which examples each step learns from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from toptag._base import BTagRedraw
from toptag.arrays import Indices, Scores
from toptag.formats.offers import BTAGS, KINDS, TRACKS
from toptag.jets.batches import Block
from toptag.nn.network import Network
from toptag.training.ahead import one_ahead
from toptag.training.importance_sampling import sample_buffer
from toptag.training.ranks import Ranks
from toptag.training.stream import Stream

# How often a network that reads what is offered must do without each.
WITHHELD: dict[str, Any] = {TRACKS: 0.45, BTAGS: 0.35, KINDS: 0.05}
FEW_JETS = 200_000


def scarcity(examples: Stream) -> float:
    """From 1 down. What keeps a network from learning few jets by heart only blurs many."""
    return float(min(FEW_JETS / len(examples), 1) ** 0.25)


@dataclass(frozen=True)
class Batch:
    places: Indices
    """Among the examples, of the jets of all ranks. The other fields are this rank's."""
    labels: Tensor
    shares: Tensor
    inputs: tuple[Tensor, ...]


class BufferDraws:
    """The draws from one buffer, in `steps` batches.

    Where the draws are free, the batches are full: oneDNN keeps 30 MB for each size that it meets.
    """

    def __init__(
        self,
        examples: Stream,
        buffer: Block,
        errors: Scores | None,
        steps: int,
        batch_size: int,
        smears: bool,
        random: np.random.Generator,
    ) -> None:
        self._jets, self._places = buffer.jets, buffer.places
        self._targets = examples.targets[buffer.places].astype(np.int64)
        self._rows, self._weights = sample_buffer(
            examples.weights[buffer.places], errors, random, steps * batch_size
        )
        self._seed = random.integers(2**63)
        self._redraw_btags = BTagRedraw(buffer.jets) if smears else None
        self._strength = scarcity(examples)
        self._batches = np.array_split(np.arange(len(self._rows)), steps)

    def batches(self, network: Network, ranks: Ranks, skipped: int) -> Iterator[Batch]:
        """This rank's, each built while the last one trains."""
        return one_ahead(partial(self._build, network, ranks), self._batches[skipped:])

    def _build(self, network: Network, ranks: Ranks, draws: Indices) -> Batch:
        own = draws[ranks.rank :: ranks.size]
        jets = self._jets.take(self._rows[own])
        seeds = np.random.default_rng([self._seed, own[0]]).integers(1, 2**31 - 1, 3)
        if self._redraw_btags:
            jets = self._redraw_btags(jets, seeds[0]).smeared(seeds[1], self._strength)
        if network.kind.is_adaptive:
            jets = jets.with_less(**WITHHELD, seed=seeds[2])
        return Batch(
            self._places[self._rows[draws]],
            torch.from_numpy(self._targets[self._rows[own]]),
            torch.from_numpy((self._weights[own] / len(draws)).astype(np.float32)),
            network.inputs(jets),
        )

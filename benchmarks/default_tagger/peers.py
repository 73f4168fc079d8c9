"""swift beside ParT, L-GATr-slim and LorentzNet, each trained for the same CPU time.

Usage: ./run python -m benchmarks.default_tagger.peers
The jets are those of swift.toml's mixture, so ship.py must have run. Trained networks and their
scores are kept in build/peer-networks.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import awkward as ak
import numpy as np
import safetensors.torch
import torch
from scipy.special import log_expit
from torch import Tensor, nn

from benchmarks.baselines import peers
from benchmarks.default_tagger import CARD, STUDY
from benchmarks.measuring import in_turns, seconds_of, summarise
from toptag._base import GRAPH_NODES, PendingOutput
from toptag.arrays import Indices, Scores
from toptag.cli.terminal import show
from toptag.jets.pool import Pool
from toptag.metrics import roc
from toptag.metrics.rates import WeightedScores
from toptag.nn import swift
from toptag.nn.hardware import mixed_precision
from toptag.nn.kinds import NETWORKS
from toptag.nn.lorentznet import LorentzNet
from toptag.report.table import Table
from toptag.studies.card import read_card
from toptag.studies.datasets import jet_files
from toptag.studies.extractions import EveryRadius
from toptag.studies.plan import StudyPlan
from toptag.training.examples import Examples
from toptag.training.muon import muon_and_adam
from toptag.training.task import Task

TRIAL_SECONDS, SECONDS = 30, 240
VALIDATION_JETS, TEST_JETS, TIMED_JETS = 4000, 40_000, 1024
SCORING_BATCH = 16
# Batches are cut from this many at a time, sorted by size, which spares the peers most padding.
SORTED_BATCHES = 32
KINDS = {kind.name: kind for kind in NETWORKS}
KEPT = STUDY.with_name("peer-networks")


@dataclass(frozen=True)
class Candidate:
    build: Callable[[], nn.Module]
    batch_size: int = 32
    rate: float = 2e-3


# Of each network's sizes, the best in a short trial is trained. The published ones are far larger,
# and would see only a few thousand jets in this time.
CANDIDATES = {
    "swift": {
        "as shipped": Candidate(
            partial(swift.Swift, KINDS["swift"], 2), 256, swift.Swift.recipe(None).rate
        )
    },
    "LorentzNet": {"as in the paper": Candidate(partial(LorentzNet, KINDS["gnn-trck"], 2))},
    "ParT": {
        "2 layers of 32": Candidate(partial(peers.ParT, 32, 2, 16)),
        "3 layers of 64": Candidate(partial(peers.ParT, 64, 3, 32)),
    },
    "L-GATr-slim": {
        "2 layers of 32": Candidate(partial(peers.LGATrSlim, 32, 2, 8)),
        "4 layers of 64": Candidate(partial(peers.LGATrSlim, 64, 4, 16)),
    },
}


class Data:
    def __init__(self, pool: Pool, split: str, at_most: int | None = None) -> None:
        self.examples = Examples.of(Task(), pool, (split,), 1, at_most)
        self.jets = self.examples.pool.batch(pool.parts[0].request("clusters", "eflow"))
        self.sizes = self.jets.sizes()
        parts = self.examples.pool.parts
        eta, phi = (
            ak.to_numpy(
                ak.fill_none(
                    ak.pad_none(ak.concatenate([p[name] for p in parts]), 3, clip=True),
                    peers.NO_BJET,
                )
            )
            for name in ("bjet_eta", "bjet_phi")
        )
        self.bjets = torch.from_numpy(np.stack([eta, phi], -1)).float()

    def inputs(self, network: nn.Module, rows: Indices) -> tuple[Tensor, ...]:
        jets = self.jets.take(rows)
        if isinstance(network, swift.Swift | LorentzNet):
            return network.inputs(jets)
        graphs = jets.graphs(min(int(self.sizes[rows].max()), GRAPH_NODES))
        return *map(torch.from_numpy, graphs), self.bjets[rows]

    def batches(self, size: int, by_size: bool) -> Iterator[Indices]:
        random, count = np.random.default_rng(0), SORTED_BATCHES * size
        while True:
            order = random.permutation(len(self.sizes))
            for rows in order[: len(order) // count * count].reshape(-1, count):
                chosen = rows[np.argsort(self.sizes[rows])] if by_size else rows
                yield from random.permutation(chosen.reshape(-1, size))

    def margins(self, network: nn.Module, rows: Indices | None = None) -> Scores:
        rows = np.arange(len(self.sizes)) if rows is None else rows
        order = rows[np.argsort(self.sizes[rows])]
        margins = np.zeros(len(self.sizes), np.float32)
        with torch.inference_mode():
            for batch in np.array_split(order, len(order) // SCORING_BATCH):
                margins[batch] = network.eval()(*self.inputs(network, batch)).diff()[:, 0].numpy()
        return margins

    def loss(self, network: nn.Module) -> float:
        signed_margins = self.margins(network) * np.where(self.examples.targets, 1, -1)
        return -float(np.average(log_expit(signed_margins), weights=self.examples.weights))


def trained(name: str, candidate: Candidate, data: Data, seconds: float) -> tuple[nn.Module, int]:
    """With swift's optimiser and schedule, which follows the clock. Also gives the jets seen."""
    torch.manual_seed(0)
    network, path = candidate.build(), KEPT / f"{name}, {seconds} s.safetensors"
    if not path.exists():
        optimisers = muon_and_adam(network, swift.Swift.recipe(None).weight_decay, is_mixed=True)
        labels = torch.from_numpy(data.examples.targets)
        weights = torch.from_numpy(data.examples.weights).float()
        # Batch norm needs batches that are alike, and L-GATr-slim alone pads without it.
        batches = data.batches(candidate.batch_size, isinstance(network, peers.LGATrSlim))
        start, seen = time.process_time(), 0
        while (done := (time.process_time() - start) / seconds) < 1:
            rows = next(batches)
            with mixed_precision(torch.device("cpu"), True):
                logits = network(*data.inputs(network, rows))
            losses = nn.functional.cross_entropy(logits.float(), labels[rows], reduction="none")
            network.zero_grad()
            torch.autograd.backward(losses @ weights[rows] / len(rows))
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = candidate.rate * swift.Swift.recipe(
                    None
                ).schedule(done)
                optimiser.step()
            seen += len(rows)
        with PendingOutput(path) as pending:
            safetensors.torch.save_file(
                network.state_dict() | {"seen": torch.tensor(seen)}, pending
            )
    state = safetensors.torch.load_file(path)
    seen = int(state.pop("seen"))
    network.load_state_dict(state)
    return network, seen


def main() -> None:
    peers.install()
    torch.set_num_threads(1)
    KEPT.mkdir(exist_ok=True)
    sources = StudyPlan(read_card(CARD), STUDY).bins[0].datasets["train"]
    pool = Pool.open(jet_files(sources, EveryRadius.file(0.8)))
    training = Data(pool, "train")
    validation, test = Data(pool, "validation", VALIDATION_JETS), Data(pool, "test", TEST_JETS)
    is_signal, rows, networks = test.examples.targets > 0, [], {}
    for name, sizes in CANDIDATES.items():
        losses = {
            size: validation.loss(trained(f"{name}, {size}", each, training, TRIAL_SECONDS)[0])
            for size, each in sizes.items()
            if len(sizes) > 1
        }
        size = min(sizes, key=lambda size: losses.get(size, 0))
        networks[name], seen = trained(f"{name}, {size}", sizes[size], training, SECONDS)
        if not (kept := KEPT / f"{name}.npy").exists():
            np.save(kept, test.margins(networks[name]))
        margins, keys = np.load(kept), test.examples.pool["key"]
        signal, background = (
            WeightedScores(margins[mask], test.examples.weights[mask], keys[mask])
            for mask in (is_signal, ~is_signal)
        )
        parameters = sum(weight.numel() for weight in networks[name].parameters())
        rejections = (str(roc.rejection(signal, background, share)) for share in (0.7, 0.8))
        rows.append([name, size, f"{parameters:,}", f"{seen:,}", *rejections])
        print(*rows[-1], losses, flush=True)

    timed = np.random.default_rng(0).choice(len(is_signal), TIMED_JETS, replace=False)

    def rate(network: nn.Module) -> float:
        return TIMED_JETS / seconds_of(lambda: test.margins(network, timed))

    rates = in_turns({name: partial(rate, network) for name, network in networks.items()})
    header = [
        "",
        "size",
        "parameters",
        "jets seen",
        "rejection at 70%",
        "at 80%",
        "jets/s in Torch",
    ]
    show(
        Table(
            f"After {SECONDS} CPU-seconds of training on {len(training.sizes):,} jets",
            header,
            [[*row, summarise(rates[row[0]])] for row in rows],
            f"Tested on {is_signal.sum():,} contained top and {(~is_signal).sum():,} background "
            f"jets.",
        )
    )


if __name__ == "__main__":
    main()

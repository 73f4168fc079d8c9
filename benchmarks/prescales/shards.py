"""A study's shards, each with the CPU time that it took."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import toptag
from benchmarks.measuring import cpu_seconds
from toptag.arguments import Window
from toptag.jets.pool import Pool
from toptag.simulation.sample import SEED_COUNT, Sample, Shard, shard_seed
from toptag.studies.card import Bin, Simulation
from toptag.studies.datasets import run_shard
from toptag.studies.extractions import JETS_FILE, Selection
from toptag.studies.steps import digest


def study_sample(process: str, pt: Window, role: str, **simulation: object) -> Sample:
    """As a card with these simulation settings makes it, for leading jets of R = 0.8."""
    jets = Bin.model_construct(pt=pt, radius=0.8)
    return Simulation.model_construct(**simulation).sample(process, jets, role)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Shards:
    jets: Sequence[toptag.Jets]
    times: Sequence[float]

    @classmethod
    def of(cls, sample: Sample, seconds: float, folder: Path, events: int = 5000) -> Self:
        """As many as take about so many CPU seconds."""
        assert sample.pt
        name = digest(repr(sample), events)
        seed, selection = int(name, 16) % SEED_COUNT, Selection(sample.label, sample.pt, 0.8, True)
        jets: list[toptag.Jets] = []
        times: list[float] = []
        while sum(times) < seconds:
            path, start = folder / f"{name}-{len(jets)}", cpu_seconds()
            run_shard(sample, Shard(shard_seed(seed, len(jets)), events), seed, selection, path)
            times.append(cpu_seconds() - start)
            jets.append(toptag.Jets(path / JETS_FILE))
        return cls(jets, times)

    @property
    def seconds(self) -> float:
        return sum(self.times)

    @property
    def pool(self) -> Pool:
        return Pool.open(self.jets)

    def first(self, share: float) -> "Shards":
        count = max(1, round(share * len(self.jets)))
        return Shards(self.jets[:count], self.times[:count])

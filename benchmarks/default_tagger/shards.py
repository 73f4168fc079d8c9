"""Simulated events, of which only the jets are kept. Any number of processes can share the work."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import filelock

import toptag
from toptag.formats.classes import BACKGROUND, CLASSES
from toptag.simulation.detector import stock_card
from toptag.simulation.sample import Sample, Shard, shard_seed
from toptag.studies.datasets import run_shard
from toptag.studies.extractions import Counts

RADII = (0.8, 1.0, 1.2, 1.5)


@dataclass(frozen=True)
class Environment:
    """A detector, and what else is in the events. A shard has as many as take about 50 s."""

    sample: dict[str, Any]
    track_resolution: str
    events: int = 5000

    @property
    def without_mpi(self) -> "Environment":
        return replace(self, sample=self.sample | {"mpi": False}, events=int(1.8 * self.events))

    @property
    def with_herwig(self) -> "Environment":
        return replace(self, sample=self.sample | {"shower": "herwig"})

    def with_pile_up(self, mean: int) -> "Environment":
        return replace(self, sample=self.sample | {"pile_up": mean}, events=36_000 // mean)


SMEARED = Environment({"stock_detector": "CMS", "smears_tracks": True, "mpi": True}, "file")
CMS = Environment({"stock_detector": "CMS", "mpi": True}, "cms")
ATLAS = Environment({"stock_detector": "ATLAS", "mpi": True}, "atlas")
TOPTAG = Environment({"mpi": True}, "atlas")
HLLHC = Environment({"card": stock_card("HLLHC"), "mpi": True}, "cms", 1500)


@dataclass(frozen=True)
class JetShard:
    path: Path
    settings: dict[str, Any]
    """Those of its `Sample`, besides the environment's."""
    environment: Environment
    seed: int
    number: int
    labels: Sequence[str]
    radii: Sequence[float]
    is_for_training: bool = False
    """Of a signal, only the contained jets are then kept."""

    def files(self, radius: float) -> list[Path]:
        return [self.path / _name(label, radius) for label in self.labels if radius in self.radii]

    def simulate(self) -> None:
        sample = Sample(**self.settings | self.environment.sample)
        shard = Shard(shard_seed(self.seed, self.number), self.environment.events)
        run_shard(sample, shard, self.seed, self._extract, self.path)

    def _extract(self, events: Sequence[Path], folder: Path) -> Counts:
        counts = {}
        for radius in self.radii:
            for label in self.labels:
                path = folder / _name(label, radius)
                is_reduced = self.is_for_training and label != BACKGROUND
                jets = toptag.extract(
                    events,
                    label=label,
                    pt=self.settings["pt"],
                    radius=radius,
                    constituents="eflow",
                    track_resolution=self.environment.track_resolution,
                    output=folder.parent / path.name if is_reduced else path,
                    threads=1,
                )
                if is_reduced:
                    is_own = jets["origin"] == jets.record.origins.index(CLASSES[label].origin)
                    jets = jets[is_own & jets["contained"]].save(path)
                counts[path.stem] = len(jets)
        return counts


def _name(label: str, radius: float) -> str:
    return f"{label}_R{radius:g}.root"


def simulate(shards: Sequence[JetShard]) -> None:
    """Those that are missing. It returns when all are there."""
    while missing := [shard for shard in shards if not shard.path.exists()]:
        missing[0].path.parent.mkdir(parents=True, exist_ok=True)
        for shard in missing:
            with suppress(filelock.Timeout), filelock.FileLock(f"{shard.path}.lock", timeout=0):
                if not shard.path.exists():
                    shard.simulate()
        time.sleep(1)


def jet_files(shards: Sequence[JetShard], radius: float) -> list[Path]:
    simulate(shards)
    return [path for shard in shards for path in shard.files(radius)]

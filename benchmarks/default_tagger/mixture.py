"""The events that the default taggers learn from: an endless, seeded series of shards.

Usage: ./run python -m benchmarks.default_tagger.mixture SHARDS
It simulates those of the first SHARDS that are missing. Any number of copies can run at once.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import filelock

import toptag
from benchmarks.default_tagger import WINDOW, WORK
from benchmarks.default_tagger.processes import boson_pair, tprime_pair
from toptag.formats.classes import BACKGROUND, CLASSES
from toptag.simulation.detector import stock_card
from toptag.simulation.prescale import TOP_PRONGS, Aim
from toptag.simulation.sample import OWN_PROCESS, Sample, Shard, shard_seed
from toptag.studies.datasets import run_shard
from toptag.studies.extractions import Counts

FOLDER = WORK / "shards"
# No test, benchmark or manual uses the seeds from here on.
FIRST_SEED = 770_000
# Every shard gives jets of the first radius, and one in so many those of all.
RADII, SHARDS_FOR_ALL_RADII = (0.8, 1.0, 1.2, 1.5), 4


@dataclass(frozen=True)
class Environment:
    """A detector, and what else is in the events. A shard has as many as take about 45 s."""

    sample: dict[str, Any]
    track_resolution: str
    events: int = 5000

    @property
    def without_mpi(self) -> "Environment":
        return replace(self, sample=self.sample | {"mpi": False}, events=int(1.8 * self.events))

    def with_pile_up(self, mean: int) -> "Environment":
        return replace(self, sample=self.sample | {"pile_up": mean}, events=36_000 // mean)


SMEARED = Environment({"stock_detector": "CMS", "smears_tracks": True, "mpi": True}, "file")
CMS = Environment({"stock_detector": "CMS", "mpi": True}, "cms")
ATLAS = Environment({"stock_detector": "ATLAS", "mpi": True}, "atlas")
TOPTAG = Environment({"mpi": True}, "atlas")
HLLHC = Environment({"card": stock_card("HLLHC"), "mpi": True}, "cms", 1500)
# Each source goes round these, so that no environment gives a class away.
ENVIRONMENTS = (
    SMEARED, TOPTAG.without_mpi, CMS, ATLAS, SMEARED.without_mpi, CMS.with_pile_up(50), SMEARED,
    ATLAS.without_mpi, CMS, HLLHC, SMEARED, TOPTAG, CMS.without_mpi, ATLAS, SMEARED,
    ATLAS.with_pile_up(140), TOPTAG.without_mpi, CMS, SMEARED,
)  # fmt: skip


def _masses(low: float, high: float, number: int) -> float:
    """Spread evenly in their logarithm, however few of them are taken."""
    golden_ratio = (1 + 5**0.5) / 2
    return float(round(low * (high / low) ** ((0.5 + number * golden_ratio) % 1), -1))


@dataclass(frozen=True)
class Source:
    name: str
    share: float
    """Of the shards."""
    labels: Sequence[str]
    process: Callable[[int], dict[str, Any]] = field(repr=False)
    """The settings of its shard with this number."""


def _flat(process: str) -> Callable[[int], dict[str, Any]]:
    return lambda _: {"process": process, "flat": True}


def _bosons(name: str) -> Callable[[int], dict[str, Any]]:
    return lambda _: {"process": OWN_PROCESS, "pythia": boson_pair(name)}


def _tprime(is_leptonic: bool, number: int) -> dict[str, Any]:
    return {"process": OWN_PROCESS, "pythia": tprime_pair(_masses(900, 3500, number), is_leptonic)}


SOURCES = (
    Source("qcd", 0.27, ["qcd"], _flat("qcd")),
    Source("top", 0.17, ["top"], _flat("top")),
    Source("qcd-b", 0.27, ["qcd"], lambda n: _flat("qcd")(n) | {"b_quarks": True}),
    Source("hw", 0.05, ["h", "w"], _bosons("hw")),
    Source("hz", 0.05, ["h", "z"], _bosons("hz")),
    Source("leptonic", 0.04, ["leptonic_top"], _flat("leptonic_top")),
    Source("tprime", 0.06, ["top", "w", "z", "h"], partial(_tprime, False)),
    Source("ww", 0.025, ["w"], _bosons("ww")),
    Source("zz", 0.025, ["z"], _bosons("zz")),
    Source(
        "zprime", 0.03, ["top"], lambda n: {"process": "zprime", "mass": _masses(1200, 7000, n)}
    ),
    Source("tprime-leptonic", 0.01, ["leptonic_top"], partial(_tprime, True)),
)


@dataclass(frozen=True)
class MixtureShard:
    source: Source
    number: int

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.source.name}-{self.number}"

    @property
    def environment(self) -> Environment:
        return ENVIRONMENTS[self.number % len(ENVIRONMENTS)]

    @property
    def radii(self) -> tuple[float, ...]:
        return RADII[:1] if self.number % SHARDS_FOR_ALL_RADII else RADII

    def files(self, radius: float) -> list[Path]:
        return sorted(self.path.glob(f"*_R{radius:g}.root"))

    def simulate(self) -> None:
        prongs = TOP_PRONGS * (BACKGROUND in self.source.labels)
        # The radii between and beyond these two select much the same events.
        aim = Aim(self.radii[::2], prongs=prongs, is_for_training=True)
        settings = self.source.process(self.number) | self.environment.sample
        seed = FIRST_SEED + SOURCES.index(self.source)
        shard = Shard(shard_seed(seed, self.number), self.environment.events)
        run_shard(Sample(pt=WINDOW, aim=aim, **settings), shard, seed, self._extract, self.path)

    def _extract(self, events: Sequence[Path], folder: Path) -> Counts:
        """Of a signal, only the jets that a training uses are kept."""
        counts = {}
        for radius in self.radii:
            for label in self.source.labels:
                path = folder / f"{label}_R{radius:g}.root"
                jets = toptag.extract(
                    events,
                    label=label,
                    pt=WINDOW,
                    radius=radius,
                    constituents="eflow",
                    track_resolution=self.environment.track_resolution,
                    output=path if label == BACKGROUND else folder.parent / path.name,
                    threads=1,
                )
                if label != BACKGROUND:
                    is_own = jets["origin"] == jets.record.origins.index(CLASSES[label].origin)
                    jets = jets[is_own & jets["contained"]].save(path)
                counts[path.stem] = len(jets)
        return counts


def series() -> Iterator[MixtureShard]:
    """The source that is furthest behind its share comes next."""
    made = [0] * len(SOURCES)
    for _ in count():
        place = min(range(len(SOURCES)), key=lambda i: (made[i] + 0.5) / SOURCES[i].share)
        yield MixtureShard(SOURCES[place], made[place])
        made[place] += 1


def simulate(shards: int) -> list[MixtureShard]:
    """The first so many. Another process may still be at work on some."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    wanted = list(islice(series(), shards))
    for shard in wanted:
        with suppress(filelock.Timeout), filelock.FileLock(f"{shard.path}.lock", blocking=False):
            if not shard.path.exists():
                shard.simulate()
    return wanted


if __name__ == "__main__":
    simulate(int(sys.argv[1]))

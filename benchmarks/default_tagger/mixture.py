"""The events that the default taggers learn from: an endless, seeded series of shards.

Usage: ./run python -m benchmarks.default_tagger.mixture SHARDS
It simulates those of the first SHARDS that are missing. Any number of copies can run at once.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from benchmarks.default_tagger import WINDOW, WORK
from benchmarks.default_tagger.processes import boson_pair, tprime_pair
from benchmarks.default_tagger.shards import (
    ATLAS,
    CMS,
    HLLHC,
    RADII,
    SMEARED,
    TOPTAG,
    JetShard,
    simulate,
)
from toptag.formats.classes import BACKGROUND
from toptag.simulation.prescale import TOP_PRONGS, Aim
from toptag.simulation.sample import OWN_PROCESS

# No test, benchmark or manual uses the seeds from here on.
FIRST_SEED = 770_000
# Every shard gives jets of the first radius, and one in so many those of all.
SHARDS_FOR_ALL_RADII = 4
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


def _shard(place: int, number: int) -> JetShard:
    source = SOURCES[place]
    radii = RADII[:1] if number % SHARDS_FOR_ALL_RADII else RADII
    # The radii between and beyond these two select much the same events.
    aim = Aim(radii[::2], prongs=TOP_PRONGS * (BACKGROUND in source.labels), is_for_training=True)
    return JetShard(
        WORK / "shards" / f"{source.name}-{number}",
        source.process(number) | {"pt": WINDOW, "aim": aim},
        ENVIRONMENTS[number % len(ENVIRONMENTS)],
        FIRST_SEED + place,
        number,
        source.labels,
        radii,
        is_for_training=True,
    )


def _series() -> Iterator[JetShard]:
    """The source that is furthest behind its share comes next."""
    made = [0] * len(SOURCES)
    while True:
        place = min(range(len(SOURCES)), key=lambda i: (made[i] + 0.5) / SOURCES[i].share)
        yield _shard(place, made[place])
        made[place] += 1


def first(count: int) -> list[JetShard]:
    """Those of one source stand together, as a training's buffers want them."""
    return sorted(islice(_series(), count), key=lambda shard: shard.seed)


if __name__ == "__main__":
    simulate(list(islice(_series(), int(sys.argv[1]))))

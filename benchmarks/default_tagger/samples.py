"""The model card's samples, from seeds that no training uses.

Usage: ./run python -m benchmarks.default_tagger.samples
It simulates those that are missing, in about 5 core-hours. Any number of copies can run at once.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.default_tagger import WINDOW, WORK
from benchmarks.default_tagger.processes import tprime_pair
from benchmarks.default_tagger.shards import (
    ATLAS,
    CMS,
    RADII,
    SMEARED,
    TOPTAG,
    Environment,
    JetShard,
    jet_files,
    simulate,
)
from toptag.arguments import Window
from toptag.formats.classes import BACKGROUND
from toptag.jets.pool import Pool
from toptag.simulation.detector import stock_card
from toptag.simulation.prescale import TOP_PRONGS, Aim
from toptag.simulation.sample import OWN_PROCESS
from toptag.studies.steps import digest

FOLDER = WORK / "model-card"
# Within ParticleNet's range.
NARROW = (600.0, 900.0)
FIRST_SEED, SEEDS = 780_000, 100_000
PROCESS_OF = {"top": "top", "leptonic_top": "leptonic_top", "w": "w", "z": "z", "h": "higgs"}
RESONANCE_MASS = 1500.0


@dataclass(frozen=True, eq=False)
class TestSample:
    name: str
    environment: Environment
    label: str
    events: int
    pt: Window = NARROW
    settings: dict[str, Any] = field(default_factory=dict)
    is_plain: bool = False
    """Otherwise, QCD jets are enriched."""

    @property
    def shards(self) -> list[JetShard]:
        radii = RADII if self.pt == WINDOW else RADII[:1]
        is_enriched = self.label == BACKGROUND and not self.is_plain
        own = {"process": PROCESS_OF.get(self.label, self.label), "pt": self.pt} | self.settings
        own["aim"] = Aim(radii[::2], prongs=TOP_PRONGS * is_enriched)
        own["flat"] = self.pt == WINDOW or self.label in ("w", "z", "h")
        count = math.ceil(self.events / self.environment.events)
        sized = replace(self.environment, events=self.events // count)
        name = f"{self.name}, {self.label}"
        seed = FIRST_SEED + int(digest(name), 16) % SEEDS
        return [
            JetShard(FOLDER / f"{name}-{number}", own, sized, seed, number, [self.label], radii)
            for number in range(count)
        ]

    def files(self, radius: float = RADII[0]) -> list[Path]:
        return jet_files(self.shards, radius)


def with_btag(name: str, b: float, c: float, light: float) -> Environment:
    """The stock CMS card, with its three tag rates times these factors."""
    card, text = FOLDER / f"{name}.tcl", stock_card("CMS").read_text()
    start = text.index("module BTagging")
    for flavour, factor in ((5, b), (4, c), (0, light)):
        formula = f"add EfficiencyFormula {{{flavour}}} {{"
        before, _, after = text[start:].partition(formula)
        text = f"{text[:start]}{before}{formula}{factor}*({after.replace('}', ')}', 1)}"
    if not card.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        card.write_text(text)
    return Environment({"card": card, "mpi": True}, "cms")


def _group(
    name: str, environment: Environment, pt: Window, **events: int
) -> dict[str, list[TestSample]]:
    is_plain = name in (WIDE_PLAIN, WIDE_HERWIG)
    made = (TestSample(name, environment, *each, pt, {}, is_plain) for each in events.items())
    return {name: list(made)}


def _bosons(events: int) -> dict[str, int]:
    return dict.fromkeys(("leptonic_top", "w", "z", "h"), events)


PEER = "CMS with TrackSmearing"
WIDE, WIDE_PLAIN, WIDE_HERWIG = "CMS, wide", "CMS, wide, plain", "CMS, wide, Herwig"
ZPRIME, TPRIME, B_QUARKS = "Z' of 1.5 TeV", "T' pairs of 1.5 TeV", "QCD with b quarks"
STOCK = ("Stock CMS", "Stock ATLAS")
DETECTORS = (
    _group(PEER, SMEARED, NARROW, top=20_000, qcd=150_000, **_bosons(5000))
    | _group(STOCK[0], CMS, NARROW, top=8000, qcd=40_000)
    | _group(STOCK[1], ATLAS, NARROW, top=8000, qcd=40_000)
    | _group("toptag's card, no MPI", TOPTAG.without_mpi, NARROW, top=8000, qcd=45_000)
    | _group("CMS, looser b-tag", with_btag("looser", 1.2, 1.5, 2), NARROW, top=5000, qcd=15_000)
    | _group(
        "CMS, tighter b-tag", with_btag("tighter", 0.8, 0.5, 0.3), NARROW, top=5000, qcd=15_000
    )
    | _group("CMS, 50 collisions", CMS.with_pile_up(50), NARROW, top=2800, qcd=10_000)
    | _group("CMS, 200 collisions", CMS.with_pile_up(200), NARROW, top=1400, qcd=5000)
)
GROUPS = DETECTORS | {
    **_group(WIDE, CMS, WINDOW, top=40_000, qcd=160_000, **_bosons(15_000)),
    **_group(WIDE_PLAIN, CMS, WINDOW, qcd=100_000),
    **_group(WIDE_HERWIG, CMS.with_herwig, WINDOW, top=15_000, qcd=100_000),
    ZPRIME: [
        TestSample(
            ZPRIME, SMEARED, "top", 5000, NARROW, {"process": "zprime", "mass": RESONANCE_MASS}
        )
    ],
    TPRIME: [
        TestSample(
            TPRIME,
            SMEARED,
            "top",
            10_000,
            NARROW,
            {"process": OWN_PROCESS, "pythia": tprime_pair(RESONANCE_MASS)},
        )
    ],
    B_QUARKS: [TestSample(B_QUARKS, SMEARED, BACKGROUND, 30_000, NARROW, {"b_quarks": True})],
}


@cache
def pool(group: str, *labels: str, radius: float = RADII[0]) -> Pool:
    """Of those labels, or of all."""
    chosen = [each for each in GROUPS[group] if each.label in labels or not labels]
    return Pool.open([path for each in chosen for path in each.files(radius)])


if __name__ == "__main__":
    simulate([shard for group in GROUPS.values() for each in group for shard in each.shards])

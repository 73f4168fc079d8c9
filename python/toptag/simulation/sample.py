"""What to simulate, and how it is divided into independently seeded shards."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from toptag._base import Error
from toptag.arguments import Process, Shower, Window, checked_window
from toptag.simulation.delphes_card import DelphesCard
from toptag.simulation.lhe import LheFile

HERWIG_PROCESSES = ("top", "qcd")
DEFAULT_ENERGY = 14.0
# In TeV: above every planned collider, and below any collider's energy in GeV.
MAX_ENERGY = 150.0
# In GeV: a window that ends here or below holds no fat jet, and was given in TeV.
MIN_WINDOW_END = 20.0
MAX_SHARDS = 1000
# Pythia takes seeds up to 900 million, and each of our seeds owns MAX_SHARDS of them.
SEED_COUNT = 900_000

# Radiation moves a jet's pT off the hard process's, so the hard range overhangs the jet window.
HARD_RANGE_FACTORS = (0.8, 1.3)


@dataclass(frozen=True)
class Sample:
    """A process, a collider and a detector."""

    process: str
    pt: Window | None
    """Not needed with an LHE file."""
    card: Path | None = None
    mpi: bool = False
    energy: float = DEFAULT_ENERGY
    shower: str = "pythia"
    lhe: LheFile | None = None
    stock_detector: str | None = None
    """ATLAS or CMS: that card of Delphes, writing only what toptag reads."""
    flat: bool = False
    """Unweighted events that fill a wide pT range about evenly. They suit training alone."""
    evaluated_card: DelphesCard | None = field(default=None, init=False)
    card_inputs: tuple[tuple[str, Path], ...] = field(default=(), init=False)
    """The card's input files by Tcl variable. Found here, since workers run in other folders."""

    def __post_init__(self) -> None:
        if self.process not in (known := get_args(Process)):
            raise Error(f"Unknown process {self.process!r}. Choose from: {' '.join(known)}.")
        if self.shower not in get_args(Shower):
            raise Error(f"Unknown shower {self.shower!r}. Choose pythia or herwig.")
        if self.shower == "herwig" and not self.lhe and self.process not in HERWIG_PROCESSES:
            raise Error(f"Herwig makes only top and qcd here. Shower {self.process} with Pythia.")
        if self.lhe and (needed := self.lhe.matching.shower) not in (None, self.shower):
            raise Error(
                f"{self.lhe.path}: its MC@NLO events are right only with the shower that they "
                f"were made for. Give --shower {needed}."
            )
        self._check_units()
        if self.card is not None:
            card = DelphesCard.evaluate(self.card.absolute())
            inputs = tuple((each, card.locate(each, name)) for each, name in card.inputs)
            object.__setattr__(self, "evaluated_card", card)
            object.__setattr__(self, "card_inputs", inputs)

    def _check_units(self) -> None:
        if not 0 < self.energy <= MAX_ENERGY:
            raise Error(
                f"The collision energy {self.energy:g} TeV is not between 0 and {MAX_ENERGY:g}. "
                "Give it in TeV, not GeV: 13 for the LHC's 13,000 GeV."
            )
        if not self.pt:
            return
        low, high = checked_window(self.pt)
        if high <= MIN_WINDOW_END:
            raise Error(
                f"There are no fat jets of {low:g} to {high:g} GeV. "
                "Give the pT window in GeV, not TeV."
            )
        if 2 * low >= self.energy * 1000:
            raise Error(
                f"Collisions at {self.energy:g} TeV cannot make jets of {low:g} GeV. "
                "Give the energy in TeV and the pT window in GeV."
            )

    @property
    def label(self) -> str:
        """For `extract`: all but tops is background."""
        return "top" if self.process == "top" else "qcd"

    @property
    def hard_pt(self) -> Window:
        assert self.pt
        return self.pt[0] * HARD_RANGE_FACTORS[0], self.pt[1] * HARD_RANGE_FACTORS[1]


@dataclass(frozen=True)
class Shard:
    seed: int
    events: int


def shard_seed(seed: int, index: int) -> int:
    """The generator seed of a sample's shard. No two pairs of arguments share one."""
    if not 0 <= seed < SEED_COUNT:
        raise Error(f"The seed {seed} is out of range. Give 0 to {SEED_COUNT - 1}.")
    return seed * MAX_SHARDS + index + 1


def plan_shards(events: int, seed: int) -> list[Shard]:
    """Divide `events` in a way that depends on nothing else, so any machine gets the same ones.

    The square root keeps start-up a small share of each shard and still feeds many cores.
    """
    if events < 1:
        raise Error(f"Cannot simulate {events} events. Ask for 1 or more.")
    count = min(2 * math.ceil(math.sqrt(events) / 20), MAX_SHARDS, math.ceil(events / 100))
    return [
        Shard(shard_seed(seed, index), events // count + (index < events % count))
        for index in range(count)
    ]

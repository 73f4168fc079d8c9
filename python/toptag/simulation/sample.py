"""What to simulate, and how it is divided into independently seeded shards."""

import math
import warnings
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import get_args

from toptag._base import Error
from toptag.arguments import Process, Shower, Window, checked_window
from toptag.simulation.delphes_card import DelphesCard, Merger
from toptag.simulation.lhe import LheFile

HERWIG_PROCESSES = ("top", "qcd")
DEFAULT_ENERGY = 14.0
# In TeV: above every planned collider, and below any collider's energy in GeV.
MAX_ENERGY = 150.0
# In GeV: a window that ends here or below holds no fat jet, and was given in TeV.
MIN_WINDOW_END = 20.0
# The most that is planned for any collider, the FCC-hh.
MAX_PILE_UP = 1000
MAX_SHARDS = 1000
# Pythia takes seeds up to 900 million, and each of our seeds owns MAX_SHARDS of them.
SEED_COUNT = 900_000

# Radiation moves a jet's pT off the hard process's, so the hard range overhangs the jet window.
HARD_RANGE_FACTORS = (0.8, 1.3)


def checked_pile_up(mean: object) -> float:
    if isinstance(mean, bool) or not isinstance(mean, Real) or not 0 <= float(mean) <= MAX_PILE_UP:
        raise Error(
            f"The pile-up {mean!r} is not a number from 0 to {MAX_PILE_UP}. Give the mean number "
            "of further collisions in an event, such as 50 for the LHC or 200 for the HL-LHC."
        )
    return float(mean)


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
    pile_up: float | None = None
    """The mean number of further collisions in an event. None leaves it to the card."""
    evaluated_card: DelphesCard | None = field(default=None, init=False)
    card_inputs: tuple[tuple[str, Path], ...] = field(default=(), init=False)
    """The card's input files by Tcl variable. Found here, since workers run in other folders."""
    mergers: tuple[Merger, ...] = field(default=(), init=False)
    """The detector's pile-up modules, with the means that they are to have."""
    supplied_mergers: tuple[Merger, ...] = field(default=(), init=False)
    """Those of them that read toptag's minimum-bias collisions."""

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
        if self.pile_up is not None:
            self._set(pile_up=checked_pile_up(self.pile_up))
        if self.card is not None:
            self._read_card(DelphesCard.evaluate(self.card.absolute()))
        elif self.pile_up:
            mergers = (Merger("PileUpMerger", self.pile_up),)  # That of cards/pile_up.tcl.
            self._set(mergers=mergers, supplied_mergers=mergers)

    def _set(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def _read_card(self, card: DelphesCard) -> None:
        mergers, names = card.mergers, dict(card.inputs)
        if self.pile_up and not mergers:
            raise Error(
                f"{self.card}: the card runs no PileUpMerger, so it cannot add pile-up. Give a "
                "card that does, such as delphes_card_CMS_PileUp.tcl, or no card at all."
            )
        if self.pile_up and len(mergers) > 1:
            raise Error(
                f"{self.card}: the card runs {len(mergers)} pile-up mergers, so one mean is "
                "ambiguous. Set each MeanPileUp in the card, and leave the pile-up option out."
            )
        if self.pile_up is not None:
            mergers = tuple(Merger(each.name, self.pile_up) for each in mergers)
        supplied = tuple(
            each
            for each in mergers
            if each.file_variable in names  # A PileUpMergerPythia8 makes its own collisions.
            and (self.pile_up is not None or not card.candidates(names[each.file_variable]))
        )
        for each in supplied:
            name = names.pop(each.file_variable)
            if self.pile_up is None and each.mean:
                warnings.warn(
                    f"{self.card}: its PileUpFile, {name}, was not found, so toptag supplies "
                    "minimum-bias collisions of its own.",
                    stacklevel=1,
                )
        inputs = tuple((each, card.locate(each, name)) for each, name in names.items())
        self._set(
            evaluated_card=card, card_inputs=inputs, mergers=mergers, supplied_mergers=supplied
        )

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
    def mean_pile_up(self) -> float:
        return sum(merger.mean for merger in self.mergers)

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

    @property
    def index(self) -> int:
        """Its place in its sample."""
        return (self.seed - 1) % MAX_SHARDS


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

"""What to simulate, and how it is divided into independently seeded shards."""

import math
import warnings
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import get_args

from toptag._base import Error
from toptag.arguments import HardRange, Shower, Window, checked_window
from toptag.simulation.delphes_card import DelphesCard, Merger
from toptag.simulation.lhe import LheFile
from toptag.simulation.prescale import Aim
from toptag.simulation.processes import (
    BOSONS,
    LEAST_ZPRIME_MASS,
    OF_ENRICHED_QCD,
    OF_HEAVY_PARTICLES,
    OF_QCD,
    PROCESSES,
    HardProcess,
    Lift,
)
from toptag.simulation.pythia_file import PythiaFile

# Herwig's processes. It radiates nothing harder than the scattering, which bounds the share of the
# window's start from which a jet can be lifted.
HERWIG_LEAST_SHARES = {"top": 0.3, "qcd": 0.48}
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

# The recorded process of a user's file, unless one is named.
OWN_PROCESS = "own"
# Hard ranges, over the jet window's edges. They miss jets that radiation has lifted.
UNWEIGHTED_RANGES = {"paper": (0.8, 1.3), "window": (1, 1)}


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
    """Not needed where the process has no hard range."""
    card: Path | None = None
    mpi: bool = False
    energy: float = DEFAULT_ENERGY
    shower: str = "pythia"
    lhe: LheFile | None = None
    stock_detector: str | None = None
    """ATLAS or CMS: that card of Delphes, writing only what toptag reads."""
    flat: bool = False
    """Fill a wide pT range about evenly."""
    pile_up: float | None = None
    """The mean number of further collisions in an event. None leaves it to the card."""
    hard_range: str = "wide"
    aim: Aim | None = None
    b_quarks: bool = False
    mass: float | None = None
    """The Z' boson's, in GeV."""
    pythia: PythiaFile | None = None
    smears_tracks: bool = False
    """Whether the stock CMS detector runs Delphes' TrackSmearing."""
    shares_hard_events: bool = False
    """Whether Pythia's hard events are written out first, and are so the same for both showers."""
    evaluated_card: DelphesCard | None = field(default=None, init=False)
    card_inputs: tuple[tuple[str, Path], ...] = field(default=(), init=False)
    """The card's input files by Tcl variable. Found here, since workers run in other folders."""
    mergers: tuple[Merger, ...] = field(default=(), init=False)
    """The detector's pile-up modules, with the means that they are to have."""
    supplied_mergers: tuple[Merger, ...] = field(default=(), init=False)
    """Those of them that read toptag's minimum-bias collisions."""

    def __post_init__(self) -> None:
        if self.process not in PROCESSES and not (self.process == OWN_PROCESS and self.is_own):
            raise Error(f"Unknown process {self.process!r}. Choose from: {' '.join(PROCESSES)}.")
        if self.shower not in get_args(Shower):
            raise Error(f"Unknown shower {self.shower!r}. Choose pythia or herwig.")
        if self.shower == "herwig" and not self.lhe and self.process not in HERWIG_LEAST_SHARES:
            raise Error(f"Herwig makes only top and qcd here. Shower {self.process} with Pythia.")
        if self.lhe and (needed := self.lhe.matching.shower) not in (None, self.shower):
            raise Error(
                f"{self.lhe.path}: its MC@NLO events are right only with the shower that they "
                f"were made for. Give --shower {needed}."
            )
        self._check_units()
        self._check_options()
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

    def _check_options(self) -> None:
        if self.hard_range not in get_args(HardRange):
            raise Error(f"Unknown hard range {self.hard_range!r}. Choose wide, paper or window.")
        if self.pythia and (self.lhe or self.shower != "pythia"):
            raise Error(f"{self.pythia.path}: Pythia alone runs it. Leave out --lhe and --shower.")
        built_in = None if self.is_own else self.process
        process, is_enriched = self.hard_process, bool(self.aim and self.aim.prongs)
        can_enrich = self.is_prescaled and (self.pythia or (process and process.is_qcd))
        for option, is_misplaced, suited in (
            ("--b-quarks", self.b_quarks and built_in != "qcd", "toptag's own qcd"),
            ("--mass", self.mass is not None and built_in != "zprime", "toptag's own zprime"),
            ("--flat", self.flat and not self.hard_pt, "a scattering that toptag samples by pT"),
            ("--enrich", is_enriched and not can_enrich, "Pythia's QCD jets in a --pt window"),
        ):
            if is_misplaced:
                raise Error(f"{option} suits only {suited}. Leave it out.")
        if self.mass is not None and not LEAST_ZPRIME_MASS <= self.mass < 1000 * self.energy:
            raise Error(
                f"A Z' of {self.mass:g} GeV cannot be made, or cannot decay to tops. "
                f"Give {LEAST_ZPRIME_MASS:g} to {1000 * self.energy:g}, in GeV."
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
    def is_own(self) -> bool:
        """Whether a file of the user's decides the process."""
        return bool(self.lhe or self.pythia)

    @property
    def hard_process(self) -> HardProcess | None:
        return None if self.is_own else PROCESSES[self.process]

    @property
    def has_truth(self) -> bool:
        """Whether its events can hold heavy particles. Herwig can split a gluon into tops."""
        return not (self.hard_process and self.hard_process.is_qcd and self.shower == "pythia")

    @property
    def label(self) -> str:
        """For `extract`: all but hadronic tops is background."""
        return "top" if self.process in PROCESSES and PROCESSES[self.process].is_top else "qcd"

    @property
    def limits_radiation(self) -> bool:
        """Whether no emission beside heavy particles may be harder than their scattering.

        Soft ones that recoil against a hard jet are costly to make, and teach a tagger nothing new.
        In a flat sample of bosons, they would outweigh all other events.
        """
        if not (self.is_prescaled and self.hard_range == "wide" and self.hard_process):
            return False
        is_wanted = (self.aim and self.aim.is_for_training) or (
            self.flat and self.process in BOSONS
        )
        return bool(is_wanted and self.hard_process.lift is OF_HEAVY_PARTICLES)

    @property
    def lift(self) -> Lift | None:
        if not (self.hard_process and self.hard_process.lift):
            return None
        if self.aim and self.aim.prongs:
            return OF_ENRICHED_QCD
        return OF_QCD if self.limits_radiation else self.hard_process.lift

    @property
    def hard_pt(self) -> Window | None:
        """The pT range of the hard process, if toptag sets one."""
        if not (self.pt and (lift := self.lift)):
            return None
        if factors := UNWEIGHTED_RANGES.get(self.hard_range):
            return self.pt[0] * factors[0], self.pt[1] * factors[1]
        least = HERWIG_LEAST_SHARES[self.process] if self.shower == "herwig" else lift.least
        return least * self.pt[0], self.energy * 500

    @property
    def is_weighted(self) -> bool:
        """By toptag, for its window."""
        return self.is_prescaled or bool(self.hard_pt and self.hard_range == "wide")

    @property
    def is_prescaled(self) -> bool:
        """Whether events are abandoned during the shower."""
        is_wanted = self.hard_range == "wide" or self.aim
        return bool(is_wanted and self.pt and self.shower == "pythia" and not self.lhe)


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

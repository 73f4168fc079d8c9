"""The study card: a TOML file, checked whole before any work starts."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from toptag import paper
from toptag._base import (
    DEFAULT_RADIUS,
    Error,
)
from toptag.arguments import HardRange, Process, RecipeName
from toptag.formats.classes import BACKGROUND, SIGNAL
from toptag.simulation.prescale import TOP_PRONGS, Aim
from toptag.simulation.processes import PROCESSES
from toptag.simulation.pythia_file import PythiaFile
from toptag.simulation.sample import DEFAULT_ENERGY, OWN_PROCESS, Sample
from toptag.studies.card_values import (
    Count,
    File,
    Files,
    FolderName,
    Integer,
    Label,
    OneOrMore,
    PileUp,
    Radius,
    Section,
    Seed,
    TaggerFolder,
    TaggerName,
    Window,
    Windows,
    listed,
)
from toptag.taggers.variants import VARIANTS
from toptag.training.released_files import RELEASED, released_files

# Of each class. A tenth of them must still be enough to set working points on.
MIN_TRAINING_JETS = 500
Detector = Literal["toptag", "ATLAS", "CMS"]


def _stock(detector: Detector) -> str | None:
    return None if detector == "toptag" else detector


class Slice(Section):
    files: Files
    xsec: PositiveFloat | None = None


class JetRequest(Section):
    """A number of jets to simulate, or the user's Delphes files."""

    jets: Count | None = None
    slices: list[Slice] = []

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        if not isinstance(given, str | list | dict):
            return {"jets": given}
        entries = listed(given)
        if not any(isinstance(entry, dict) for entry in entries):
            return {"slices": [{"files": entries}]}
        return {"slices": [{"files": e} if isinstance(e, str) else e for e in entries]}


class Classes(Section):
    top: Annotated[JetRequest, BeforeValidator(JetRequest.spelt_out)]
    qcd: Annotated[JetRequest, BeforeValidator(JetRequest.spelt_out)]


class MixturePart(Section):
    """One kind of events among those that taggers for many kinds of file train on."""

    process: Process | None = None
    pythia: File | None = None
    jets: Count
    chosen_label: Label | None = Field(None, alias="label")
    mass: PositiveFloat | None = None
    detector: Detector = "toptag"
    mpi: bool = False
    pile_up: PileUp = 0
    prongs: Literal[0, 2, 3] | None = None
    """What its QCD jets are enriched in, where that is not as the card's simulation says."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.process) == bool(self.pythia) or (self.pythia and not self.chosen_label):
            raise ValueError("give either 'process', or 'pythia' and 'label'.")
        return self

    @property
    def label(self) -> str:
        is_top = self.process and PROCESSES[self.process].is_top
        return self.chosen_label or (SIGNAL if is_top else BACKGROUND)

    @property
    def name(self) -> str:
        details = {"pile-up": self.pile_up, "mass": self.mass, "prongs": self.prongs}
        more = "".join(f" {key} {value:g}" for key, value in details.items() if value)
        more += f" as {self.chosen_label}" * bool(self.chosen_label)
        source = self.pythia.name if self.pythia else self.process
        return f"mixture {source} {self.detector}{' MPI' * self.mpi}{more}"

    def sample(
        self, pt: tuple[float, float], radii: Sequence[float], simulation: "Simulation"
    ) -> Sample:
        own = PythiaFile.read(self.pythia) if self.pythia else None
        _, mpi = own.collider(simulation.energy, self.mpi) if own else (None, self.mpi)
        return Sample(
            self.process or OWN_PROCESS,
            pt,
            None,
            mpi,
            simulation.energy,
            stock_detector=_stock(self.detector),
            flat=bool(self.process and PROCESSES[self.process].lift),
            pile_up=self.pile_up,
            hard_range=simulation.hard_range,
            aim=simulation.aim(self.process, radii, False, "train", self.prongs),
            b_quarks=simulation.b_quarks and self.process == "qcd",
            mass=self.mass,
            pythia=own,
        )


class Imported(Section):
    """An existing tagger, or released weights."""

    tagger: TaggerFolder | None = None
    weights: File | None = None
    name: TaggerName | None = Field(None, alias="as")
    stack: File | None = None

    @classmethod
    def spelt_out(cls, given: Any) -> Any:
        return {"tagger": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        released = (self.weights, self.name, self.stack)
        if any(released) if self.tagger else not all(released[:2]):
            raise ValueError("give either 'tagger', or 'weights' and 'as'.")
        return self


class Training(Section):
    max_jets: Annotated[Integer, Field(ge=100)] | None = None
    recipe: RecipeName | None = None
    epochs: Count | None = None
    batch_size: Count | None = None
    rate: PositiveFloat | None = None
    seed: Seed | None = None
    mixed_precision: bool | None = None
    all_splits: bool | None = None


def _with_the_paper_s(names: Any) -> list[Any]:
    return [
        each for name in listed(names) for each in (paper.TABLE_2 if name == "paper" else [name])
    ]


class Bin(Section):
    pt: Window
    chosen_radius: Radius | None = Field(None, alias="radius")
    leading: bool = True
    taggers: Annotated[list[TaggerName], BeforeValidator(_with_the_paper_s)] = []
    imported: dict[FolderName, Annotated[Imported, BeforeValidator(Imported.spelt_out)]] = {}
    train: Classes | None = None
    mixture: bool = False
    """Train on the card's mixture."""
    start: FolderName | None = None
    """An earlier bin, whose networks this one's are fine-tuned from."""
    training: dict[TaggerName, Training] = {}
    """Goes on top of the card's."""
    test: Classes | None = None
    herwig: Classes | None = None
    released: File | None = None
    """A clone of the authors' repository, whose taggers for this bin are tested too."""

    @property
    def all_imported(self) -> dict[str, Imported]:
        if not self.released:
            return self.imported
        files = {name: released_files(self.released, name, self.pt) for name in RELEASED}
        return self.imported | {
            f"released-{name}": Imported.model_construct(
                weights=weights, name=name.partition("+")[0], stack=stack
            )
            for name, (weights, stack) in files.items()
        }

    @property
    def radius(self) -> float:
        return self.chosen_radius or paper.RADII.get(self.pt, DEFAULT_RADIUS)

    @property
    def name(self) -> str:
        stage = "_leading" * (self.mixture and self.leading)
        return f"{self.pt[0]:g}-{self.pt[1]:g}_R{self.radius:g}{stage}"

    @property
    def networks(self) -> set[str]:
        return {network.name for name in self.taggers if (network := VARIANTS[name].network)}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.released and paper.RADII.get(self.pt) != self.radius:
            raise ValueError("released: those taggers fit only the paper's six bins and radii.")
        try:
            names = [*self.taggers, *self.all_imported]
        except Error as problem:
            raise ValueError(f"released: {problem}") from None
        if not names or len(set(names)) < len(names):
            raise ValueError("'taggers' and 'imported' must name at least one tagger, each once.")
        if self.mixture and (self.train or not self.test):
            raise ValueError("with 'mixture', give 'test' and no 'train'.")
        if self.mixture and any("tower" in VARIANTS[name].views for name in self.taggers):
            raise ValueError("a mixture has no towers. Choose taggers that read eflow jets.")
        if not (self.train or self.mixture or (self.test and not self.taggers)):
            raise ValueError("'train' is missing. Give the numbers of jets, or Delphes files.")
        for label, request in self.train if self.train and self.taggers else ():
            if request.jets and request.jets < MIN_TRAINING_JETS:
                raise ValueError(
                    f"train.{label}: too few jets. Ask for {MIN_TRAINING_JETS} or more."
                )
        for name, imported in self.imported.items():
            if imported.weights and paper.RADII.get(self.pt) != self.radius:
                raise ValueError(f"{name!r}: released weights fit only the paper's bins and radii.")
        return self


class Simulation(Section):
    energy: PositiveFloat = DEFAULT_ENERGY
    mpi: bool = False
    pile_up: PileUp | None = None
    card: File | None = None
    detector: Detector = "toptag"
    shard_events: Annotated[Integer, Field(ge=100)] = 5000
    hard_range: HardRange = "wide"
    enrich: bool | None = None
    """By default, the wide range is."""
    b_quarks: bool = False
    shared_hard_events: bool = False
    """Whether a bin's `test` and `herwig` are showers of the same ones."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.card and _stock(self.detector):
            raise ValueError("give either 'card' or 'detector'.")
        if self.shared_hard_events and self.hard_range == "wide":
            raise ValueError("""'shared_hard_events' needs the hard_range "paper" or "window".""")
        return self

    def aim(
        self,
        process: str | None,
        radii: Sequence[float],
        leading: bool,
        role: str,
        prongs: int | None = None,
    ) -> Aim | None:
        is_wide = self.hard_range == "wide"
        enrich = is_wide if self.enrich is None else self.enrich
        if prongs is None:
            prongs = TOP_PRONGS * bool(enrich and process and PROCESSES[process].is_qcd)
        aim = Aim(tuple(radii), leading, prongs, role == "train")
        return aim if enrich or is_wide or prongs else None

    def sample(self, process: str, jets: Bin, role: str) -> Sample:
        shower = "herwig" if role == "herwig" else "pythia"
        requests = [getattr(each, process) if each else None for each in (jets.test, jets.herwig)]
        is_shared = self.shared_hard_events and role != "train"
        is_shared &= all(request and request.jets for request in requests)
        aim = self.aim(process, [jets.radius], jets.leading, role)
        return Sample(
            process,
            jets.pt,
            self.card,
            self.mpi,
            self.energy,
            shower,
            stock_detector=_stock(self.detector),
            pile_up=self.pile_up,
            hard_range=self.hard_range,
            aim=aim if shower == "pythia" and not is_shared else None,
            b_quarks=self.b_quarks and process == "qcd",
            shares_hard_events=is_shared,
        )

    def tops(self, pt: tuple[float, float]) -> Sample:
        """Unweighted, to be counted."""
        return Sample(
            "top",
            pt,
            self.card,
            self.mpi,
            self.energy,
            stock_detector=_stock(self.detector),
            pile_up=self.pile_up,
            hard_range="paper",
        )


class TruthScan(Section):
    """Figure 1."""

    tops: Count
    bins: Annotated[Windows, Field(min_length=1)] = list(paper.RADII)
    radii: Annotated[OneOrMore[Radius], Field(min_length=1)] = list(paper.FIGURE_1_RADII)


class Cluster(Section):
    kind: Literal["local", "scheduler", "slurm", "htcondor"] = "local"
    workers: Count | None = None
    address: str | None = None
    options: dict[str, Any] = {}

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, allowed = {
            "local": (set(), {"workers"}),
            "scheduler": ({"address"}, set()),
        }.get(self.kind, ({"workers"}, {"options"}))
        for key in needed - self.model_fields_set:
            raise ValueError(f"a {self.kind} cluster needs {key!r}.")
        for key in self.model_fields_set - needed - allowed - {"kind"}:
            raise ValueError(f"a {self.kind} cluster takes no {key!r}.")
        return self


class Card(Section):
    title: str = "toptag study"
    seed: Seed = 0
    cluster: Cluster = Cluster()
    simulation: Simulation = Simulation()
    training: dict[TaggerName, Training] = {}
    mixture: list[MixturePart] = []
    bins: OneOrMore[Bin] = []
    truth_scan: TruthScan | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.bins or self.truth_scan):
            raise ValueError("there is nothing to do. Add [[bins]] or a [truth_scan].")
        if len({each.name for each in self.bins}) < len(self.bins):
            raise ValueError("two bins have the same 'pt' and 'radius'. Merge them.")
        self._check_mixture()
        for index, each in enumerate(self.bins):
            if each.start:
                _check_start(each, {earlier.name: earlier for earlier in self.bins[:index]})
        tables = (self.training, *(each.training for each in self.bins))
        for name, training in (entry for table in tables for entry in table.items()):
            if VARIANTS[name].bdt and (extra := training.model_fields_set - {"max_jets"}):
                raise ValueError(
                    f"training.{name}: {extra.pop()!r} belongs under a network's name."
                )
        return self

    def _check_mixture(self) -> None:
        windows = {each.pt for each in self.bins if each.mixture}
        if len(windows) != bool(self.mixture):
            raise ValueError(
                "[[mixture]] and bins with 'mixture = true' go together, and those bins need the "
                "same 'pt'."
            )
        if len({part.name for part in self.mixture}) < len(self.mixture):
            raise ValueError("two parts of the mixture differ only in 'jets'. Merge them.")
        if self.mixture and not {SIGNAL, BACKGROUND} <= {part.label for part in self.mixture}:
            raise ValueError("the mixture needs both top jets and a background.")


def _check_start(later: Bin, earlier: Mapping[str, Bin]) -> None:
    if not later.start or later.start not in earlier:
        known = " ".join(earlier) or "none"
        raise ValueError(f"start: no earlier bin is named {later.start!r}. There are: {known}.")
    if missing := later.networks - earlier[later.start].networks:
        raise ValueError(f"start: the bin {later.start} trains no {missing.pop()}. Add it there.")


def read_card(path: Path) -> Card:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as problem:
        raise Error(
            f"{path}: cannot be read as a TOML file in UTF-8 ({problem}). Correct it."
        ) from None
    try:
        return Card.model_validate(fields, context=path.absolute().parent)
    except ValidationError as problems:
        raise Error("\n".join(f"{path}: {_describe(each)}" for each in problems.errors())) from None


def _describe(problem: Mapping[str, Any]) -> str:
    parts = [part for part in problem["loc"] if part not in ("jets", "slices", "[key]")]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts)
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "it is missing."
    else:
        cause = f"{problem['msg']}, not {problem['input']!r}."
    return f"{key[1:]}: {cause}" if key else cause

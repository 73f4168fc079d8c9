"""`tagger.json`, which describes a tagger folder. The C++ core scores by it."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from toptag._base import MANIFEST_FILE, Artifact
from toptag.arguments import RecipeName
from toptag.formats.classes import MAIN_SCORE
from toptag.formats.records import Record, StoredDefinition
from toptag.metrics.estimate import Estimate
from toptag.schema import Model

WEIGHTS_FILE = "weights.safetensors"
HANDOVER_FILE = "next-round.safetensors"
Merit = Literal["accuracy", "loss"]


class BdtEntry(Model):
    inputs: tuple[str, ...]
    ranking: dict[str, float]
    """TMVA's importance of each input, highest first."""


class FitSettings(Model):
    epochs: PositiveInt
    batch_size: PositiveInt
    """Over all ranks."""
    rate: PositiveFloat
    seed: NonNegativeInt
    mixed_precision: bool
    recipe: RecipeName | None = None
    """None for the network's default."""
    keeps_best: Merit = "accuracy"
    """What its epochs are judged by, on the validation jets."""
    rounds: PositiveInt = 1
    round: PositiveInt = 1
    begin: float = 0
    """The share of the learning rate's schedule that earlier rounds have taken."""

    def done(self, of_round: float) -> float:
        """The share of the schedule, from that of this round. The rounds left share it evenly."""
        return self.begin + of_round * (1 - self.begin) / (self.rounds - self.round + 1)


class Epoch(Model):
    number: int
    loss: float
    validation_loss: float
    accuracy: float
    """On the validation jets, with their training weights."""


def best_epoch(history: Sequence[Epoch], merit: Merit) -> Epoch:
    counts = merit == "accuracy"
    return max(history, key=lambda epoch: (counts * epoch.accuracy, -epoch.validation_loss))


class FineTuning(Model):
    """The fine-tuned network over the one that it started from, on the validation jets."""

    loss_ratio: Estimate
    efficiency: float
    rejection_ratio: Estimate
    """At that efficiency."""
    is_kept: bool
    """If not, the tagger has the starting weights."""

    def __str__(self) -> str:
        change = f"Fine-tuning multiplied the validation loss by {self.loss_ratio}"
        if self.rejection_ratio.value:
            change += f", and the rejection at {self.efficiency:.0%} by {self.rejection_ratio}"
        return f"{change}." + (not self.is_kept) * (
            " That is no clear gain, so the starting weights are kept, with cuts from these jets."
        )


class NetworkInputs(Model):
    """Which of the C++ core's input builders feeds a network, and from which constituents."""

    builder: str
    version: int
    view: str


class Equalising(Model):
    """Rising maps from a network's log ratios to its scores. They are linear between the knots."""

    pt: tuple[float, ...]
    cuts: tuple[float, ...]
    knots: dict[str, dict[str, list[list[float]]]]
    """By input case, score and pT: the log ratios that become the `cuts`."""


class NetworkEntry(Model):
    inputs: NetworkInputs
    outputs: tuple[str, ...]
    """The classes whose probabilities its ONNX model gives. One that is left out has the rest."""
    optional: tuple[str, ...] = ()
    """What it has learnt to read where jets offer it, and to do without."""
    equalising: Equalising | None = None
    settings: FitSettings | None = None
    history: tuple[Epoch, ...] = ()
    """Empty for an imported network."""


class QcdAxes(Model):
    """Those of the tables of how QCD jets score, which have a file of their own."""

    pt: tuple[float, ...]
    softdrop_mass: tuple[float, ...]
    shares: tuple[float, ...]
    """Of the jets that score above each quantile."""
    cases: tuple[str, ...]


class Score(Model):
    """The signal's probability over the sum of both. A BDT's output replaces the main score."""

    signal: str
    background: str


class PointRates(Model):
    """A jet passes with a score of at least `cut`. The rates are for one sample of jets."""

    cut: float
    efficiency: Estimate
    matched_efficiency: Estimate
    mistag_rate: Estimate


class WorkingPoint(PointRates):
    score: str = MAIN_SCORE


class Manifest(Record):
    KIND: ClassVar[Artifact] = Artifact.tagger

    name: str
    jets: StoredDefinition
    classes: tuple[str, ...]
    scores: dict[str, Score]
    network: NetworkEntry | None = None
    bdt: BdtEntry | None = None
    working_points: dict[str, WorkingPoint] = Field(default_factory=dict)
    fine_tuning: FineTuning | None = None
    qcd_tables: QcdAxes | None = None
    rho: tuple[float, float] | None = None
    """The densities of soft pT that the working points hold for, in events that are not cleaned."""
    provenance: dict[str, Any] = Field(default_factory=dict)
    files: dict[str, int] = Field(default_factory=dict)
    """The CRC-32 of each other file in the folder."""

    def write(self, folder: Path) -> None:
        """Describe `folder` with the files that it holds now."""
        paths = sorted(path for path in folder.iterdir() if path.name != MANIFEST_FILE)
        files = {path.name: zlib.crc32(path.read_bytes()) for path in paths}
        text = self.model_copy(update={"files": files}).model_dump_json(indent=2)
        (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")

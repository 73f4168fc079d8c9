"""`tagger.json`, which describes a tagger folder. The C++ core scores by it."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from toptag._base import MANIFEST_FILE, Artifact
from toptag.formats.classes import MAIN_SCORE
from toptag.formats.records import Record, StoredDefinition
from toptag.metrics.estimate import Estimate
from toptag.schema import Model

WEIGHTS_FILE = "weights.safetensors"
HANDOVER_FILE = "next-round.safetensors"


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


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: (epoch.accuracy, -epoch.validation_loss))


class NetworkInputs(Model):
    """Which of the C++ core's input builders feeds a network, and from which constituents."""

    builder: str
    version: int
    view: str


class NetworkEntry(Model):
    inputs: NetworkInputs
    outputs: tuple[str, ...]
    """The classes whose probabilities its ONNX model gives. One that is left out has the rest."""
    settings: FitSettings | None = None
    history: tuple[Epoch, ...] = ()
    """Empty for an imported network."""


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

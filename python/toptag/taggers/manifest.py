"""`tagger.json`, which describes a tagger folder. The C++ core reads it too."""

import zlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from toptag._kernels import TAGGER_FORMAT, Error
from toptag.jets.record import JetRecord, View
from toptag.metrics.estimate import Estimate
from toptag.stored import Model, Record

MANIFEST_FILE = "tagger.json"
BDT_FILE = "bdt.xml"
WEIGHTS_FILE = "weights.safetensors"
ONNX_FILE = "model.onnx"
EVENTS_FILE = "events.u64"


class JetDefinition(Model):
    radius: float
    pt: tuple[float, float]
    constituents: View
    btag_branch: str
    btag_bit: int

    @classmethod
    def of(cls, record: JetRecord, pt: tuple[float, float]) -> "JetDefinition":
        return cls(
            radius=record.radius,
            pt=pt,
            constituents=record.views[0],
            btag_branch=record.btag_branch,
            btag_bit=record.btag_bit,
        )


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


class Epoch(Model):
    number: int
    loss: float
    validation_loss: float
    accuracy: float
    """On the validation jets, with their training weights."""


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: (epoch.accuracy, -epoch.validation_loss))


class NetworkEntry(Model):
    view: View
    settings: FitSettings | None = None
    history: tuple[Epoch, ...] = ()
    """Empty for an imported network."""


class WorkingPoint(Model):
    """A jet passes with a score of at least `cut`. The rates are for one sample of jets."""

    cut: float
    efficiency: Estimate
    matched_efficiency: Estimate
    mistag_rate: Estimate


class Manifest(Record):
    KIND: ClassVar[str] = "tagger"
    FORMAT: ClassVar[int] = TAGGER_FORMAT

    name: str
    jets: JetDefinition
    network: NetworkEntry | None = None
    bdt: BdtEntry | None = None
    working_points: dict[str, WorkingPoint] = Field(default_factory=dict)
    max_ambient_pt: float | None = None
    """GeV a unit area. `tag` refuses files with more pile-up than that."""
    provenance: dict[str, Any] = Field(default_factory=dict)
    files: dict[str, int] = Field(default_factory=dict)
    """The CRC-32 of each other file in the folder."""

    @classmethod
    def new(cls, **fields: Any) -> "Manifest":
        return cls(format=cls.FORMAT, toptag=version("toptag"), **fields)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        if not (folder / MANIFEST_FILE).is_file():
            raise Error(
                f"{folder}: not a tagger (no {MANIFEST_FILE}). "
                "Give a folder that 'toptag train' wrote."
            )
        manifest = cls.parse((folder / MANIFEST_FILE).read_bytes(), folder)
        for name, checksum in manifest.files.items():
            path = folder / name
            if path.name != name or not path.is_file() or zlib.crc32(path.read_bytes()) != checksum:
                raise cls.damaged(folder, f"{name} is missing or has changed")
        return manifest

    def write(self, folder: Path) -> None:
        """Describe `folder` with the files that it holds now."""
        paths = sorted(path for path in folder.iterdir() if path.name != MANIFEST_FILE)
        files = {path.name: zlib.crc32(path.read_bytes()) for path in paths}
        text = self.model_copy(update={"files": files}).model_dump_json(indent=2)
        (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")

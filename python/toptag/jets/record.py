"""What a jet file says about itself. The C++ core writes this record."""

from typing import Any, ClassVar, Literal

from toptag._kernels import JET_FILE_FORMAT
from toptag.stored import Model, Record

View = Literal["eflow", "tower"]


class Input(Model):
    path: str
    events: int
    sum_of_weights: float
    generation: dict[str, Any] | None
    """How `generate` made the file, if it did."""


class CutFlow(Model):
    events: int
    in_window: int
    central: int
    selected: int
    matched: int
    contained: int
    without_towers: int
    hadronic_tops: int
    duplicate_events: int


class JetRecord(Record):
    KIND: ClassVar[str] = "jet file"
    FORMAT: ClassVar[int] = JET_FILE_FORMAT

    label: Literal["top", "qcd"] | None
    """None for jets from arrays that are only to be scored."""
    radius: float
    pt: tuple[float, float]
    leading: bool
    views: tuple[View, ...]
    """The first decides selection, truth and features."""
    btag_branch: str
    btag_bit: int
    xsec: float | None
    sum_of_weights: float
    features: tuple[str, ...]
    origins: tuple[str, ...]
    inputs: tuple[Input, ...]
    cut_flow: CutFlow
    checksums: dict[str, dict[str, int]]

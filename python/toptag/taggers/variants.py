"""Every tagger is an optional network followed by an optional BDT."""

from dataclasses import dataclass
from itertools import product, starmap
from typing import Literal

from toptag._kernels import CALO_FEATURE_COUNT, FEATURES, Error


@dataclass(frozen=True)
class FeatureSet:
    name: str
    features: tuple[str, ...]
    needs_tracks: bool


FEATURE_SETS = (
    FeatureSet("bdt-calo", FEATURES[:CALO_FEATURE_COUNT], needs_tracks=False),
    FeatureSet("bdt-trck", FEATURES, needs_tracks=True),
)


@dataclass(frozen=True)
class NetworkKind:
    name: str
    implementation: str
    """The module and class. They are named here so that listing taggers does not load Torch."""
    view: Literal["eflow", "tower"]
    epochs: int = 35
    reads_bjets: bool = False
    core_outruns: Literal["torch", "torch on a CPU", None] = None
    """What its ONNX model scores faster than. It is used instead wherever the core is built."""


NETWORKS = (
    NetworkKind("cnn-calo", "toptag.nn.resnet:ResNet", "tower"),
    NetworkKind("cnn-trck", "toptag.nn.resnet:ResNet", "eflow"),
    NetworkKind(
        "gnn-calo", "toptag.nn.lorentznet:LorentzNet", "tower", core_outruns="torch on a CPU"
    ),
    NetworkKind(
        "gnn-trck", "toptag.nn.lorentznet:LorentzNet", "eflow", core_outruns="torch on a CPU"
    ),
    NetworkKind(
        "swift",
        "toptag.nn.swift:Swift",
        "eflow",
        epochs=10,
        reads_bjets=True,
        core_outruns="torch",
    ),
)
NETWORK_INPUT = "score"
"""What a stack's BDT calls the network's top probability."""


@dataclass(frozen=True)
class Variant:
    network: NetworkKind | None
    bdt: FeatureSet | None

    @property
    def name(self) -> str:
        return "+".join(part.name for part in (self.network, self.bdt) if part)

    @property
    def views(self) -> set[str]:
        """The views that a jet file must have for it."""
        views: set[str] = {self.network.view} if self.network else set()
        return views | {"eflow"} if self.bdt and self.bdt.needs_tracks else views


VARIANTS = {
    variant.name: variant
    for variant in starmap(Variant, product((None, *NETWORKS), (None, *FEATURE_SETS)))
    if variant.name
}


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise Error(f"Unknown tagger {name!r}. Choose from: {' '.join(VARIANTS)}.")
    return VARIANTS[name]

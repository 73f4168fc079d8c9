"""Every tagger is an optional network followed by an optional BDT."""

from dataclasses import dataclass
from itertools import product, starmap

from toptag._base import CALO_FEATURE_COUNT, FEATURES, Error
from toptag.nn.kinds import NETWORKS, NetworkKind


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

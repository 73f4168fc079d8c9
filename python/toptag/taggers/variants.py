"""Every tagger is an optional network followed by an optional BDT."""

from dataclasses import dataclass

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
class Variant:
    bdt: FeatureSet

    @property
    def name(self) -> str:
        return self.bdt.name


VARIANTS = {variant.name: variant for variant in map(Variant, FEATURE_SETS)}


def variant_named(name: str) -> Variant:
    if name not in VARIANTS:
        raise Error(f"Unknown tagger {name!r}. Choose from: {' '.join(VARIANTS)}.")
    return VARIANTS[name]

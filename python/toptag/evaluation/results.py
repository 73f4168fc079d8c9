"""The content of `results.json`: physics only, so that a rerun gives the same file."""

from typing import Literal

from pydantic import Field

from toptag.formats.manifest import PointRates
from toptag.metrics.estimate import Estimate
from toptag.schema import Model

EFFICIENCIES = (0.3, 0.5, 0.7)
REJECTION = 1000
RATIO_EFFICIENCIES = (0.5, 0.7)

HardProcess = Literal["shared", "partly shared", "separate", "unknown"]
Verdict = Literal["confirmed", "refuted", "cannot tell"]


class Performance(Model):
    """Separation of one definition of signal from the background."""

    auc: Estimate
    accuracy: Estimate
    rejection: dict[str, Estimate]
    """By signal efficiency: "0.3", "0.5" and "0.7"."""
    efficiency_at_rejection_1000: Estimate
    background_needed: dict[str, float] = Field(default_factory=dict)
    """By signal efficiency, how many times its size the background needs for an error of 20%."""


class BaselineResult(Model):
    """A cut without a tagger, for contained jets."""

    name: str
    cut: str
    auc: Estimate
    rejection: dict[str, Estimate]


class PointResult(PointRates):
    tag_rate_by_origin: dict[str, Estimate]
    mistag_rate_by_origin: dict[str, Estimate]
    mistag_rate_by_file: dict[str, Estimate]


class TaggerResult(Model):
    variant: str
    inputs: list[str]
    """What it read of the "tracks", "btags" and "kinds" that it can do without."""
    classifier: Performance | None
    """With contained jets as signal. None without a background."""
    top_tagging: Performance | None
    """With matched jets as signal."""
    calibrated: bool
    """If not, the working points' cuts were set on the test jets themselves."""
    working_points: dict[str, PointResult]
    mass_divergence: dict[str, float | None]
    """For each cut, that of the background's mass spectrum, where enough jets pass."""
    unscored_jets: int


class FileSummary(Model):
    label: str
    jets: int
    test_jets: int
    test_split_only: bool
    outside_range: int


class Spectra(Model):
    """Median pT in GeV."""

    signal_median: float
    background_median: float
    weighted_median: float | None
    """The background's, if it was weighted to the signal's spectrum."""


class SampleSummary(Model):
    signal: str
    radius: float
    pt: tuple[float, float]
    contained: int
    matched: int
    background: int
    background_events: int
    effective_background: float
    spectra: Spectra | None
    files: dict[str, FileSummary]


class Ratios(Model):
    """Varied over nominal."""

    fixed_efficiency: dict[str, Estimate]
    """Of the rejection, by signal efficiency."""
    fixed_cut: dict[str, Estimate]
    """Of efficiency / mistag rate, by working point."""


class StackingTest(Model):
    """Of the claim that a stack does not depend on the generator as its network does."""

    stack: str
    network: str
    efficiency: float
    network_ratio: Estimate
    stack_ratio: Estimate
    stack_over_network: Estimate
    verdict: Verdict


class VariationResult(Model):
    contained: int
    background: int
    hard_process: HardProcess
    ratios: dict[str, dict[str, Ratios]]
    """By tagger, and then by what is varied: "background", "signal" or "both"."""
    stacking: list[StackingTest]


class Results(Model):
    sample: SampleSummary
    taggers: dict[str, TaggerResult]
    baseline: BaselineResult | None
    comparisons: dict[str, dict[str, dict[str, Estimate]]]
    """[a][b][efficiency]: a's rejection over b's, for each tagger b that comes before a."""
    variations: dict[str, VariationResult]

"""The content of `results.json`: physics only, so that a rerun gives the same file."""

from typing import Literal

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


class PointResult(PointRates):
    tag_rate_by_origin: dict[str, Estimate]
    mistag_rate_by_file: dict[str, Estimate]


class TaggerResult(Model):
    variant: str
    classifier: Performance
    """With contained top jets as signal."""
    top_tagging: Performance
    """With matched top jets as signal."""
    calibrated: bool
    """If not, the working points' cuts were set on the test jets themselves."""
    working_points: dict[str, PointResult]
    unscored_jets: int


class FileSummary(Model):
    label: str
    jets: int
    test_jets: int
    test_split_only: bool
    outside_range: int


class SampleSummary(Model):
    radius: float
    pt: tuple[float, float]
    contained: int
    matched: int
    background: int
    effective_background: float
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
    comparisons: dict[str, dict[str, dict[str, Estimate]]]
    """[a][b][efficiency]: a's rejection over b's, for each tagger b that comes before a."""
    variations: dict[str, VariationResult]

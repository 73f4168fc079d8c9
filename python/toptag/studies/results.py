"""A study's `results.json`: physics only, so that a rerun gives the same file."""

from toptag.evaluation.results import Performance, VariationResult
from toptag.metrics.estimate import Estimate
from toptag.schema import Model

RESULTS_FILE = "results.json"


class Figures(Model):
    classifier: Performance
    top_tagging: Performance


class StudyTagger(Model):
    variant: str
    imported: bool
    training_jets: dict[str, int]
    """For its network and its BDT."""
    epochs: int | None
    nominal: Figures
    herwig_background: Figures | None
    """With the nominal signal, as in the paper."""
    ranking: dict[str, float]
    correlations: dict[str, dict[str, dict[str, float | None]]]
    """For "top" and "qcd" jets, between each two inputs of its BDT."""


class BinResult(Model):
    pt: tuple[float, float]
    radius: float
    like_paper: bool
    """Whether the paper's values are shown beside these."""
    contained: int
    matched: int
    background: int
    taggers: dict[str, StudyTagger]
    comparisons: dict[str, dict[str, dict[str, Estimate]]]
    herwig: VariationResult | None


class TruthResult(Model):
    pt: tuple[float, float]
    like_paper: bool
    tops: int
    efficiency: dict[str, Estimate]
    """By radius."""


class StudyResults(Model):
    title: str
    bins: dict[str, BinResult]
    truth_scan: list[TruthResult]

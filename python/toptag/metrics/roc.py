"""Figures that compare a signal with a background."""

import math

import numpy as np

from toptag.metrics.estimate import LIMIT_TAIL, TAIL, WANTED_PRECISION, Estimate
from toptag.metrics.rates import WeightedScores, clopper_pearson

CURVE_EFFICIENCIES = [percent / 100 for percent in (*range(10, 90, 2), *range(90, 100))]
# An upper end beyond this factor tells nothing. Three surviving jets give 2.2, and two give 2.8.
WIDEST_INTERVAL = 2.6


def _symmetric(value: float, variance: float, smallest_size: float) -> Estimate:
    # A sample that happens to be separated perfectly still leaves one event's worth of doubt.
    error = max(math.sqrt(variance), 1 / (smallest_size + 1))
    value = min(max(value, 0), 1)
    return Estimate(value=value, low=max(value - error, 0), high=min(value + error, 1))


def auc(signal: WeightedScores, background: WeightedScores) -> Estimate:
    """The area under the ROC curve, with DeLong's variance."""
    beaten = signal.share_above(background.scores)
    beating = 1 - background.share_above(signal.scores)
    variance = signal.variance_of_mean(beating) + background.variance_of_mean(beaten)
    size = min(signal.effective_size, background.effective_size)
    return _symmetric(float((background.shares * beaten).sum()), variance, size)


def accuracy(signal: WeightedScores, background: WeightedScores, cut: float) -> Estimate:
    """The share of right answers at `cut`, for classes of equal weight."""
    variance = sum(s.variance_of_mean(s.scores >= np.float32(cut)) for s in (signal, background))
    size = min(signal.effective_size, background.effective_size)
    return _symmetric((signal.share(cut) + 1 - background.share(cut)) / 2, variance / 4, size)


def _rate_where(
    measured: WeightedScores, reference: WeightedScores, share: float, tail: float = TAIL
) -> tuple[float, float, float]:
    """The rate of `measured` at the cut that `share` of `reference` passes, and its interval.

    The error of the cut is added in quadrature to that of the count.
    """
    cut = reference.cut_for(share)
    rate = measured.share(cut)
    counted = clopper_pearson(rate, measured.size_at(cut), tail)
    shifted = [
        measured.share(reference.cut_for(edge))
        for edge in clopper_pearson(share, reference.size_at(cut), tail)
    ]
    high = min(rate + math.hypot(counted[1] - rate, shifted[1] - rate), 1)
    if rate == 0 or counted[0] == 0:
        return rate, 0, high
    # Relative errors keep the lower end positive. Where the shift leaves no jet, one is assumed.
    floor = min(rate, 1 / measured.size_at(cut))
    drop = math.hypot(math.log(counted[0] / rate), math.log(max(shifted[0], floor) / rate))
    return rate, rate * math.exp(-drop), high


def rejection(signal: WeightedScores, background: WeightedScores, efficiency: float) -> Estimate:
    """1 / mistag rate at a signal efficiency; a lower limit if too little background passes."""
    rate, low, high = _rate_where(background, signal, efficiency)
    if rate > 0 and low * WIDEST_INTERVAL > rate:
        return Estimate(value=1 / rate, low=1 / high, high=1 / low)
    return Estimate(low=1 / _rate_where(background, signal, efficiency, LIMIT_TAIL)[2])


def background_needed(
    signal: WeightedScores, background: WeightedScores, efficiency: float
) -> float:
    """How many times as large it must be for the WANTED_PRECISION, or at least be, for a limit."""
    found, size = (
        rejection(signal, background, efficiency),
        background.size_at(signal.cut_for(efficiency)),
    )
    return (found.value or found.low or 1) / (size * WANTED_PRECISION**2)


def efficiency_at(
    signal: WeightedScores, background: WeightedScores, wanted_rejection: float
) -> Estimate:
    """The signal efficiency at a rejection; unknown if the background is too small to set it."""
    cut = math.inf if background.is_empty else background.cut_for(1 / wanted_rejection)
    if background.effective_size_near(cut) < wanted_rejection:
        return Estimate()
    rate, low, high = _rate_where(signal, background, 1 / wanted_rejection)
    return Estimate(value=rate, low=low, high=high)


def curve(signal: WeightedScores, background: WeightedScores) -> list[Estimate]:
    return [rejection(signal, background, efficiency) for efficiency in CURVE_EFFICIENCIES]

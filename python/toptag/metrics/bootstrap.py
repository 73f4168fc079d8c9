"""Intervals of ratios, by a Bayesian bootstrap over events that is paired between taggers.

Resampling alone knows only the events that were seen: if two taggers keep the same few jets, every
replica says that they are equal. So each replica has one more, unseen event, which passes a cut or
fails it, whichever widens the interval. For a share of unweighted events that gives the
Clopper-Pearson interval, and for the ratio of two such shares their melded interval.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toptag.arrays import Floats
from toptag.metrics.estimate import TAIL, Estimate
from toptag.metrics.rates import WeightedScores

REPLICAS = 400


@dataclass(frozen=True)
class Replica:
    """A sample whose events have drawn weights."""

    seen: WeightedScores
    unseen: float
    """The unseen event's drawn weight, over the mean of the others'."""

    def share(self, cut: float) -> tuple[float, float]:
        """The share that passes if the unseen event fails, and if it passes."""
        # It weighs as much as one of the unweighted events that are as precise.
        unseen = self.unseen and self.unseen / self.seen.effective_size_near(cut)
        passing, total = self.seen.share(cut), 1 + unseen
        return passing / total, (passing + unseen) / total


@dataclass(frozen=True)
class LogRatio:
    """The logarithm of a share or of a ratio of shares: as measured, and then in each replica."""

    lowest: Floats
    highest: Floats

    @property
    def value(self) -> float:
        return float(self.lowest[0])

    def __sub__(self, other: "LogRatio") -> "LogRatio":
        with np.errstate(invalid="ignore"):
            return LogRatio(self.lowest - other.highest, self.highest - other.lowest)

    def bounds(self, tail: float) -> tuple[float, float]:
        low = np.quantile(self.lowest[1:], tail, method="lower")
        high = np.quantile(self.highest[1:], 1 - tail, method="higher")
        return float(low), float(high)

    def sign(self, tail: float) -> int:
        """1 or -1 if the ratio lies above or below 1 beyond its interval, else 0."""
        low, high = self.bounds(tail)
        return int(np.isfinite(self.value)) * ((low > 0) - (high < 0))

    def estimate(self) -> Estimate:
        if not np.isfinite(self.value):
            return Estimate()
        value, low, high = map(float, np.exp([self.value, *self.bounds(TAIL)]))
        return Estimate(
            value=value, low=min(low, value), high=max(high, value) if high < np.inf else None
        )


Groups = Mapping[str, Sequence[WeightedScores]]
"""Independent sets of jets by name, each as scored by every tagger."""
Replicas = Mapping[str, Sequence[Replica]]
"""One replica of each of those."""


def _draw(samples: Sequence[WeightedScores], random: np.random.Generator) -> list[Replica]:
    """The same draw for all of `samples`, which hold the same jets."""
    weights = random.exponential(size=samples[0].event_count)
    unseen = random.exponential() / weights.mean()
    return [Replica(each.resampled(weights), unseen) for each in samples]


def log_shares[Key](
    groups: Groups, measure: Callable[[Replicas], Mapping[Key, tuple[float, float]]]
) -> dict[Key, LogRatio]:
    """The shares that `measure` takes, on the samples themselves and then on each replica."""
    random = np.random.default_rng(0)
    measured = measure({name: [Replica(each, 0) for each in own] for name, own in groups.items()})
    results = [measured] + [
        measure({name: _draw(samples, random) for name, samples in groups.items()})
        for _ in range(REPLICAS)
    ]
    with np.errstate(divide="ignore"):
        return {key: LogRatio(*np.log([each[key] for each in results]).T) for key in measured}


def mistag_rate(signal: Replica, background: Replica, efficiency: float) -> tuple[float, float]:
    return background.share(signal.seen.cut_for(efficiency))

"""Intervals of ratios, by a Poisson bootstrap over events that is paired between taggers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toptag.arrays import Floats
from toptag.metrics.estimate import TAIL, Estimate
from toptag.metrics.rates import Sample

REPLICAS = 400
Groups = Mapping[str, Sequence[Sample]]
"""Independent sets of jets by name, each as scored by every tagger."""


@dataclass(frozen=True)
class LogRatio:
    """The logarithm of a ratio: as measured, and then in each replica."""

    values: Floats

    def __sub__(self, other: "LogRatio") -> "LogRatio":
        with np.errstate(invalid="ignore"):
            return LogRatio(self.values - other.values)

    def bounds(self, tail: float) -> tuple[float, float]:
        """A replica in which no jet survives on either side counts against both ends."""
        replicas = self.values[1:]
        low = np.quantile(np.where(np.isnan(replicas), -np.inf, replicas), tail, method="lower")
        high = np.quantile(
            np.where(np.isnan(replicas), np.inf, replicas), 1 - tail, method="higher"
        )
        return float(low), float(high)

    def sign(self, tail: float) -> int:
        """1 or -1 if the ratio lies above or below 1 beyond its interval, else 0."""
        low, high = self.bounds(tail)
        return int(np.isfinite(self.values[0])) * ((low > 0) - (high < 0))

    def estimate(self) -> Estimate:
        if not np.isfinite(self.values[0]):
            return Estimate()
        value, low, high = map(float, np.exp([self.values[0], *self.bounds(TAIL)]))
        return Estimate(
            value=value, low=min(low, value), high=max(high, value) if high < np.inf else None
        )


def replicate(groups: Groups, statistic: Callable[[Groups], Floats]) -> Floats:
    """`statistic` on the samples and then on each replica, along the last axis."""
    random = np.random.default_rng(0)
    with np.errstate(divide="ignore", invalid="ignore"):
        results = [statistic(groups)]
        for _ in range(REPLICAS):
            replica = {}
            for name, samples in groups.items():
                counts = random.poisson(1, samples[0].event_count)
                replica[name] = [sample.resampled(counts) for sample in samples]
            results.append(statistic(replica))
    return np.stack(results, axis=-1)


def log_rejections(signal: Sample, background: Sample, efficiencies: Sequence[float]) -> Floats:
    return -np.log([background.share(signal.cut_for(efficiency)) for efficiency in efficiencies])

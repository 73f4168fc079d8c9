"""The share of a weighted sample that passes a cut."""

import copy
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from toptag.arrays import Floats, Indices, Keys, Mask, Scores
from toptag.metrics.estimate import TAIL, Estimate

# Jets near a cut are the best-scoring ones: at least twice as many as pass it, and so many that
# they would hold this number of the sample's heavier events, if those scored like the others.
NEAR_FACTOR, NEAR_EVENTS = 2, 5
# So many jets show how often those of one event pass together.
BEST_JETS = 20


def clopper_pearson(share: float, size: float, tail: float = TAIL) -> tuple[float, float]:
    passed, failed = share * size, (1 - share) * size
    low = betaincinv(passed, failed + 1, tail) if passed > 0 else 0.0
    high = betaincinv(passed + 1, failed, 1 - tail) if failed > 0 else 1.0
    return float(low), float(high)


def _earlier_in_event(values: Floats, events: Indices) -> Floats:
    """For each jet, the sum of the values of those before it that are of its event."""
    order = np.argsort(events, kind="stable")
    before = np.cumsum(values[order]) - values[order]
    sums = np.empty_like(values)
    sums[order] = before - before[np.searchsorted(events[order], events[order])]
    return sums


class WeightedScores:
    """Weighted jets, by falling score. A jet without a score passes no cut.

    The independent units are events: the jets of one event fluctuate together.
    """

    def __init__(self, scores: Scores, weights: Floats, keys: Keys) -> None:
        scores = np.where(np.isnan(scores), np.float32(-np.inf), scores)
        order = np.argsort(-scores, kind="stable")
        self.scores: Scores = scores[order]
        total = weights.sum()
        self.is_empty = not total > 0
        self._set_shares(weights[order] / (1 if self.is_empty else total))
        self._events = np.unique(keys[order], return_inverse=True)[1]
        self._event_shares = np.bincount(self._events, self.shares)
        self._descending = -self.scores
        # Running sums by falling score: of the shares, and of their squares by jet and by event.
        sizes = np.abs(self.shares)
        self._sizes, self._squares = np.cumsum(sizes), np.cumsum(sizes**2)
        self._event_squares = np.cumsum(
            sizes * (sizes + 2 * _earlier_in_event(sizes, self._events))
        )

    def _set_shares(self, shares: Floats) -> None:
        self.shares = shares
        self._passing = np.concatenate([[0], np.cumsum(shares)])

    @property
    def event_count(self) -> int:
        return len(self._event_shares)

    def resampled(self, weights: Floats) -> "WeightedScores":
        """With each event, by rising key, weighted by `weights`. It keeps its effective sizes."""
        replica = copy.copy(self)
        replica._set_shares(
            self.shares * weights[self._events] / (self._event_shares * weights).sum()
        )
        return replica

    @cached_property
    def effective_size(self) -> float:
        """The number of unweighted events that is as precise."""
        return 0.0 if self.is_empty else float(1 / np.square(self._event_shares).sum())

    def effective_size_near(self, cut: float) -> float:
        """The same, had all events the weights of those that pass `cut` or nearly do.

        An enriched sample's heavy events lie far from a tight cut, and take nothing from its
        precision. Those of a slice with few events lie everywhere.
        """
        if self.is_empty:
            return 0.0
        count, end = self.count_passing(cut), len(self.scores) - 1
        passing = self._sizes[count - 1] if count else 0
        near = np.searchsorted(
            self._sizes, max(NEAR_FACTOR * passing, NEAR_EVENTS / self.effective_size)
        )
        best = min(max(count, BEST_JETS), end)
        if near >= end or not self._squares[best]:
            return self.effective_size
        # Jets of one event pass a loose cut together more often than a tight one.
        together = self._event_squares[best] / self._squares[best]
        return float(self._sizes[near] / (self._squares[near] * together * self._sizes[end]))

    def count_passing(self, cut: float) -> int:
        return int(np.searchsorted(self._descending, np.float32(-cut), side="right"))

    def share(self, cut: float) -> float:
        return float(np.clip(self._passing[self.count_passing(cut)], 0, 1))

    def share_above(self, scores: Scores) -> Floats:
        """The share that beats each of `scores`, with ties counted half."""
        better = np.searchsorted(self._descending, -scores, side="left")
        no_worse = np.searchsorted(self._descending, -scores, side="right")
        shares: Floats = (self._passing[better] + self._passing[no_worse]) / 2
        return shares

    def cut_for(self, share: float) -> float:
        """The highest cut that at least `share` passes."""
        # Negative weights make the passing share fall here and there, so it cannot be bisected.
        reached = self._passing[1:] >= share - 1e-12
        return float(self.scores[reached.argmax() if reached.any() else -1])

    def event_variances(self, values: Floats | Mask) -> Floats:
        """What each event adds to `variance_of_mean`."""
        weighted = self.shares * values
        by_event = np.bincount(self._events, weighted) - weighted.sum() * self._event_shares
        variances: Floats = np.square(by_event)
        return variances

    def variance_of_mean(self, values: Floats | Mask) -> float:
        """The variance of the weighted mean of `values`, given in this sample's order."""
        return float(self.event_variances(values).sum())

    def size_at(self, cut: float) -> float:
        """The binomial size that gives the passing share its variance (Korn and Graubard).

        It is capped at the effective size near the cut, since heavy events may yet lack a passing
        jet.
        """
        share = self.share(cut)
        variance = self.variance_of_mean(self.scores >= np.float32(cut))
        most = self.effective_size_near(cut)
        if not (1e-15 < share < 1 - 1e-12 and variance > 0):
            return most
        return min(share * (1 - share) / variance, most)

    def rate(self, cut: float) -> Estimate:
        if self.is_empty:
            return Estimate()
        share = self.share(cut)
        low, high = clopper_pearson(share, self.size_at(cut))
        return Estimate(value=share, low=min(low, share), high=max(high, share))

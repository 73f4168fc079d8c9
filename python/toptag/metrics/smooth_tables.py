"""Quantiles and pass rates of weighted values, as smooth functions on a grid."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import norm

from toptag.arrays import Floats, Mask

# The kink of a quantile's loss is rounded over this share of the values' spread.
ROUNDING = 0.02
Loss = Callable[[Floats], tuple[float, Floats]]
"""From the table's value at each point: the loss, and its slope at each."""


@dataclass(frozen=True)
class Belief:
    """How far a table is expected to lie from zero, before any value is seen."""

    level: float
    """The standard deviation of its mean."""
    steps: tuple[float, ...]
    """For each axis, that of its change from one node to the next."""

    def precision(self, shape: tuple[int, ...]) -> Floats:
        """The inverse covariance of the flattened table, which is that of a random walk."""
        size = math.prod(shape)
        matrix = np.full((size, size), 1 / (size * self.level) ** 2)
        for axis, step in enumerate(self.steps):
            changes = np.diff(np.eye(size).reshape(*shape, size), axis=axis).reshape(-1, size)
            matrix += changes.T @ changes / step**2
        return matrix


class Grid:
    """Points among the nodes of a table, which is linear between its nodes and level beyond."""

    def __init__(self, nodes: Sequence[Floats], points: Sequence[Floats]) -> None:
        self.shape = tuple(map(len, nodes))
        sides = []
        for own, values in zip(nodes, points, strict=True):
            place = np.interp(values, own, np.arange(len(own)))
            low = place.astype(int)
            sides.append([(low, 1 + low - place), (np.minimum(low + 1, len(own) - 1), place - low)])
        corners = [list(zip(*corner, strict=True)) for corner in product(*sides)]
        columns = [np.ravel_multi_index(indices, self.shape) for indices, _ in corners]
        shares = [math.prod(factors) for _, factors in corners]
        rows = np.tile(np.arange(len(points[0])), len(corners))
        self._shares: Any = sparse.csr_array(
            (np.concatenate(shares), (rows, np.concatenate(columns))),
            shape=(len(points[0]), math.prod(self.shape)),
        )

    def at_points(self, table: Floats) -> Floats:
        values: Floats = self._shares @ table.ravel()
        return values

    def quantiles(self, values: Floats, weights: Floats, share: float, belief: Belief) -> Floats:
        """The table above which `share` of the weight lies everywhere.

        The `weights` add up to the number of independent values, which decides how far they can
        overrule the `belief`.
        """
        spread = max(float(np.diff(np.quantile(values, [0.16, 0.84]))[0]) / 2, 1e-3)
        density, width = norm.pdf(norm.ppf(share)) / spread, ROUNDING * spread
        # With this factor, the loss curves as the quantile's log likelihood does.
        scaled = weights * density / (share * (1 - share))

        def loss(fitted: Floats) -> tuple[float, Floats]:
            above = (values - fitted) / width
            total = width * scaled @ (np.logaddexp(0, above) - share * above)
            return float(total), scaled * (share - expit(above))

        return self._fit(loss, scaled * density, belief, float(np.quantile(values, 1 - share)))

    def log_odds(self, passed: Mask, expected: Floats, weights: Floats, belief: Belief) -> Floats:
        """The table to add to the `expected` log odds of passing."""

        def loss(fitted: Floats) -> tuple[float, Floats]:
            odds = expected + fitted
            total = weights @ (np.logaddexp(0, odds) - passed * odds)
            return float(total), weights * (expit(odds) - passed)

        return self._fit(loss, weights * expit(expected) * expit(-expected), belief, 0)

    def _fit(self, loss: Loss, curvature: Floats, belief: Belief, start: float) -> Floats:
        """The search runs in units in which the expected `curvature` is 1 in every direction."""
        precision, shares = belief.precision(self.shape), self._shares
        root = cholesky((shares.T @ (shares * np.abs(curvature)[:, None])).toarray() + precision)

        def total(steps: Floats) -> tuple[float, Floats]:
            table = solve_triangular(root, steps)
            value, slopes = loss(shares @ table)
            slope = solve_triangular(root, shares.T @ slopes + precision @ table, trans="T")
            return value + table @ precision @ table / 2, slope

        # A slope of 0.05 leaves the table a twentieth of its error from the best.
        options = {"gtol": 0.05, "ftol": 0, "maxiter": 200}
        found = minimize(
            total, root.sum(axis=1) * start, jac=True, method="L-BFGS-B", options=options
        )
        table: Floats = solve_triangular(root, found.x).reshape(self.shape)
        return table

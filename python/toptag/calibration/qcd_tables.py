"""The tables from which the core takes p-values and mistag chances."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import logit

from toptag._base import QCD_FILE, QCD_UNIT
from toptag.arrays import Floats, Scores
from toptag.calibration.equalising import rising
from toptag.calibration.weights import local_weights, pt_nodes, worth_as
from toptag.formats.manifest import Equalising, QcdAxes
from toptag.formats.offers import CASES
from toptag.jets.pool import Pool
from toptag.metrics.smooth_tables import Belief, Grid
from toptag.taggers.tagger import Tagger

NODE_RATIO = 1.35
# In GeV. They are dense where the scores change fast: at the lowest masses, and at each peak.
MASS_NODES = (
    0, 2, 5, 10, 18, 30, 45, 58, 68, 76, 84, 92, 100, 110, 120, 130, 142, 155, 168, 181, 195, 215,
    245, 290, 360, 480, 700, 1100,
)  # fmt: skip
SHARES = (0.9, 0.5, 0.2, 0.05, 0.01, 0.001, 0.0001)
MEDIAN = SHARES.index(0.5)
# Fewer could not show the 1% quantile at even a few masses.
ENOUGH_FOR_NEW_TABLES = 1500
# In logits, with the steps in pT and in mass. Each quantile is fitted as a change to its neighbour.
OF_THE_MEDIAN, OF_A_GAP = Belief(30, (1.5, 2)), Belief(10, (0.3, 0.35))
OF_A_REFIT, OF_A_GAP_IN_A_REFIT = Belief(0.7, (0.15, 0.2)), Belief(0.25, (0.06, 0.08))
OF_A_CORRECTION = Belief(1, (0.1, 0.1))
SMALLEST_CHANCE = 1e-12


def can_fit_qcd_tables(tagger: Tagger, qcd: Pool) -> bool:
    if not len(qcd) or not qcd.has("softdrop_mass"):
        return False
    worth = local_weights(qcd, pt_nodes(tagger.pt, NODE_RATIO)).sum()
    return bool(tagger.manifest.qcd_tables or worth >= ENOUGH_FOR_NEW_TABLES)


@dataclass(frozen=True)
class QcdTables:
    axes: QcdAxes
    quantiles: Mapping[str, Floats]
    """By input case, the logits of shape (scores, shares, pT, masses)."""
    corrections: Mapping[str, Floats]
    """By input case, to the log odds of a mistag, of shape (working points, pT, masses)."""

    @classmethod
    def of(cls, tagger: Tagger) -> Self:
        """Its own, or tables without any case."""
        if not (axes := tagger.manifest.qcd_tables):
            nodes = pt_nodes(tagger.pt, NODE_RATIO).tolist()
            return cls(QcdAxes(pt=nodes, softdrop_mass=MASS_NODES, shares=SHARES, cases=()), {}, {})
        grid, scores = (len(axes.pt), len(axes.softdrop_mass)), len(tagger.manifest.scores)
        stored = np.frombuffer(tagger.folder.file(QCD_FILE), "<i2") * QCD_UNIT
        by_case = dict(zip(axes.cases, stored.reshape(len(axes.cases), -1, *grid), strict=True))
        split = scores * len(axes.shares)
        return cls(
            axes,
            {case: own[:split].reshape(scores, -1, *grid) for case, own in by_case.items()},
            {case: own[split:] for case, own in by_case.items()},
        )

    def write(self, folder: Path) -> QcdAxes:
        cases = tuple(self.quantiles)
        parts = [
            each[case].ravel() for case in cases for each in (self.quantiles, self.corrections)
        ]
        units = np.rint(np.concatenate(parts) / QCD_UNIT).clip(-32767, 32767)
        (folder / QCD_FILE).write_bytes(units.astype("<i2").tobytes())
        return self.axes.model_copy(update={"cases": cases})

    def moved(self, before: Equalising, after: Equalising, scores: list[str]) -> Self:
        """For scores that are equalised anew. A rising map takes quantiles to quantiles."""

        def knots(tables: Equalising, case: str, score: str, pt: float) -> list[float]:
            curves = np.transpose(tables.knots[case][score])
            return [float(np.interp(np.log(pt), np.log(tables.pt), curve)) for curve in curves]

        def through(values: Floats, start: list[float], end: list[float]) -> Floats:
            beyond: Floats = values - values.clip(start[0], start[-1])
            return beyond + np.interp(values, start, end)

        cuts = logit(before.cuts).tolist()
        quantiles = {case: table.copy() for case, table in self.quantiles.items()}
        for case, table in quantiles.items():
            for score, own in zip(scores, table, strict=True):
                for pt, row in zip(self.axes.pt, own.swapaxes(0, 1), strict=True):
                    ratios = through(row, cuts, knots(before, case, score, pt))
                    row[...] = through(ratios, knots(after, case, score, pt), cuts)
        return replace(self, quantiles=quantiles)

    def _grid(self, qcd: Pool) -> tuple[Grid, Floats]:
        nodes = np.array(self.axes.pt)
        axes = [np.log(nodes), np.array(self.axes.softdrop_mass)]
        return Grid(axes, [np.log(qcd["pt"]), qcd["softdrop_mass"]]), local_weights(qcd, nodes)

    def with_quantiles(self, tagger: Tagger, qcd: Pool, scores: Mapping[str, Scores]) -> Self:
        """Fitted to the jets' `scores` in some input cases. Those of a known case are refitted."""
        grid, weights = self._grid(qcd)
        quantiles, corrections = dict(self.quantiles), dict(self.corrections)
        for case, table in scores.items():
            logits = tagger.scorer.logit(table).T
            before = self.quantiles.get(case, [None] * len(logits))
            quantiles[case] = np.array(
                [self._fit(grid, weights, *each) for each in zip(logits, before, strict=True)]
            )
            corrections.setdefault(case, np.zeros((len(tagger.working_points), *grid.shape)))
        return replace(self, quantiles=quantiles, corrections=corrections)

    def _fit(self, grid: Grid, weights: Floats, logits: Floats, before: Floats | None) -> Floats:
        shares = self.axes.shares
        table = np.zeros((len(shares), *grid.shape)) if before is None else before.copy()
        of_median, of_gap = (
            (OF_THE_MEDIAN, OF_A_GAP) if before is None else (OF_A_REFIT, OF_A_GAP_IN_A_REFIT)
        )
        table += grid.quantiles(logits - grid.at_points(table[MEDIAN]), weights, 0.5, of_median)
        for level in (*reversed(range(MEDIAN)), *range(MEDIAN + 1, len(shares))):
            is_higher = level > MEDIAN
            own = (
                worth_as(weights, logits > grid.at_points(table[level - 1]))
                if is_higher
                else weights
            )
            change = grid.quantiles(
                logits - grid.at_points(table[level]), own, shares[level], of_gap
            )
            table[slice(level, None) if is_higher else slice(level + 1)] += change
        return rising(table, 0)

    def with_corrections(self, tagger: Tagger, qcd: Pool, scores: Mapping[str, Scores]) -> Self:
        """Such that the mistag chances of `tagger`, which has these tables, add up to the tags."""
        grid, weights = self._grid(qcd)
        corrections = {case: table.copy() for case, table in self.corrections.items()}
        names = list(tagger.manifest.scores)
        for case, table in scores.items():
            shares = tagger.qcd_shares(qcd, table, CASES[case])
            points = tagger.manifest.working_points.items()
            for (name, point), correction in zip(points, corrections[case], strict=True):
                passed = table[:, names.index(point.score)] >= np.float32(point.cut)
                chances = shares[f"mistag_{name}"].astype(float)
                expected = logit(chances.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE))
                correction += grid.log_odds(
                    passed, expected, worth_as(weights, passed), OF_A_CORRECTION
                )
        return replace(self, corrections=corrections)

"""The tables under which a network's cuts pass the same share of a signal at every pT."""

import numpy as np

from toptag.arrays import Floats
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.formats.manifest import Equalising
from toptag.formats.offers import cases_within
from toptag.jets.pool import Pool
from toptag.metrics.smooth_tables import Belief, Grid
from toptag.taggers.scored import TARGET_EFFICIENCIES
from toptag.taggers.tagger import Tagger

CUTS = {"tight": 0.99, "medium": 0.96, "loose": 0.9}
NODE_RATIO = 1.2
LEAST_GAP = 0.01
# In units of a log ratio.
OF_NEW_TABLES, OF_A_REFIT = Belief(30, (0.6,)), Belief(0.5, (0.15,))


def fit_equalising(tagger: Tagger, pool: Pool, threads: int | None) -> Equalising:
    """For the signals and input cases of `pool`. If the tagger has tables, they are refitted."""
    before = tagger.equalising
    nodes = np.array(before.pt) if before else pt_nodes(tagger.pt, NODE_RATIO)
    knots = {case: dict(tables) for case, tables in before.knots.items()} if before else {}
    for column, (name, score) in enumerate(tagger.manifest.scores.items()):
        jets = pool.select(pool.containing(score.signal) & (pool["n_eflow"] > 0))
        if not len(jets):
            continue
        grid = Grid([np.log(nodes)], [np.log(jets["pt"])])
        weights = local_weights(jets, nodes)
        for case, offer in cases_within(jets.offer & tagger.optional).items():
            ratios = tagger.log_ratios(jets, offer, threads)[:, column]
            table = np.array(knots[case][name]) if before else np.zeros((len(nodes), len(CUTS)))
            for curve, point in zip(table.T, reversed(CUTS), strict=True):
                curve += grid.quantiles(
                    ratios - grid.at_points(curve),
                    weights,
                    TARGET_EFFICIENCIES[point],
                    OF_A_REFIT if before else OF_NEW_TABLES,
                )
            knots.setdefault(case, {})[name] = rising(table, -1).round(3).tolist()
    return Equalising(pt=nodes.tolist(), cuts=tuple(sorted(CUTS.values())), knots=knots)


def rising(table: Floats, axis: int) -> Floats:
    """With each value raised, if need be, to just above the one before it."""
    gaps = LEAST_GAP * np.indices(table.shape)[axis]
    raised: Floats = np.maximum.accumulate(table - gaps, axis) + gaps
    return raised

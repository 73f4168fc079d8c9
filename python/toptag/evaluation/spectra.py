"""Giving the background the signal's pT spectrum, without which a rejection means little."""

from dataclasses import replace

import numpy as np

from toptag._base import Error
from toptag.arguments import Window
from toptag.arrays import Mask
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.jets.pool import Pool
from toptag.metrics.binning import merged_edges

BIN_RATIO, LEAST_IN_A_BIN = 1.04, 20


def median_pt(pool: Pool, mask: Mask) -> float:
    weights = np.abs(pool.weights[mask])
    return float(np.quantile(pool["pt"][mask], 0.5, weights=weights, method="inverted_cdf"))


def overlap(pool: Pool, window: Window) -> Window:
    """The part of the window in which both the signal and the background have jets."""
    low, high = pool.filled_window(window, (pool.contained, pool.background))
    if low >= high:
        raise Error(
            f"{pool.name}: the signal's median pT is {median_pt(pool, pool.contained):.0f} GeV and "
            f"the background's {median_pt(pool, pool.background):.0f}, and no pT has jets of both. "
            "Simulate the background at the signal's pT."
        )
    return low, high


def matched(pool: Pool, nominal: Pool, window: Window) -> Pool:
    """With its background weighted to the spectrum of the `nominal` pool's contained signal."""
    classes = nominal.select(nominal.contained), pool.select(pool.background)
    edges = nodes = pt_nodes(window, BIN_RATIO)
    for jets in classes:
        edges = merged_edges(edges, jets["pt"], local_weights(jets, nodes), LEAST_IN_A_BIN)
    wanted, given = (
        np.bincount(np.digitize(jets["pt"], edges[1:-1]), jets.weights, len(edges) - 1)
        for jets in classes
    )
    factors = wanted.clip(0) / wanted.sum() * given.sum() / np.where(given > 0, given, np.inf)
    return replace(pool, background_factors=(edges, factors))

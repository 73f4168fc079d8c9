"""Linear correlations between a BDT's inputs."""

from collections.abc import Sequence

import numpy as np

from toptag._base import NETWORK_INPUT
from toptag.arrays import Floats
from toptag.formats.classes import BACKGROUND
from toptag.taggers.scored import ScoredJets


def correlation(columns: Floats, weights: Floats) -> Floats:
    """Weighted Pearson coefficients of the rows of `columns`; NaN for a constant row."""
    shares = weights / weights.sum()
    centred = columns - (columns @ shares)[:, None]
    covariance = (centred * shares) @ centred.T
    variances = np.diag(covariance)
    spread = np.sqrt(np.where((np.ptp(columns, axis=1) > 0) & (variances > 0), variances, np.nan))
    coefficients: Floats = covariance / np.outer(spread, spread)
    return coefficients


def input_correlations(jets: ScoredJets, inputs: Sequence[str]) -> dict[str, Floats]:
    """For the contained signal jets and for the background, by their labels."""
    pool = jets.pool
    columns = np.array(
        [jets.network_output if name == NETWORK_INPUT else pool[name] for name in inputs],
        dtype=np.float64,
    )
    defined = ~np.isnan(columns).any(axis=0)
    classes = {pool.signal: pool.contained & defined, BACKGROUND: pool.background & defined}
    return {
        label: correlation(columns[:, mask], pool.weights[mask])
        for label, mask in classes.items()
        if mask.any()
    }

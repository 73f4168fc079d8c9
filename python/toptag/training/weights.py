"""Training weights: both classes get the same total and the same pT spectrum."""

import numpy as np

from toptag.arrays import Column, Floats, Mask

JETS_PER_BIN = 100
MAX_BINS = 50


def training_weights(pt: Column, is_signal: Mask, event_weights: Floats) -> Floats:
    """Weights of mean 1 under which pT says nothing about the class.

    Event weights count by their size, because a negative one would reward a wrong answer. A pT bin
    is weighted by the precision with which it compares the classes, so not at all if one is absent.
    """
    smaller_class = min(np.count_nonzero(is_signal), np.count_nonzero(~is_signal))
    bin_count = int(np.clip(smaller_class // JETS_PER_BIN, 4, MAX_BINS))
    # Each class's own quantiles, so that the rarer one is resolved as well.
    steps = np.linspace(0, 1, bin_count // 2 + 1)[1:-1]
    edges = np.unique([np.quantile(pt[mask], steps) for mask in (is_signal, ~is_signal)])
    cells = 2 * np.searchsorted(edges, pt, side="right") + is_signal

    sizes = np.abs(event_weights)
    sums, squares = (
        np.bincount(cells, sizes**power, minlength=2 * len(edges) + 2).reshape(-1, 2)
        for power in (1, 2)
    )
    filled = (sums > 0).all(axis=1)
    scale = np.zeros_like(sums)
    precision = 1 / (squares[filled] / sums[filled] ** 2).sum(axis=1, keepdims=True)
    scale[filled] = precision / sums[filled]
    weights: Floats = sizes * scale.ravel()[cells]
    return weights / weights.mean() if weights.any() else weights

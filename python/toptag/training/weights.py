"""Training weights: all classes get the same total and the same pT spectrum."""

import numpy as np

from toptag.arrays import Column, Floats, Targets

JETS_PER_BIN = 100
MAX_BINS = 50


def training_weights(pt: Column, targets: Targets, event_weights: Floats) -> Floats:
    """Weights of mean 1 under which pT says nothing about the class, which `targets` numbers.

    Event weights count by their size, because a negative one would reward a wrong answer. A pT bin
    is weighted by the precision with which it compares the classes, so not at all if one is absent.
    """
    counts = np.bincount(targets)
    classes = len(counts)
    bin_count = int(np.clip(counts.min() // JETS_PER_BIN, 2 * classes, MAX_BINS))
    # Each class's own quantiles, so that a rarer one is resolved as well.
    steps = np.linspace(0, 1, bin_count // classes + 1)[1:-1]
    edges = np.unique([np.quantile(pt[targets == place], steps) for place in range(classes)])
    cells = classes * np.searchsorted(edges, pt, side="right") + targets

    sizes = np.abs(event_weights)
    sums, squares = (
        np.bincount(cells, sizes**power, minlength=classes * (len(edges) + 1)).reshape(-1, classes)
        for power in (1, 2)
    )
    filled = (sums > 0).all(axis=1)
    scale = np.zeros_like(sums)
    precision = 1 / (squares[filled] / sums[filled] ** 2).sum(axis=1, keepdims=True)
    scale[filled] = precision / sums[filled]
    weights: Floats = sizes * scale.ravel()[cells]
    return weights / weights.mean() if weights.any() else weights

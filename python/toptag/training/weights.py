"""Training weights: all classes get the same total and the same pT spectrum."""

import numpy as np

from toptag.arrays import Column, Floats, Targets

JETS_PER_BIN = 100
MAX_BINS = 50
# How far a signal's weight in a bin may exceed what its jets there are worth.
MOST_STRETCH = 3


def _spectra(sizes: Floats) -> Floats:
    """Each class's weight in each pT bin, from its effective size. Both are (bins, classes).

    A bin counts by the precision with which it compares a signal with the background. All classes
    get the same spectrum, except where a signal all but lacks jets, as tops do at low pT.
    """
    background, signals = sizes[:, :1], sizes[:, 1:]
    precision = signals * background / np.maximum(signals + background, 1)
    own = precision / np.maximum(precision.sum(axis=0), 1e-9)
    common = own.mean(axis=1, keepdims=True)
    return np.hstack([common, np.minimum(common, MOST_STRETCH * own)])


def training_weights(
    pt: Column, targets: Targets, event_weights: Floats, samples: Column | None = None
) -> Floats:
    """Weights of mean 1 under which pT says nothing about the class, which `targets` numbers.

    Event weights count by their size, because a negative one would reward a wrong answer. Those of
    different `samples` cannot be compared, so at each pT a sample counts by its number of jets.
    """
    counts = np.bincount(targets)
    classes = len(counts)
    bin_count = int(np.clip(counts.min() // JETS_PER_BIN, 2 * classes, MAX_BINS))
    # Each class's own quantiles, so that a rarer one is resolved as well.
    steps = np.linspace(0, 1, bin_count // classes + 1)[1:-1]
    edges = np.unique([np.quantile(pt[targets == place], steps) for place in range(classes)])
    cells = (classes * np.searchsorted(edges, pt, side="right") + targets).astype(np.int32)
    cell_count = classes * (len(edges) + 1)

    weights: Floats = np.abs(event_weights)
    if samples is not None:
        groups = cells + cell_count * samples.astype(np.int32)
        totals = np.bincount(groups, weights)
        weights *= (np.bincount(groups) / np.where(totals > 0, totals, 1))[groups]
    sums = np.bincount(cells, weights, cell_count).reshape(-1, classes)
    squares = np.bincount(cells, weights**2, cell_count).reshape(-1, classes)
    wanted = _spectra(np.divide(sums**2, squares, out=np.zeros_like(sums), where=sums > 0))
    weights *= np.divide(wanted, sums, out=np.zeros_like(sums), where=sums > 0).ravel()[cells]
    weights /= weights.mean() or 1
    return weights

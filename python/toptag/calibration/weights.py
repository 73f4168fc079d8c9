"""The weights with which jets enter the fit of a table against pT."""

import math

import numpy as np

from toptag.arguments import Window
from toptag.arrays import Floats, Mask
from toptag.formats.classes import CLASSES
from toptag.jets.pool import Pool


def pt_nodes(window: Window, ratio: float) -> Floats:
    """From end to end of the window, at most this ratio apart."""
    return np.geomspace(*window, math.ceil(math.log(window[1] / window[0], ratio)) + 1)


def local_weights(jets: Pool, nodes: Floats) -> Floats:
    """Near each node, a sample's weights add up to its effective number of jets."""
    nearest = np.rint(np.interp(np.log(jets["pt"]), np.log(nodes), np.arange(len(nodes))))
    samples = jets.samples().astype(int) * len(CLASSES) + jets.label_codes()
    groups = nearest.astype(int) + len(nodes) * samples
    weights = jets.weights
    sums, squares = (np.bincount(groups, weights**power) for power in (1, 2))
    local: Floats = weights * (sums.clip(0) / np.where(squares > 0, squares, 1))[groups]
    return local


def worth_as(weights: Floats, telling: Mask) -> Floats:
    """Scaled so that the `telling` jets count by their effective number.

    Those in the tail of an enriched sample are light, and worth more than their weights say.
    """
    own = weights[telling]
    return weights * abs(own.sum()) / (own @ own) if own.any() else weights

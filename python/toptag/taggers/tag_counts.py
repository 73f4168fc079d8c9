"""From each jet's chance to be tagged, to an event's chance of so many tags."""

import operator
from typing import Any

import awkward as ak
import numpy as np

from toptag._base import Error, tag_count_weights
from toptag.arrays import Floats


def weight_for_exactly(chances: Any, tags: int) -> Floats:
    """Each event's chance that exactly `tags` of its jets are tagged, if they are QCD jets.

    `chances` has a list for each event, such as the friend tree's `mistag_medium`. The jets are
    taken to be independent. A NaN or None, as a jet without a score has, counts as 0.
    """
    return _weights(chances, tags, False)


def weight_for_at_least(chances: Any, tags: int) -> Floats:
    """As `weight_for_exactly`, for `tags` or more."""
    return _weights(chances, tags, True)


def _weights(chances: Any, tags: int, or_more: bool) -> Floats:
    lists = ak.Array(chances)
    if not len(lists):
        return np.empty(0)
    if lists.ndim != 2:
        raise Error("The chances need one list for each event. For a single event, give [chances].")
    lists = ak.fill_none(ak.fill_none(lists, [], axis=0), 0)
    counts, values = ak.to_numpy(ak.num(lists)), ak.to_numpy(ak.ravel(lists))
    return tag_count_weights(counts, values, operator.index(tags), or_more)

"""Bins that each hold enough."""

import numpy as np

from toptag.arrays import Column, Floats


def merged_edges(edges: Floats, values: Column, worth: Floats, least: float) -> Floats:
    """Some of `edges`, with both ends, such that the values in each bin are `worth` the `least`.

    Values beyond the ends count to the outer bins. If all are worth less, there is one bin.
    """
    contents = np.bincount(np.digitize(values, edges[1:-1]), worth, len(edges) - 1)
    kept, held = [edges[0]], 0.0
    for place, content in enumerate(contents[:-1], 1):
        held += content
        if held >= least and contents[place:].sum() >= least:
            kept.append(edges[place])
            held = 0
    return np.array([*kept, edges[-1]])

"""The many forms in which arrays come, brought into one."""

from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from toptag._base import Error
from toptag.arrays import Column, Floats, Indices, Mask
from toptag.formats.classes import BACKGROUND, CLASSES, SIGNAL

NO_LABEL = -1


class Lists(NamedTuple):
    counts: Indices
    values: Floats
    """End to end."""
    missing: Mask
    """Where a value was None or masked. It is 0 in `values`."""

    def kept(self, mask: Mask) -> "Lists":
        ends = np.concatenate([[0], np.cumsum(mask)])[np.cumsum(self.counts)]
        return Lists(np.diff(ends, prepend=0), self.values[mask], self.missing[mask])


def lists(name: str, values: Any) -> Lists:
    """One list of numbers for each jet."""
    try:
        if not isinstance(values, ak.Array) and getattr(values, "dtype", None) == np.dtype(object):
            values = list(values)  # As uproot's library="np" and pandas give them.
        array = ak.Array(values)
        counts = ak.to_numpy(ak.fill_none(ak.num(array), 0))
        flat = ak.flatten(array)
        missing = ak.to_numpy(ak.is_none(flat))
        numbers = ak.to_numpy(ak.fill_none(flat, 0)).astype(np.float64)
    except (ValueError, TypeError):
        numbers = np.empty((0, 0))
    if numbers.ndim != 1:
        raise Error(f"{name} must hold one list of numbers for each jet.")
    return Lists(counts, numbers, missing)


def per_jet(name: str, values: Any, count: int) -> Column:
    """One value for each jet, or one for all."""
    array = np.asanyarray(ak.to_numpy(values) if isinstance(values, ak.Array) else values)
    if array.shape not in ((), (count,)):
        raise Error(
            f"{name} has the shape {array.shape}. Give one value for each of the {count} jets."
        )
    if array.dtype == object:
        array = np.asarray(array.tolist())
    is_nan = array.dtype.kind == "f" and not np.isfinite(array).all()
    if is_nan or array.dtype == object or np.ma.is_masked(array):
        raise Error(f"{name} holds None, NaN or infinity. Remove those jets.")
    return np.broadcast_to(np.asarray(array), count)


def flags(name: str, values: Any, count: int) -> Mask:
    mask: Mask = per_jet(name, values, count) > 0  # Some data sets write "no" as -1.
    return mask


def label_codes(label: Any, count: int) -> Column:
    """From None, or from names or numbers: one for all jets, or one for each."""
    if label is None:
        return np.full(count, NO_LABEL, np.int8)
    given, places = np.unique(per_jet("label", label, count), return_inverse=True)
    names = given.astype(str).tolist() if given.dtype.kind in "SU" else given.tolist()
    if set(names) <= {0, 1} or set(names) <= {-1, 1}:
        names = [SIGNAL if value > 0 else BACKGROUND for value in names]
    if unknown := [name for name in names if name not in CLASSES]:
        raise Error(
            f"Unknown label {unknown[0]!r}. Give {' or '.join(map(repr, CLASSES))}, or 1 for "
            f"{SIGNAL} and 0 for {BACKGROUND}."
        )
    return np.array([list(CLASSES).index(name) for name in names], np.int8)[places]

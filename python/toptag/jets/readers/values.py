"""The many forms in which arrays come, brought into one."""

from collections.abc import Mapping, Sequence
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


def lists(name: str, values: Any, words: Sequence[str] = ()) -> Lists:
    """One list of numbers for each jet. One of `words` stands for its place, and others for -1."""
    if isinstance(values, Lists):
        return values
    try:
        if not isinstance(values, ak.Array) and getattr(values, "dtype", None) == np.dtype(object):
            values = list(values)  # As uproot's library="np" and pandas give them.
        array = ak.Array(values)
        counts = ak.to_numpy(ak.fill_none(ak.num(array), 0))
        flat = ak.flatten(array)
        missing = ak.to_numpy(ak.is_none(flat))
        if words and np.ma.getdata(ak.to_numpy(flat[~missing][:1])).dtype.kind == "U":
            found, places = np.unique(ak.to_numpy(ak.fill_none(flat, "")), return_inverse=True)
            flat = np.array([words.index(word) if word in words else -1 for word in found])[places]
        numbers = ak.to_numpy(ak.fill_none(flat, 0)).astype(np.float64)
    except (ValueError, TypeError):
        numbers = np.empty((0, 0))
    if numbers.ndim != 1:
        raise Error(f"{name} must hold one list of numbers for each jet.")
    return Lists(counts, numbers, missing)


def require_one_shape(given: Mapping[str, Lists]) -> None:
    first, *others = given
    for name in others:
        if not np.array_equal(given[name].counts, given[first].counts):
            raise Error(f"{name} and {first} differ in shape. Give one value for each constituent.")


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
            f"Unknown label {unknown[0]!r}. Give one of {', '.join(map(repr, CLASSES))}, or 1 for "
            f"{SIGNAL} and 0 for {BACKGROUND}."
        )
    return np.array([list(CLASSES).index(name) for name in names], np.int8)[places]


def common_label(codes: Column, classes: Sequence[str]) -> str | None:
    """The label that all the jets have, if there is one."""
    [code, *others] = np.unique(codes).tolist()
    return None if others or code == NO_LABEL else classes[int(code)]

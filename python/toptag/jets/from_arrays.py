"""The columns and record of jets that come as arrays of constituents."""

import hashlib
import math
from importlib.metadata import version
from typing import Any

import awkward as ak
import numpy as np

from toptag._kernels import FEATURES, MAX_RADIUS, MIN_RADIUS, Error
from toptag.arguments import Window, checked_window
from toptag.arrays import Column, Indices, Keys
from toptag.extensions import needs_root
from toptag.jets.record import CutFlow, JetRecord


def _lists(name: str, values: Any, lengths: Column | None) -> tuple[Column, Column]:
    """Each jet's number of values, and the values end to end."""
    try:
        array = ak.Array(values)
        counts = ak.to_numpy(ak.fill_none(ak.num(array), 0))
        flat = ak.to_numpy(ak.fill_none(ak.flatten(array), 0)).astype(np.float64)
    except (ValueError, TypeError):
        flat = np.empty((0, 0))
    if flat.ndim != 1:
        raise Error(f"{name} must hold one list of numbers for each jet.")
    if lengths is not None and not np.array_equal(counts, lengths):
        raise Error(f"{name} and pt differ in shape. Give one value for each constituent.")
    return counts, flat


def _per_jet(name: str, values: Any, count: int, default: object, dtype: Any) -> Column:
    array = np.asarray(default if values is None else values)
    if array.shape not in ((), (count,)):
        raise Error(
            f"{name} has the shape {array.shape}. Give one value for each of the {count} jets."
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise Error(f"{name} holds NaN or infinity. Remove those jets.")
    # Some data sets write "no" as -1.
    return np.broadcast_to(array > 0 if dtype is bool else array, count).astype(dtype)


def _bjet_lists(bjets: tuple[Any, Any] | None, count: int) -> tuple[Column, Column, Column]:
    """Each jet's number of b-jets, and their eta and phi end to end."""
    if bjets is None:
        return np.zeros(count, np.int64), np.empty(0), np.empty(0)
    (counts, eta), (phi_counts, phi) = (_lists("bjets", each, None) for each in bjets)
    if len(counts) != count or not np.array_equal(counts, phi_counts):
        raise Error(f"bjets must hold lists of eta and of phi that are alike, {count} of each.")
    if not np.isfinite(eta + phi).all():
        raise Error("bjets holds NaN or infinity. Remove those entries.")
    return counts, eta, np.angle(np.exp(1j * phi))


def _keys_and_ranks(columns: dict[str, Column], view: str, event: Column) -> tuple[Keys, Indices]:
    """An event goes by the constituents of its hardest jet, so that it is known in any array."""
    order = np.lexsort((-columns["pt"], event))
    first = np.searchsorted(event[order], event)
    ranks = np.argsort(order) - first
    pts = np.split(columns[f"{view}_pt"], np.cumsum(columns[f"n_{view}"])[:-1])
    hashes = b"".join(hashlib.blake2b(pt.tobytes(), digest_size=8).digest() for pt in pts)
    return np.frombuffer(hashes, "<u8")[order[first]], ranks


def build_jets(
    constituents: dict[str, Any],
    bjets: tuple[Any, Any] | None,
    per_jet: dict[str, Any],
    label: str | None,
    view: str,
    radius: float,
    pt_range: Window | None,
) -> tuple[JetRecord, dict[str, Column]]:
    with needs_root("Building jets from arrays"):
        from toptag import _core

    if label not in ("top", "qcd", None) or view not in ("eflow", "tower"):
        raise Error("The label must be 'top', 'qcd' or None, and the view 'eflow' or 'tower'.")
    if not MIN_RADIUS <= radius <= MAX_RADIUS:
        raise Error(f"The jet radius {radius} is out of range. Give {MIN_RADIUS} to {MAX_RADIUS}.")
    if (constituents["charge"] is None) != (view == "tower"):
        raise Error(
            "eflow constituents need a charge, and towers have none. Check charge and view."
        )
    counts, pt = _lists("pt", constituents["pt"], None)
    if not (count := len(counts)):
        raise Error("pt holds no jets.")
    eta, phi, charge = (
        np.zeros_like(pt)
        if constituents[name] is None
        else _lists(name, constituents[name], counts)[1]
        for name in ("eta", "phi", "charge")
    )
    if not np.isin(charge[pt != 0], range(-3, 4)).all():
        raise Error("charge must hold whole numbers from -3 to 3.")
    if bjets is not None and per_jet["btag"] is not None:
        raise Error("btag follows from bjets. Give only one of them.")
    btag = _per_jet("btag", per_jet["btag"], count, False, bool)
    charge = np.where(pt != 0, charge, 0)
    columns = _core.make_jets(
        view, counts, pt, eta, phi, charge, *_bjet_lists(bjets, count), radius
    )
    columns["btag"][btag] = 1
    columns["bjet_pt"][:] = columns["bjet_mass"][:] = np.nan

    event = (
        np.arange(count)
        if per_jet["event"] is None
        else _per_jet("event", per_jet["event"], count, 0, None)
    )
    columns["key"], columns["rank"] = _keys_and_ranks(columns, view, event)
    columns["weight"] = _per_jet("weight", per_jet["weight"], count, 1, np.float64)
    columns["label"] = np.full(count, {"top": 1, "qcd": 0, None: -1}[label], dtype=np.int8)
    columns["matched"] = np.full(count, label == "top")
    columns["contained"] = columns["matched"] & _per_jet(
        "contained", per_jet["contained"], count, True, bool
    )
    origin = _core.ORIGINS.index("hadronic top" if label == "top" else "unknown")
    columns["origin"] = np.full(count, origin, dtype=np.int8)

    spanned = float(columns["pt"].min()), math.floor(columns["pt"].max()) + 1
    truth = {name: int(columns[name].sum()) for name in ("matched", "contained")}
    selected = dict.fromkeys(("in_window", "central", "selected"), count)
    events = len(np.unique(columns["key"]))
    record = JetRecord.model_validate(
        {
            "format": JetRecord.FORMAT,
            "toptag": version("toptag"),
            "label": label,
            "radius": radius,
            "pt": checked_window(pt_range or (math.floor(spanned[0]) or spanned[0], spanned[1])),
            "leading": False,
            "views": [view],
            "btag_branch": "none" if per_jet["btag"] is None and bjets is None else "Jet",
            "btag_bit": 0,
            "xsec": None,
            "sum_of_weights": columns["weight"].sum(),
            "features": FEATURES,
            "origins": _core.ORIGINS,
            "inputs": [],
            "cut_flow": CutFlow(
                events=events,
                without_towers=0,
                hadronic_tops=0,
                duplicate_events=0,
                **truth,
                **selected,
            ),
            "checksums": {},
        }
    )
    return record, columns

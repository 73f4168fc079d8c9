"""The columns and record of jets that come as arrays of constituents."""

import hashlib
import json
import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from toptag._base import MAX_ABS_ETA, ORIGINS, Error, JetBatch, JetDefinition, jet_file_schema
from toptag.arguments import Window, checked_window
from toptag.arrays import Column, Indices, Keys
from toptag.extensions import needs_root
from toptag.formats.classes import CLASSES
from toptag.formats.jet_record import CutFlow, JetRecord
from toptag.jets.readers.values import NO_LABEL, Lists, flags, label_codes, lists, per_jet

# Half the energy of a 100 TeV collider. Any fat jet in MeV lies above it.
MAX_PT = 50_000


def _constituents(fields: Mapping[str, Any]) -> dict[str, Lists]:
    """Without their padding."""
    given = {name: lists(name, values) for name, values in fields.items() if values is not None}
    pt = given["pt"]
    if not len(pt.counts):
        raise Error("pt holds no jets.")
    real = pt.values != 0
    for name, values in given.items():
        if not np.array_equal(values.counts, pt.counts):
            raise Error(f"{name} and pt differ in shape. Give one value for each constituent.")
        if values.missing[real].any():
            raise Error(f"{name} is None where pt is not. Give it for each constituent.")
    if "charge" in given and not np.isin(given["charge"].values[real], range(-3, 4)).all():
        raise Error("charge must hold whole numbers from -3 to 3.")
    return {name: values.kept(real) for name, values in given.items()}


def _bjets(bjets: tuple[Any, Any], count: int) -> tuple[Lists, Lists]:
    """Their eta and phi, without padding, which is None, NaN or 0 in both."""
    if len(bjets) != 2:
        raise Error("bjets must be two sets of lists: the b-jets' eta, and their phi.")
    eta, phi = (lists("bjets", each) for each in bjets)
    if len(eta.counts) != count or not np.array_equal(eta.counts, phi.counts):
        raise Error(f"bjets must hold lists of eta and of phi that are alike, {count} of each.")
    no_eta, no_phi = (each.missing | np.isnan(each.values) for each in (eta, phi))
    if (no_eta != no_phi).any() or np.isinf([eta.values, phi.values]).any():
        raise Error("bjets has an infinite value, or only one of eta and phi. Remove it.")
    real = ~no_eta & ((eta.values != 0) | (phi.values != 0))
    return eta.kept(real), phi.kept(real)


def _check_kinematics(columns: Mapping[str, Column], definition: JetDefinition) -> None:
    if (highest := columns["pt"].max()) > MAX_PT:
        raise Error(f"A jet has a pT of {highest:,.0f}, as if in MeV. Give pt in GeV.")
    view = definition.constituents
    pt, eta, phi = (columns[f"{view}_{field}"] for field in ("pt", "eta", "phi"))
    eta, phi = (
        values - np.repeat(columns[name], columns[f"n_{view}"])
        for name, values in (("eta", eta), ("phi", phi))
    )
    far = np.hypot(eta, (phi + np.pi) % (2 * np.pi) - np.pi) > 1.5 * definition.radius
    if (share := pt[far].sum() / pt.sum()) > 0.1:
        raise Error(
            f"{share:.0%} of the constituents' pT lies far outside R = {definition.radius:g}. Give "
            "one jet in each row, phi in radians, and the radius that the jets were clustered with."
        )
    if forward := np.count_nonzero(abs(columns["eta"]) > MAX_ABS_ETA):
        warnings.warn(
            f"{forward:,} of the jets lie beyond |eta| = {MAX_ABS_ETA:g}. They get no score, and "
            "take no part in training or evaluation.",
            stacklevel=4,
        )


def _keys_and_ranks(columns: dict[str, Column], view: str, event: Column) -> tuple[Keys, Indices]:
    """An event goes by the constituents of its hardest jet, so that it is known in any array."""
    order = np.lexsort((-columns["pt"], event))
    first = np.searchsorted(event[order], event)
    ranks = np.argsort(order) - first
    pts = np.split(columns[f"{view}_pt"], np.cumsum(columns[f"n_{view}"])[:-1])
    hashes = b"".join(hashlib.blake2b(pt.tobytes(), digest_size=8).digest() for pt in pts)
    return np.frombuffer(hashes, "<u8")[order[first]], ranks


def _truth(label: Any, contained: Any, count: int) -> dict[str, Column]:
    """A jet's label is taken for its truth."""
    codes = label_codes(label, count)
    origins = [each.origin or "unknown" for each in CLASSES.values()] + ["unknown"]  # NO_LABEL
    origin = np.array([ORIGINS.index(name) for name in origins], np.int8)[codes]
    is_signal = origin != ORIGINS.index("unknown")
    return {
        "label": codes,
        "matched": origin == ORIGINS.index("hadronic top"),
        "contained": is_signal
        & flags("contained", True if contained is None else contained, count),
        "origin": origin,
    }


@dataclass(frozen=True)
class JetArrays:
    """The arguments of `Jets.from_arrays`."""

    constituents: Mapping[str, Any]
    label: Any
    view: str
    radius: float
    btag: Any
    bjets: tuple[Any, Any] | None
    weight: Any
    contained: Any
    event: Any
    pt_range: Window | None

    def build(self) -> tuple[JetRecord, dict[str, Column]]:
        with needs_root("Building jets from arrays"):
            from toptag import _core

        definition = self._definition((1, MAX_PT))
        batch = self._batch()
        count = len(batch)
        columns = _core.make_jets(batch, definition)
        _check_kinematics(columns, definition)
        if self.btag is not None:
            columns["btag"][flags("btag", self.btag, count)] = 1
        columns["bjet_pt"][:] = columns["bjet_mass"][:] = np.nan
        event = np.arange(count) if self.event is None else per_jet("event", self.event, count)
        columns["key"], columns["rank"] = _keys_and_ranks(columns, self.view, event)
        weight = per_jet("weight", 1 if self.weight is None else self.weight, count)
        columns["weight"] = weight.astype(np.float64)
        columns |= _truth(self.label, self.contained, count)
        return self._record(columns), columns

    def _definition(self, pt: Window) -> JetDefinition:
        branch = "none" if self.btag is None and self.bjets is None else "Jet"
        return JetDefinition(
            pt=pt,
            radius=self.radius,
            views=[self.view],
            btag_branch=branch,
            btag_bit=0,
            btag_automatic=True,
            pile_up="keep",
        )

    def _batch(self) -> JetBatch:
        if (self.constituents["charge"] is None) != (self.view == "tower"):
            raise Error(
                "eflow constituents need a charge, and towers have none. Check charge and view."
            )
        if self.bjets is not None and self.btag is not None:
            raise Error("btag follows from bjets. Give only one of them.")
        fields = _constituents(self.constituents)
        counts = fields["pt"].counts
        batch = JetBatch(self.view, self.radius, len(counts))
        batch.set(self.view, counts, {name: each.values for name, each in fields.items()})
        if self.bjets is not None:
            eta, phi = _bjets(self.bjets, len(counts))
            directions = {"eta": eta.values, "phi": np.angle(np.exp(1j * phi.values))}
            batch.set("bjet", eta.counts, {"pt": np.ones(len(eta.values)), **directions})
        return batch

    def _record(self, columns: Mapping[str, Column]) -> JetRecord:
        lowest = float(columns["pt"].min())
        spanned = math.floor(lowest) or lowest, math.floor(columns["pt"].max()) + 1
        definition = self._definition(checked_window(self.pt_range or spanned))
        [code, *others] = np.unique(columns["label"])
        return JetRecord.new(
            **json.loads(jet_file_schema(definition)),
            label=None if others or code == NO_LABEL else list(CLASSES)[code],
            xsec=None,
            sum_of_weights=columns["weight"].sum(),
            inputs=[],
            cut_flow=CutFlow(
                events=len(np.unique(columns["key"])),
                **dict.fromkeys(("in_window", "central", "selected"), len(columns["pt"])),
                **{name: int(columns[name].sum()) for name in ("matched", "contained")},
            ),
            checksums={},
        )

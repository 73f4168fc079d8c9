"""The columns and record of jets that come as arrays of constituents."""

import hashlib
import json
import math
import warnings
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from toptag._base import MAX_ABS_ETA, ORIGINS, Error, JetBatch, JetDefinition, jet_file_schema
from toptag.arguments import Window, checked_window
from toptag.arrays import Column, Indices, Keys
from toptag.extensions import needs_root
from toptag.formats.classes import CLASSES
from toptag.formats.jet_record import CutFlow, JetRecord
from toptag.jets.readers.constituents import IMPACT_PARAMETERS, checked_constituents
from toptag.jets.readers.values import Lists, common_label, flags, label_codes, lists, per_jet

# Half the energy of a 100 TeV collider. Any fat jet in MeV lies above it.
MAX_PT = 50_000
NO_FILE = -1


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
        "matched": is_signal,
        "contained": is_signal
        & flags("contained", True if contained is None else contained, count),
        "origin": origin,
    }


def new_record(definition: JetDefinition, columns: Container[str], **fields: Any) -> JetRecord:
    """It lists only the collections and fields that are among `columns`."""
    schema = json.loads(jet_file_schema(definition))
    schema["collections"] = {
        name: [field for field in own if f"{name}_{field}" in columns]
        for name, own in schema["collections"].items()
        if f"n_{name}" in columns
    }
    return JetRecord.new(**schema, **fields, xsec=None, checksums={})


@dataclass(frozen=True)
class JetArrays:
    """The arguments of `Jets.from_arrays`."""

    constituents: Mapping[str, Any]
    """The fields that are given."""
    label: Any
    view: str
    radius: float
    btag: Any = None
    bjets: tuple[Any, Any] | None = None
    weight: Any = None
    contained: Any = None
    event: Any = None
    pt_range: Window | None = None

    def build(self) -> tuple[JetRecord, dict[str, Column]]:
        columns = self.columns()
        if forward := np.count_nonzero(abs(columns["eta"]) > MAX_ABS_ETA):
            warnings.warn(
                f"{forward:,} of the jets lie beyond |eta| = {MAX_ABS_ETA:g}. They get no score, "
                "and take no part in training or evaluation.",
                stacklevel=3,
            )
        if "eflow_d0_error" in columns and not columns["eflow_d0_error"].any():
            warnings.warn(
                "No track has errors on its impact parameters, so they are left out. Perfect "
                "ones would tell a network what no detector knows.",
                stacklevel=3,
            )
            for field in IMPACT_PARAMETERS:
                del columns[f"eflow_{field}"]
        return self._record(columns), columns

    def columns(self, entries: Indices | None = None) -> dict[str, Column]:
        """`entries` number the jets, in messages too."""
        with needs_root("Building jets from arrays"):
            from toptag import _core

        definition = self.definition((1, MAX_PT), "d0" in self.constituents)
        fields = checked_constituents(self.constituents, self.view)
        batch = self._batch(fields)
        count = len(batch)
        entries = np.arange(count) if entries is None else entries
        built = {
            name: values
            for name, values in _core.make_jets(batch, definition, entries).items()
            if "small_jet" not in name and (name != "eflow_kind" or "kind" in fields)
        }
        _check_kinematics(built, definition)
        if self.btag is not None:
            built["btag"][flags("btag", self.btag, count)] = 1
        built["bjet_pt"][:] = built["bjet_mass"][:] = np.nan
        event = entries if self.event is None else per_jet("event", self.event, count)
        keys, built["rank"][:] = _keys_and_ranks(built, self.view, event)
        weight = per_jet("weight", 1 if self.weight is None else self.weight, count)
        return {
            "file": np.full(count, NO_FILE, np.int32),
            "entry": entries,
            "key": keys,
            "weight": weight.astype(np.float64),
            **_truth(self.label, self.contained, count),
            **built,
        }

    def definition(self, pt: Window, impact_parameters: bool) -> JetDefinition:
        branch = "none" if self.btag is None and self.bjets is None else "Jet"
        return JetDefinition(
            pt=pt,
            radius=self.radius,
            views=[self.view],
            btag_branch=branch,
            btag_bit=0,
            btag_automatic=True,
            pile_up="keep",
            impact_parameters=impact_parameters,
        )

    def _batch(self, fields: Mapping[str, Lists]) -> JetBatch:
        if self.bjets is not None and self.btag is not None:
            raise Error("btag follows from bjets. Give only one of them.")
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
        return new_record(
            self.definition(checked_window(self.pt_range or spanned), "eflow_d0" in columns),
            columns,
            label=common_label(columns["label"], list(CLASSES)),
            sum_of_weights=columns["weight"].sum(),
            inputs=[],
            cut_flow=CutFlow(
                events=len(np.unique(columns["key"])),
                **dict.fromkeys(("in_window", "central", "selected"), len(columns["pt"])),
                **{name: int(columns[name].sum()) for name in ("matched", "contained")},
            ),
        )

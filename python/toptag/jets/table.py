"""`Jets`: the rows of a jet file."""

import copy
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import awkward as ak
import numpy as np

from toptag._base import (
    DEFAULT_RADIUS,
    GRAPH_NODES,
    IMAGE_STEPS,
    SPLITS,
    Error,
    InputYield,
    JetBatch,
    builder_collections,
    jet_keys,
    split_of,
)
from toptag.arguments import PathLike, Window
from toptag.arrays import Column, Indices, Keys, Mask, Scores
from toptag.extensions import needs_root
from toptag.formats.offers import BTAGS, KINDS, TRACKS, Offer
from toptag.jets.batches import Block, Request, in_order, read_blocks
from toptag.jets.readers.arrays import JetArrays
from toptag.jets.readers.values import NO_LABEL
from toptag.jets.saving import save_jets
from toptag.jets.storage import JetFile, StoredColumns

# About 200 MB. Scoring a few jets at a time would otherwise read the same baskets again and again.
HELD_ROWS = 200_000
ARRAY_BLOCK_ROWS = 8192
# By view: what a public set without it lacks, and the taggers for one that has it alone.
LACKING = {"eflow": "charges", "tower": "towers"}
SUITED = {
    "eflow": "bdt-calo bdt-trck cnn-trck gnn-trck swift",
    "tower": "bdt-calo cnn-calo gnn-calo",
}


class Graphs(NamedTuple):
    momenta: Scores
    """(jets, 200, 4): E, px, py and pz in GeV, by falling pT."""
    charges: Scores
    """(jets, 200)"""
    mask: Mask
    """(jets, 200): false for padding."""


class Jets:
    """The jets of a jet file, or a selection of them.

    `jets["mass"]` is a NumPy array, `jets["eflow_pt"]` an Awkward array of lists, and
    `jets[mask]`, `jets[indices]` or `jets[:100]` another `Jets`. Columns are read on first use.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        file = JetFile(self.path)
        self._file: JetFile | None = file
        self.record = file.record
        flow = self.record.cut_flow
        self.tops: Mapping[str, Column] = StoredColumns(file, "tops", flow.hadronic_tops)
        """The columns of every hadronic top in the input events, selected or not."""
        self._columns: Mapping[str, Column] = StoredColumns(file, "jets", flow.selected)
        self._rows: Indices | None = None
        self._batches: dict[Request, JetBatch] = {}  # Of the whole file; selections share them.

    @classmethod
    def from_arrays(
        cls,
        pt: Any,
        eta: Any,
        phi: Any,
        charge: Any = None,
        *,
        kind: Any = None,
        pid: Any = None,
        d0: Any = None,
        dz: Any = None,
        d0_error: Any = None,
        dz_error: Any = None,
        label: Any = None,
        view: str = "eflow",
        radius: float = DEFAULT_RADIUS,
        btag: Any = None,
        bjets: tuple[Any, Any] | None = None,
        weight: Any = None,
        contained: Any = None,
        event: Any = None,
        pt_range: Window | None = None,
    ) -> Self:
        """Jets that are already clustered, from one row of massless constituents for each.

        The rows are lists, or NumPy rows padded with a `pt` (GeV) of 0. The "eflow" view needs
        `charge`; use `view="tower"` without it. Its constituents can have a `kind`, such as
        "photon", or a PDG id `pid` that is reduced to one. Its tracks can have the impact
        parameters `d0` and `dz`, in mm from the primary vertex, together with their errors.

        `label` is for training: a class such as "top" or "qcd", or 1 or 0 for these two. It,
        `btag`, `weight` and `contained` (true by default for signal jets) have one value for each
        jet, or one for all. `bjets` is two sets of lists, the eta and the phi of the b-tagged
        small jets near each jet, in which None, NaN or 0 in both is padding. It gives `btag`, and
        swift needs it. Jets with the same `event` value stay in one split. `pt_range` is the
        window that the jets were selected in; by default, what they span.
        """
        with needs_root("Building jets from arrays"):
            from toptag._core import no_tops

        jets = cls.__new__(cls)
        optional = {"charge": charge, "kind": kind, "pid": pid}
        optional |= {"d0": d0, "dz": dz, "d0_error": d0_error, "dz_error": dz_error}
        constituents = {"pt": pt, "eta": eta, "phi": phi}
        constituents |= {name: values for name, values in optional.items() if values is not None}
        jets.record, jets._columns = JetArrays(
            constituents, label, view, radius, btag, bjets, weight, contained, event, pt_range
        ).build()
        jets.path = Path(f"<{jets.record.label} arrays>" if jets.record.label else "<arrays>")
        jets._file, jets.tops, jets._rows, jets._batches = None, no_tops(), None, {}
        return jets

    def save(self, path: PathLike) -> "Jets":
        """Write these jets as a new jet file, and return that file's jets.

        Every column stays as it is, so each jet keeps its weight and its split. A selection keeps
        the record of the events that it came from: their number, sum of weights and `tops`.
        """
        save_jets(self, path)
        return Jets(path)

    def __getstate__(self) -> dict[str, object]:
        """A pickle of a file's jets holds the file's path, and not the jets."""
        return vars(self) | {"_batches": {}}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __len__(self) -> int:
        return self.record.cut_flow.selected if self._rows is None else len(self._rows)

    def __repr__(self) -> str:
        return f"<Jets: {len(self)} {self.record.label} jets of {self.path}>"

    @property
    def columns(self) -> list[str]:
        return sorted(self._columns)

    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: slice | Mask | Indices | Sequence[int]) -> Self: ...
    def __getitem__(self, key: str | slice | Mask | Indices | Sequence[int]) -> Any:
        if isinstance(key, str):
            return self._column(key)
        selection = copy.copy(self)
        selection._rows = np.atleast_1d(self._file_rows[key])
        return selection

    @property
    def _file_rows(self) -> Indices:
        # A training holds several selections of all its jets, so their size counts.
        whole = np.promote_types(np.int32, np.min_scalar_type(-len(self)))
        return np.arange(len(self), dtype=whole) if self._rows is None else self._rows

    def _column(self, name: str) -> Any:
        if name not in self._columns:
            raise KeyError(f"{self.path} has no column {name!r}. It has: {' '.join(self.columns)}")
        values: Any = self._columns[name]
        if counter := self.record.counter_of(name):
            values = ak.unflatten(values, self._columns[counter])
        return values if self._rows is None else values[self._rows]

    def read_ahead(self, names: Iterable[str]) -> None:
        """Keep those of these columns that it has, to spare opening its file again for each."""
        for name in self._columns.keys() & set(names):
            self._columns[name]
        if self._file:
            _ = self._file.block_starts

    def matrix(self, names: Sequence[str]) -> Scores:
        """The named columns side by side, as float32 of shape (jets, names)."""
        return np.array([self[name] for name in names], dtype=np.float32).T.copy()

    def by_label(self) -> list[Self]:
        """Selections that have one label each."""
        if self.record.label:
            return [self]
        if NO_LABEL in (codes := np.unique(self["label"])):
            raise Error(
                f"{self.path}: jets without a label can only be scored. Give from_arrays a label."
            )
        parts = [self[self["label"] == code] for code in codes]
        for part, code in zip(parts, codes, strict=True):
            part.record = self.record.model_copy(update={"label": self.record.classes[code]})
            label = part.record.label
            part.path = Path(f"{self.path} ({label})" if self._file else f"<{label} arrays>")
        return parts

    def jet_keys(self) -> Keys:
        """Hashes that are equal for the same jet, whichever file or array it comes from."""
        return jet_keys(self["pt"], self["eta"], self["phi"])

    def input_yields(self, of_selection: bool = False) -> list[InputYield]:
        """What each input gave to the whole jet file, or to these jets alone."""
        inputs = self.record.inputs
        source = self if of_selection else self._columns
        files, pt, weights = (source[name] for name in ("file", "pt", "weight"))
        order = np.argsort(files, kind="stable")
        rows = np.split(order, np.searchsorted(files[order], np.arange(1, len(inputs))))
        return [
            InputYield(
                each.path,
                each.events,
                each.sum_of_weights,
                json.dumps(each.generation),
                pt[own],
                weights[own],
            )
            for each, own in zip(inputs, rows, strict=True)
        ]

    @property
    def data_set(self) -> str | None:
        """The name of the public set that they were extracted from, if any."""
        generation = self.record.inputs[0].generation if self.record.inputs else None
        return generation.get("data_set") if generation else None

    @property
    def has_made_up_towers(self) -> bool:
        """Whether its tower view is that of a public set, and far finer than a calorimeter's."""
        return bool(self.data_set) and self.record.definition.constituents == "tower"

    def require_in_data_set(self, views: Collection[str], btag: bool = False) -> None:
        """Refuse to read what the jets' public set lacks, since no option of `extract` helps."""
        if not self.data_set:
            return
        lacking = [LACKING[view] for view in views if view not in self.record.definition.views]
        if lacking := [*lacking, *["b-tags"] * btag]:
            raise Error(
                f"{self.path}: the tagger reads {' and '.join(lacking)}, which these jets of "
                f"{self.data_set} lack. Train one of these on them: "
                f"{SUITED[self.record.definition.constituents]}."
            )

    def require_view(self, view: str) -> None:
        if view not in ("eflow", "tower"):
            raise Error(f"Unknown view {view!r}. Choose eflow or tower.")
        self.require_in_data_set([view])
        if view not in self.record.definition.views:
            raise Error(
                f"{self.path}: it has no {view} constituents. Extract with --constituents both."
            )

    def require(
        self, collections: Mapping[str, Sequence[str]], columns: Sequence[str] = ()
    ) -> None:
        """Refuse jets that lack one of these collections' fields, or one of these columns."""
        lists = [f"{name}_{field}" for name, fields in collections.items() for field in fields]
        if missing := [name for name in (*lists, *columns) if name not in self._columns]:
            raise Error(f"{self.path}: it has no column {missing[0]}. Extract the jets again.")
        if "bjet" in collections and ((self["btag"] > 0) & (self["n_bjet"] == 0)).any():
            raise Error(
                f"{self.path}: the network needs to know where the b-tagged jets are. "
                "Give from_arrays bjets instead of btag."
            )

    @property
    def offer(self) -> Offer:
        """What they have for a network, beyond momenta and charges."""
        definition = self.record.definition
        has = {
            TRACKS: definition.impact_parameters,
            BTAGS: definition.btag_branch != "none",
            KINDS: "kind" in self.record.collections.get("eflow", ()),
        }
        return frozenset(name for name in has if has[name])

    def request(self, builder: str, view: str, version: int = 1) -> Request:
        """What an input builder reads of these jets."""
        self.require_view(view)
        self.require(collections := builder_collections(builder, version, view, [*self.offer]))
        return Request.of(view, collections)

    def batch(self, request: Request) -> JetBatch:
        """The requested lists. Those of the whole file stay in memory from then on."""
        if request not in self._batches:
            self._batches[request] = self._whole_batch(request)
        return self._batches[request].take(self._file_rows)

    def _whole_batch(self, request: Request) -> JetBatch:
        radius = self.record.definition.radius
        if self._file is None:
            return request.batch(self._columns, radius)
        blocks = read_blocks(self._file, request, np.arange(self.record.cut_flow.selected))
        return in_order(blocks, request.view, radius)

    def blocks(self, request: Request, held_rows: int = HELD_ROWS) -> Iterator[Block]:
        """The same piece by piece. A file of over `held_rows` jets does not stay in memory."""
        is_large = self.record.cut_flow.selected > held_rows
        if self._file and is_large and request not in self._batches:
            yield from read_blocks(self._file, request, self._file_rows)
        else:
            yield Block(np.arange(len(self)), self.batch(request))

    def rows_by_block(self) -> list[Indices]:
        """Its rows, in groups that are read together."""
        starts = (
            self._file.block_starts if self._file else np.arange(0, len(self), ARRAY_BLOCK_ROWS)
        )
        blocks = np.searchsorted(starts, self._file_rows, "right")
        order = np.argsort(blocks, kind="stable").astype(np.int32)
        return np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1) if len(self) else []

    def digest(self, request: Request) -> bytes:
        """A hash of the requested lists. Of a file, it takes no more than the stored checksums."""
        if self._file is None:
            return np.uint64(self.batch(request).checksum()).tobytes()
        stored = np.array([self.record.checksums["jets"][name] for name in request.columns])
        return hashlib.sha256(
            stored.tobytes() + self._file_rows.astype(np.int64).tobytes()
        ).digest()

    def images(self, view: str = "eflow", step: str = IMAGE_STEPS[-1]) -> Scores:
        """Images of shape (jets, channels, 64, 64), at 16 kB a channel: select a batch first.

        The channels are tracks and neutrals for "eflow", and towers for "tower". `step` stops the
        preprocessing at "centred" or "rotated".
        """
        if step not in IMAGE_STEPS:
            raise Error(f"Unknown step {step!r}. Choose from: {' '.join(IMAGE_STEPS)}.")
        return self.batch(self.request("image", view)).images(IMAGE_STEPS.index(step))

    def graphs(self, view: str = "eflow") -> "Graphs":
        """The 200 hardest constituents of each jet, padded with zeros."""
        return Graphs(*self.batch(self.request("graph", view)).graphs(GRAPH_NODES))

    def clusters(self) -> dict[str, Scores]:
        """Each jet as its last kT clusters, at 15 kB a jet. See also `Tagger.inputs`."""
        return self.batch(self.request("clusters", "eflow")).inputs("clusters", 1)

    def in_split(self, *names: str) -> Mask:
        """Which jets are of events in the named splits: train, validation, stack or test."""
        if unknown := set(names) - set(SPLITS):
            raise Error(f"Unknown split {unknown.pop()!r}. Choose from: {' '.join(SPLITS)}.")
        return np.isin(split_of(self["key"]), [SPLITS.index(name) for name in names])

    def to_awkward(self) -> Any:
        """One record a jet, with every column."""
        return ak.Array({name: self[name] for name in self.columns})

    def to_pandas(self) -> Any:
        """A data frame of the columns that have one value a jet."""
        import pandas

        return pandas.DataFrame(
            {name: self[name] for name in self.columns if not self.record.counter_of(name)}
        )

"""`Jets`: the rows of a jet file."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args, overload

import awkward as ak
import numpy as np

from toptag._kernels import (
    CLUSTER_SHAPES,
    DEFAULT_RADIUS,
    GRAPH_NODES,
    IMAGE_STEPS,
    SPLITS,
    Error,
    JetViews,
    split_of,
)
from toptag.arguments import PathLike, Window
from toptag.arrays import Column, Indices, Mask, Scores
from toptag.jets.from_arrays import build_jets
from toptag.jets.record import View
from toptag.jets.storage import JetFile, StoredColumns, counter_of
from toptag.jets.views import Block, in_order, read_blocks, views_from_columns

# About 200 MB. Scoring a few jets at a time would otherwise read the same baskets again and again.
HELD_ROWS = 200_000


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
        self._views: dict[str, JetViews] = {}  # Of the whole file; selections share them.

    @classmethod
    def from_arrays(
        cls,
        pt: Any,
        eta: Any,
        phi: Any,
        charge: Any = None,
        *,
        label: str | None = None,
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

        The rows are Awkward lists, or NumPy rows padded with a `pt` (GeV) of 0. The "eflow" view
        needs `charge`; use `view="tower"` without it. `label` is "top" or "qcd" for training.
        `btag`, `weight` and `contained` (true by default for top jets) have one value a jet.
        `bjets` is two sets of lists, the eta and the phi of the b-tagged small jets near each jet;
        it gives `btag`, and swift needs it. Jets with the same `event` value stay in one split.
        `pt_range` is the window that the jets were selected in; by default, what they span.
        """
        jets = cls.__new__(cls)
        jets.record, jets._columns = build_jets(
            {"pt": pt, "eta": eta, "phi": phi, "charge": charge},
            bjets,
            {"btag": btag, "weight": weight, "contained": contained, "event": event},
            label,
            view,
            radius,
            pt_range,
        )
        jets.path = Path(f"<{label or 'unlabelled'} arrays>")
        jets._file, jets.tops, jets._rows, jets._views = None, {}, None, {}
        return jets

    def __len__(self) -> int:
        return self.record.cut_flow.selected if self._rows is None else len(self._rows)

    def __repr__(self) -> str:
        return f"<Jets: {len(self)} {self.record.label} jets of {self.path}>"

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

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
        return np.arange(len(self)) if self._rows is None else self._rows

    def _column(self, name: str) -> Any:
        if name not in self._columns:
            raise KeyError(f"{self.path} has no column {name!r}. It has: {' '.join(self.columns)}")
        values: Any = self._columns[name]
        if counter := counter_of(name, self._columns):
            values = ak.unflatten(values, self._columns[counter])
        return values if self._rows is None else values[self._rows]

    def matrix(self, names: Sequence[str]) -> Scores:
        """The named columns side by side, as float32 of shape (jets, names)."""
        return np.array([self[name] for name in names], dtype=np.float32).T.copy()

    def require_view(self, view: str) -> None:
        if view not in get_args(View):
            raise Error(f"Unknown view {view!r}. Choose eflow or tower.")
        if view not in self.record.views:
            raise Error(
                f"{self.path}: it has no {view} constituents. Extract with --constituents both."
            )

    def require_bjets(self) -> None:
        if ((self["btag"] > 0) & (self["n_bjet"] == 0)).any():
            raise Error(
                f"{self.path}: swift needs to know where the b-tagged jets are. "
                "Give from_arrays bjets instead of btag."
            )

    def view(self, view: str) -> JetViews:
        """The constituents and subjets of a view. The whole file's stay in memory from then on."""
        self.require_view(view)
        if view not in self._views:
            self._views[view] = self._whole_view(view)
        return self._views[view].take(self._file_rows)

    def _whole_view(self, view: str) -> JetViews:
        if self._file is None:
            return views_from_columns(self._columns, view, self.record.radius)
        blocks = read_blocks(self._file, view, np.arange(self.record.cut_flow.selected))
        return in_order(blocks, view, self.record.radius)

    def view_blocks(self, view: str, held_rows: int = HELD_ROWS) -> Iterator[Block]:
        """The same piece by piece. A file of over `held_rows` jets does not stay in memory."""
        self.require_view(view)
        if self._file and view not in self._views and self.record.cut_flow.selected > held_rows:
            yield from read_blocks(self._file, view, self._file_rows)
        else:
            yield Block(np.arange(len(self)), self.view(view))

    def images(self, view: str = "eflow", step: str = IMAGE_STEPS[-1]) -> Scores:
        """Images of shape (jets, channels, 64, 64), at 16 kB a channel: select a batch first.

        The channels are tracks and neutrals for "eflow", and towers for "tower". `step` stops the
        preprocessing at "centred" or "rotated".
        """
        if step not in IMAGE_STEPS:
            raise Error(f"Unknown step {step!r}. Choose from: {' '.join(IMAGE_STEPS)}.")
        return self.view(view).images(IMAGE_STEPS.index(step))

    def graphs(self, view: str = "eflow") -> "Graphs":
        """The 200 hardest constituents of each jet, padded with zeros."""
        return Graphs(*self.view(view).graphs(GRAPH_NODES))

    def clusters(self) -> dict[str, Scores]:
        """The inputs of a swift network by their names in its ONNX model, at 15 kB a jet."""
        self.require_bjets()
        return dict(zip(CLUSTER_SHAPES, self.view("eflow").clusters(), strict=True))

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
            {name: self[name] for name in self.columns if not counter_of(name, self._columns)}
        )

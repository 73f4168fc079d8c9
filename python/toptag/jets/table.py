"""`Jets`: the rows of a jet file."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args, overload

import awkward as ak
import numpy as np

from toptag._kernels import GRAPH_NODES, IMAGE_STEPS, SPLITS, Error, JetViews, split_of
from toptag.arguments import PathLike
from toptag.arrays import Column, Indices, Mask, Scores
from toptag.jets.record import View
from toptag.jets.storage import JetFile, StoredColumns
from toptag.jets.views import views_from_columns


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
        self.record = file.record
        flow = self.record.cut_flow
        self.tops: Mapping[str, Column] = StoredColumns(file, "tops", flow.hadronic_tops)
        """The columns of every hadronic top in the input events, selected or not."""
        self._columns: Mapping[str, Column] = StoredColumns(file, "jets", flow.selected)
        self._rows: Indices | None = None
        self._views: dict[str, JetViews] = {}  # Of the whole file; selections share them.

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
        selection._rows = np.atleast_1d(
            (np.arange(len(self)) if self._rows is None else self._rows)[key]
        )
        return selection

    def _column(self, name: str) -> Any:
        if name not in self._columns:
            raise KeyError(f"{self.path} has no column {name!r}. It has: {' '.join(self.columns)}")
        values: Any = self._columns[name]
        if (counter := f"n_{name.rpartition('_')[0]}") in self._columns:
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

    def view(self, view: str) -> JetViews:
        """The constituents and subjets of a view, held by the C++ core."""
        self.require_view(view)
        if view not in self._views:
            self._views[view] = views_from_columns(self._columns, view, self.record.radius)
        rows = np.arange(len(self)) if self._rows is None else self._rows
        return self._views[view].take(rows)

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

    def in_split(self, *names: str) -> Mask:
        """Which jets are of events in the named splits: train, validation, stack or test."""
        if unknown := set(names) - set(SPLITS):
            raise Error(f"Unknown split {unknown.pop()!r}. Choose from: {' '.join(SPLITS)}.")
        return np.isin(split_of(self["key"]), [SPLITS.index(name) for name in names])

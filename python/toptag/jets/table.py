"""`Jets`: the rows of a jet file."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, overload

import awkward as ak
import numpy as np

from toptag._kernels import SPLITS, Error, split_of
from toptag.arguments import PathLike
from toptag.arrays import Column, Indices, Mask, Scores
from toptag.jets.storage import JetFile, StoredColumns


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

    def in_split(self, *names: str) -> Mask:
        """Which jets are of events in the named splits: train, validation, stack or test."""
        if unknown := set(names) - set(SPLITS):
            raise Error(f"Unknown split {unknown.pop()!r}. Choose from: {' '.join(SPLITS)}.")
        return np.isin(split_of(self["key"]), [SPLITS.index(name) for name in names])

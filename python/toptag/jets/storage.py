"""Reads a jet file's columns with uproot, and so without ROOT."""

import threading
import zlib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import uproot

from toptag._base import Error
from toptag.arrays import Column, Indices
from toptag.formats.jet_record import JetRecord

# uproot holds 0.8 MB for each, and a training can have thousands. Opening one again takes 20 ms.
OPEN_FILES = 64


class _ReopeningFile:
    """A file for uproot that holds no descriptor between reads, since a study pools hundreds.

    uproot's own reader would also see URLs and object names in a path.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, count: int) -> bytes:
        with self._path.open("rb") as file:
            file.seek(self._position)
            return file.read(count)


def open_root_file(path: Path, name: Path | None = None) -> Any:
    """Errors call it `name`, if that is given."""
    if not path.is_file():
        raise Error(f"{name or path}: no such file. Check the path.")
    try:
        return uproot.open(_ReopeningFile(path.absolute()), array_cache=None, use_threads=False)
    except Exception:
        raise Error(
            f"{name or path}: not a ROOT file, or a damaged one. Copy or make it again."
        ) from None


@lru_cache(OPEN_FILES)
def _directory_of(path: Path, name: Path, _owner: object) -> Any:
    return open_root_file(path, name)


class JetFile:
    def __init__(self, path: Path) -> None:
        self.path, self._absolute_path = path, path.absolute()
        self._lock = threading.Lock()
        self._running_checksums: dict[str, list[int]] = {}
        self._identity = object()
        with self._reading():
            names = self._directory.keys(cycle=False, recursive=False)
            if "toptag" not in names or "jets" not in names:
                raise Error(f"{path}: not a jet file. Make one with 'toptag extract'.")
            self.record = JetRecord.parse(str(self._directory["toptag"]), path)
            rows = self._directory["jets"].num_entries
        if rows != self.record.cut_flow.selected:
            raise Error(
                f"{path}: it has {rows} jets but describes {self.record.cut_flow.selected}, as "
                "after merging or skimming. Give the original jet files; several can be given."
            )

    @property
    def _directory(self) -> Any:
        return _directory_of(self._absolute_path, self.path, self._identity)

    def __getstate__(self) -> tuple[Path, JetRecord]:
        return self._absolute_path, self.record

    def __setstate__(self, state: tuple[Path, JetRecord]) -> None:
        JetFile.__init__(self, state[0])
        if self.record != state[1]:
            raise Error(f"{self.path}: the file has changed since it was opened. Open it again.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """uproot reports damage by many kinds of exception."""
        try:
            with self._lock:
                yield
        except (Error, MemoryError):
            raise
        except Exception as problem:
            raise JetRecord.damaged(self.path, f"uproot raised {type(problem).__name__}") from None

    def read(self, tree: str, name: str) -> Column:
        """A whole column, lists end to end, checked against its stored checksum."""
        if tree == "jets" and self.record.counter_of(name):
            return np.concatenate(list(self.read_blocks(name, range(len(self.block_starts)))))
        with self._reading():
            values: Column = self._directory[tree][name].array(library="np")
        self._check(name, zlib.crc32(values.data), self.record.checksums[tree][name])
        return values

    @cached_property
    def block_starts(self) -> Indices:
        """The rows at which every column starts a basket, about 8 MB apart, and the end."""
        with self._reading():
            inner = self._directory["jets"].common_entry_offsets()[1:-1]
        return np.array([0, *inner, self.record.cut_flow.selected])

    def read_blocks(self, name: str, wanted: Container[int]) -> Iterator[Column]:
        """The `wanted` blocks of a column of jets.

        The file has one checksum for the column, so its first reading passes through all blocks.
        """
        known = self._running_checksums.get(name)
        running = known or [0]
        for block, (start, stop) in enumerate(pairwise(self.block_starts)):
            if known and block not in wanted:
                continue
            with self._reading():
                rows = self._directory["jets"][name].array(entry_start=start, entry_stop=stop)
                values = ak.to_numpy(ak.ravel(rows))
            checksum = zlib.crc32(values.data, running[block])
            if known:
                self._check(name, checksum, known[block + 1])
            else:
                running.append(checksum)
            if block in wanted:
                yield values
        self._check(name, running[-1], self.record.checksums["jets"][name])
        self._running_checksums[name] = running

    def _check(self, name: str, checksum: int, expected: int) -> None:
        if checksum != expected:
            raise JetRecord.damaged(self.path, f"the column {name} has changed")


class StoredColumns(Mapping[str, Column]):
    """One tree of a jet file. Columns are read on first use; those of one value a row are kept."""

    def __init__(self, file: JetFile, tree: str, rows: int) -> None:
        self._file, self._tree, self._rows = file, tree, rows
        self._names = file.record.checksums[tree]
        self._kept: dict[str, Column] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kept": {}}

    def __getitem__(self, name: str) -> Column:
        if name not in self._names:
            raise KeyError(name)
        if name in self._kept:
            return self._kept[name]
        values = self._file.read(self._tree, name)
        values.flags.writeable = False
        if len(values) <= self._rows:
            self._kept[name] = values
        return values

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

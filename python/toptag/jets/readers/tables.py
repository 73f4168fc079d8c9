"""Files with one row for each jet, read block by block, whatever their columns mean."""

import io
import pickle
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import awkward as ak

from toptag._base import Error
from toptag.extensions import needs_extra
from toptag.jets.readers.recognition import TREE
from toptag.jets.storage import open_root_file

BLOCK_ROWS = 4096  # 13 MB of the reference set.
Block = dict[str, Any]


class Table(NamedTuple):
    columns: Collection[str]
    rows: int
    blocks: Callable[[Sequence[str]], Iterator[Block]]
    """The named columns, as NumPy or Awkward arrays."""


@contextmanager
def _root(path: Path) -> Iterator[Table]:
    with open_root_file(path) as file:
        tree = file[TREE]

        def blocks(names: Sequence[str]) -> Iterator[Block]:
            for rows in tree.iterate(filter_name=list(names), step_size=BLOCK_ROWS):
                yield {name: rows[name] for name in names}

        yield Table(tree.keys(), tree.num_entries, blocks)


@contextmanager
def _parquet(path: Path) -> Iterator[Table]:
    with needs_extra(f"Reading {path}", "datasets"):
        from pyarrow import parquet, types

    def array(column: Any) -> Any:
        is_plain = types.is_primitive(column.type)
        return column.to_numpy(zero_copy_only=False) if is_plain else ak.from_arrow(column)

    # Without a buffer, Arrow reads a whole group of rows at once, and a file is often one group.
    with (
        path.open("rb") as stream,
        parquet.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False) as file,
    ):

        def blocks(names: Sequence[str]) -> Iterator[Block]:
            for rows in file.iter_batches(BLOCK_ROWS, columns=names, use_threads=False):
                yield {name: array(rows[name]) for name in names}

        yield Table(file.schema_arrow.names, file.metadata.num_rows, blocks)


class _PlainUnpickler(pickle.Unpickler):
    """pandas pickles the names of columns. Unlike its own reader, this one executes nothing."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("the names of its columns are not plain text")


def _row_wise_frame(records: Any) -> Table:
    """pandas' format "table": a record for each row, whose fields hold several columns each."""
    places = {
        name: (field, place)
        for field in records.dtype.names[1:]  # The first is the index.
        for place, name in enumerate(
            _PlainUnpickler(io.BytesIO(records.attrs[f"{field}_kind"])).load()
        )
    }

    def blocks(names: Sequence[str]) -> Iterator[Block]:
        for start in range(0, len(records), BLOCK_ROWS):
            rows = records[start : start + BLOCK_ROWS]
            fields = {field: rows[field].reshape(len(rows), -1) for field in rows.dtype.names}
            yield {name: fields[places[name][0]][:, places[name][1]] for name in names}

    return Table(places, len(records), blocks)


def _fixed_frame(group: Any) -> Table:
    """pandas' format "fixed": a matrix for the columns of each type."""
    places = {
        name.decode(): (f"block{block}_values", place)
        for block in range(group.attrs["nblocks"])
        for place, name in enumerate(group[f"block{block}_items"][:])
    }
    count = len(group["axis1"])

    def blocks(names: Sequence[str]) -> Iterator[Block]:
        matrices = {places[name][0] for name in names}
        for start in range(0, count, BLOCK_ROWS):
            rows = {matrix: group[matrix][start : start + BLOCK_ROWS] for matrix in matrices}
            yield {name: rows[places[name][0]][:, places[name][1]] for name in names}

    return Table(places, count, blocks)


@contextmanager
def _hdf5(path: Path) -> Iterator[Table]:
    with needs_extra(f"Reading {path}", "datasets"):
        import h5py
        import hdf5plugin  # noqa: F401  It teaches h5py Blosc, the reference set's compression.

    with h5py.File(path, "r", locking=False) as file:
        frames = [name for name in file if "pandas_type" in file[name].attrs]
        if "table" not in frames and len(frames) != 1:
            raise Error(
                f"{path}: this HDF5 file has no pandas frame 'table', as the top-tagging reference "
                "set has. Read its arrays in Python, and give them to Jets.from_arrays."
            )
        group = file["table" if "table" in frames else frames[0]]
        yield _row_wise_frame(group["table"]) if "table" in group else _fixed_frame(group)


_OPENERS: dict[str, Callable[[Path], AbstractContextManager[Table]]] = {
    "ROOT": _root,
    "Parquet": _parquet,
    "HDF5": _hdf5,
}


@contextmanager
def open_table(path: Path, file_format: str) -> Iterator[Table]:
    """The libraries report damage by many kinds of exception, which all become an `Error`."""
    try:
        with _OPENERS[file_format](path) as table:
            yield table
    except (Error, MemoryError):
        raise
    except Exception as problem:
        cause = " ".join(str(problem).split())[:200] or type(problem).__name__
        raise Error(
            f"{path}: this {file_format} file cannot be read ({cause}). Copy or make it again."
        ) from None

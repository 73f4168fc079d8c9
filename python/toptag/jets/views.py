"""From a jet file's columns to the constituents that the C++ core builds inputs from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from toptag._kernels import Error, JetViews
from toptag.arrays import Column, Indices
from toptag.jets.record import JetRecord
from toptag.jets.storage import JetFile


class Block(NamedTuple):
    """Some of the jets of a selection."""

    places: Indices
    """Where in the selection they stand."""
    jets: JetViews


def _columns(view: str) -> list[list[str]]:
    """Of constituents, subjets and b-jets: the lengths, then fields that not each of them has."""
    fields = ("pt", "eta", "phi", "charge", "mass")
    return [
        [f"n_{name}", *(f"{name}_{field}" for field in fields)]
        for name in (view, f"{view}_subjet", "bjet")
    ]


def views_from_columns(columns: Mapping[str, Column], view: str, radius: float) -> JetViews:
    lists = (tuple(columns.get(name, np.empty(0)) for name in names) for names in _columns(view))
    return JetViews(view, radius, *lists)


def read_blocks(file: JetFile, view: str, rows: Indices) -> Iterator[Block]:
    """The jets of `rows`, in the file's order. Damage to the file is found only by the end."""
    radius = file.record.radius
    if not len(rows):
        return
    order = np.argsort(rows, kind="stable")
    cuts = np.searchsorted(rows[order], file.block_starts)
    wanted = np.flatnonzero(np.diff(cuts))
    names = [n for names in _columns(view) for n in names if n in file.record.checksums["jets"]]
    readers = (file.read_blocks(name, set(wanted)) for name in names)
    for block, *columns in zip(wanted, *readers, strict=True):
        try:
            jets = views_from_columns(dict(zip(names, columns, strict=True)), view, radius)
        except Error:
            raise JetRecord.damaged(file.path, f"its {view} lists differ in length") from None
        places = order[cuts[block] : cuts[block + 1]]
        yield Block(places, jets.take(rows[places] - file.block_starts[block]).copy())


def gathered(blocks: Iterable[Block], at_least: int) -> Iterator[Block]:
    """Joins blocks until they have `at_least` jets."""
    waiting: list[Block] = []
    count = 0
    for block in blocks:
        waiting.append(block)
        count += len(block.places)
        if count >= at_least:
            yield _joined(waiting)
            waiting, count = [], 0
    if waiting:
        yield _joined(waiting)


def _joined(blocks: list[Block]) -> Block:
    for block in blocks[1:]:
        blocks[0].jets.extend(block.jets)
    return Block(np.concatenate([block.places for block in blocks]), blocks[0].jets)


def in_order(blocks: Iterable[Block], view: str, radius: float) -> JetViews:
    """The whole selection."""
    places, jets = _joined([Block(np.empty(0, np.int64), JetViews(view, radius)), *blocks])
    return jets.take(np.argsort(places))

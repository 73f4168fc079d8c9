"""From a jet file's columns to the batches that the C++ core builds a network's inputs from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from toptag._base import Error, JetBatch
from toptag.arrays import Column, Indices
from toptag.formats.jet_record import JetRecord
from toptag.jets.storage import JetFile


@dataclass(frozen=True)
class Request:
    """What a batch is to hold: the fields of some collections. `view` has its constituents."""

    view: str
    collections: tuple[tuple[str, tuple[str, ...]], ...]

    @classmethod
    def of(cls, view: str, collections: Mapping[str, Sequence[str]]) -> Self:
        return cls(view, tuple((name, tuple(fields)) for name, fields in collections.items()))

    @property
    def columns(self) -> list[str]:
        return [
            column
            for name, fields in self.collections
            for column in (f"n_{name}", *(f"{name}_{field}" for field in fields))
        ]

    def batch(self, columns: Mapping[str, Column], radius: float) -> JetBatch:
        batch = JetBatch(self.view, radius, len(columns[f"n_{self.view}"]))
        for name, fields in self.collections:
            batch.set(name, columns[f"n_{name}"], {f: columns[f"{name}_{f}"] for f in fields})
        return batch


class Block(NamedTuple):
    """Some of the jets of a selection."""

    places: Indices
    """Where in the selection they stand."""
    jets: JetBatch


def read_blocks(file: JetFile, request: Request, rows: Indices) -> Iterator[Block]:
    """The jets of `rows`, in the file's order. Damage to the file is found only by the end."""
    if not len(rows):
        return
    order = np.argsort(rows, kind="stable")
    cuts = np.searchsorted(rows[order], file.block_starts)
    wanted = np.flatnonzero(np.diff(cuts))
    names = request.columns
    readers = (file.read_blocks(name, set(wanted)) for name in names)
    for block, *columns in zip(wanted, *readers, strict=True):
        try:
            jets = request.batch(
                dict(zip(names, columns, strict=True)), file.record.definition.radius
            )
        except Error:
            raise JetRecord.damaged(file.path, "its lists differ in length") from None
        places = order[cuts[block] : cuts[block + 1]]
        own = rows[places] - file.block_starts[block]
        # A copy frees the jets that are not wanted.
        is_whole = len(own) >= len(jets)
        yield Block(places, jets.take(own) if is_whole else jets.take(own).copy())


def gathered(blocks: Iterable[Block], at_least: int) -> Iterator[Block]:
    """Joins blocks until they have `at_least` jets."""
    waiting: list[Block] = []
    count = 0
    for block in blocks:
        waiting.append(block)
        count += len(block.places)
        if count >= at_least:
            yield joined(waiting)
            waiting, count = [], 0
    if waiting:
        yield joined(waiting)


def joined(blocks: list[Block]) -> Block:
    """The first block's jets are extended in place."""
    for block in blocks[1:]:
        blocks[0].jets.extend(block.jets)
    return Block(np.concatenate([block.places for block in blocks]), blocks[0].jets)


def in_order(blocks: Iterable[Block], view: str, radius: float) -> JetBatch:
    """The whole selection."""
    places, jets = joined([Block(np.empty(0, np.int64), JetBatch(view, radius)), *blocks])
    return jets.take(np.argsort(places))

"""Examples read from their files a buffer at a time, so that memory does not grow with them."""

import hashlib
import math
from collections.abc import Generator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from toptag._base import release_free_memory
from toptag.arrays import Indices
from toptag.jets.batches import Block, Request, joined
from toptag.jets.table import Jets
from toptag.training.ahead import one_ahead
from toptag.training.examples import Examples

# 260 MB, or about 110,000 jets. One buffer is in use while the next is read.
BUFFER_CONSTITUENTS = 8_000_000
PIECES_OF_A_CLASS_IN_A_BUFFER = 4


class Piece(NamedTuple):
    """Some jets of one block of a file."""

    part: Jets
    rows: Indices
    first: int
    """The place of the part's first jet among the examples."""


Buffer = Sequence[Piece]


def size_of(buffer: Buffer) -> int:
    return sum(len(piece.rows) for piece in buffer)


class Stream:
    """If all the examples fit in one buffer, they are read only once."""

    def __init__(self, examples: Examples, request: Request) -> None:
        self.targets, self.weights = examples.targets, examples.weights
        self._request, self._parts = request, examples.pool.parts
        self._held: Block | None = None
        constituents = sum(int(part[f"n_{request.view}"].sum()) for part in self._parts)
        self._buffer_count = math.ceil(constituents / BUFFER_CONSTITUENTS)
        by_label: dict[str | None, list[Piece]] = {}
        first = 0
        for part in self._parts:
            for rows in part.rows_by_block():
                by_label.setdefault(part.record.label, []).append(Piece(part, rows, first))
            first += len(part)
        self._pieces = [piece for own in by_label.values() for piece in self._divided(own)]

    def __len__(self) -> int:
        return len(self.targets)

    def _divided(self, pieces: list[Piece]) -> list[Piece]:
        """A rare class is cut finer, so that every buffer has its share of it."""
        if self._buffer_count == 1:
            return pieces
        most = size_of(pieces) / (PIECES_OF_A_CLASS_IN_A_BUFFER * self._buffer_count)
        return [
            piece._replace(rows=rows)
            for piece in pieces
            for rows in np.array_split(piece.rows, math.ceil(len(piece.rows) / max(most, 1)))
        ]

    def digest(self) -> bytes:
        """Of all that a network learns from."""
        digest = hashlib.sha256(self.targets.data)
        digest.update(self.weights.astype(np.float32).data)
        for part in self._parts:
            digest.update(part.digest(self._request))
        return digest.digest()

    def buffers(self, random: np.random.Generator) -> list[Buffer]:
        """All examples, dealt out afresh.

        Neighbouring pieces are of one kind, and go to different buffers. So each buffer is a fair
        sample of the classes, processes and detectors.
        """
        count = self._buffer_count
        hands = np.tile(np.arange(count), (math.ceil(len(self._pieces) / count), 1))
        dealt: list[list[Piece]] = [[] for _ in range(count)]
        for piece, hand in zip(self._pieces, random.permuted(hands, axis=1).flat, strict=False):
            dealt[hand].append(piece)
        return [buffer for buffer in dealt if buffer]

    def in_order(self) -> list[Buffer]:
        """All examples as they lie in the files, which is the fastest to read."""
        ends = np.cumsum([len(piece.rows) for piece in self._pieces])
        cuts = np.searchsorted(ends, np.linspace(0, len(self), self._buffer_count + 1), "right")
        return [self._pieces[start:end] for start, end in pairwise(cuts) if end > start]

    def read(self, buffers: Sequence[Buffer]) -> Generator[Block]:
        """Each is read while the one before it is in use. Drop that one before taking the next."""
        if self._buffer_count == 1:
            self._held = self._held or self._load(self._pieces)
            yield from [self._held] * len(buffers)
        else:
            yield from one_ahead(self._load, buffers)

    def _load(self, buffer: Buffer) -> Block:
        release_free_memory()  # That of the buffer before last, which lies in pieces.
        return joined(
            [
                Block(first + rows[places], jets)
                for part, rows, first in buffer
                for places, jets in part[rows].blocks(self._request, held_rows=0)
            ]
        )

"""Tops and bosons of many events at once, in NumPy."""

from typing import Any

import awkward as ak
import numpy as np

LEAVES = [f"Particle.{name}" for name in ("PID", "D1", "D2", "Px", "Py", "Pz", "E")]
MAX_CHILDREN = 6


class Record:
    """All events' particles end to end, and then a blank one that stands for "no particle"."""

    def __init__(self, events: Any) -> None:
        counts = ak.to_numpy(ak.num(events["Particle.PID"]))
        self.event = np.repeat(np.arange(len(counts)), counts)
        self.start = np.append((np.cumsum(counts) - counts)[self.event], 0)
        self.pid, self.d1, self.d2, *self.p = (
            np.append(ak.to_numpy(ak.flatten(events[leaf])), -1 if ".D" in leaf else 0)
            for leaf in LEAVES
        )

    def children(self, index: Any) -> Any:
        first, last = self.d1[index, None], self.d2[index, None]
        found = first + np.arange(MAX_CHILDREN)
        found[(found > np.maximum(first, last)) | (first < 0)] = -1
        found[:, 1:2] = np.where(last < first, last, found[:, 1:2])
        return np.where(found < 0, -1, found + self.start[index, None])

    def last(self, index: Any) -> Any:
        while True:
            children = self.children(index)
            same = (self.pid[children] == self.pid[index, None]) & (children >= 0)
            moves = same.any(axis=1)
            if not moves.any():
                return index
            index = np.where(moves, children[np.arange(len(index)), same.argmax(axis=1)], index)

    def momenta(self, index: Any) -> Any:
        """Rows of px, py, pz and E."""
        return np.stack([p[index] for p in self.p], axis=-1, dtype=float)

    def sum_of_children(self, index: Any) -> Any:
        return self.momenta(self.children(index)).sum(axis=1)


def vectors(momenta: Any) -> Any:
    fields = zip(("px", "py", "pz", "E"), np.moveaxis(momenta, -1, 0), strict=True)
    return ak.zip(dict(fields), with_name="Momentum4D")


def heavy_particles(events: Any) -> tuple[Any, Any]:
    """Each event's heavy particles (p, origin), and its hadronic tops (p, quarks)."""
    record = Record(events)
    kind = np.abs(record.pid)
    heavy = np.flatnonzero((kind == 6) | ((kind >= 23) & (kind <= 25)))
    squares = record.momenta(heavy) ** 2
    heavy = heavy[(record.last(heavy) == heavy) & (squares @ [-1, -1, -1, 1] >= 10**2)]
    tops, bosons = heavy[kind[heavy] == 6], heavy[kind[heavy] != 6]

    children = record.children(tops)
    w = np.where(kind[children] == 24, children, -1).max(axis=1, initial=-1)
    products = np.hstack([children, record.children(record.last(w))])
    is_fermion = (products >= 0) & (kind[products] < 17)
    decays = is_fermion.sum(axis=1) == 3
    tops, fermions = tops[decays], products[decays][is_fermion[decays]].reshape(-1, 3)
    hadronic = (kind[fermions] < 6).all(axis=1)
    missing = np.linalg.norm((record.sum_of_children(tops) - record.momenta(tops))[:, :3], axis=1)
    other_frame = np.repeat(missing > 1e-4 * record.momenta(tops)[:, 3], 3)
    fermions = fermions.ravel()
    take_next = (other_frame & (record.last(fermions) != fermions))[:, None]
    quarks = np.where(take_next, record.sum_of_children(fermions), record.momenta(fermions))

    def by_event(index: Any, **fields: Any) -> Any:
        rows = ak.zip({"p": vectors(record.momenta(index)), **fields}, depth_limit=1)
        counts = np.bincount(record.event[index], minlength=len(events))
        return ak.unflatten(rows[np.argsort(index)], counts)

    origins = np.concatenate([np.where(hadronic, 0, 1), np.array([3, 4, 2])[kind[bosons] - 23]])
    return (
        by_event(np.concatenate([tops, bosons]), origin=origins),
        by_event(tops[hadronic], quarks=vectors(quarks.reshape(-1, 3, 4)[hadronic])),
    )

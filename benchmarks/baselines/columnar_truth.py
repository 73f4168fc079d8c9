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

    def last(self, index: Any, only_child: bool = False) -> Any:
        while True:
            children = self.children(index)
            same = (self.pid[children] == self.pid[index, None]) & (children >= 0)
            moves = same.any(axis=1) & ~(only_child & (children[:, 1] >= 0))
            if not moves.any():
                return index
            index = np.where(moves, children[np.arange(len(index)), same.argmax(axis=1)], index)

    def momenta(self, index: Any) -> Any:
        fields = zip(("px", "py", "pz", "E"), self.p, strict=True)
        return ak.zip({name: p[index].astype(float) for name, p in fields}, with_name="Momentum4D")

    def imbalance(self, parents: Any, products: Any) -> Any:
        return sum((p[products].sum(axis=1) - p[parents]) ** 2 for p in self.p[:3])


def heavy_particles(events: Any) -> tuple[Any, Any]:
    """Each event's heavy particles (p, origin), and its hadronic tops (p, quarks)."""
    record = Record(events)
    kind = np.abs(record.pid)
    heavy = np.flatnonzero((kind == 6) | ((kind >= 23) & (kind <= 25)))
    heavy = heavy[record.last(heavy) == heavy]
    tops, bosons = heavy[kind[heavy] == 6], heavy[kind[heavy] != 6]

    children = record.children(tops)
    w = np.where(kind[children] == 24, children, -1).max(axis=1, initial=-1)
    products = np.hstack([children, record.children(record.last(w))])
    is_fermion = (products >= 0) & (kind[products] < 17)
    decays = is_fermion.sum(axis=1) == 3
    tops, fermions = tops[decays], products[decays][is_fermion[decays]].reshape(-1, 3)
    hadronic = (kind[fermions] < 6).all(axis=1)
    copies = record.last(fermions.ravel(), only_child=True).reshape(-1, 3)
    use_copies = record.imbalance(tops, copies) < record.imbalance(tops, fermions)
    quarks = np.where(use_copies[:, None], copies, fermions)[hadronic]

    def by_event(index: Any, **fields: Any) -> Any:
        rows = ak.zip({"p": record.momenta(index), **fields}, depth_limit=1)[np.argsort(index)]
        return ak.unflatten(rows, np.bincount(record.event[index], minlength=len(events)))

    origins = np.concatenate([np.where(hadronic, 0, 1), np.array([3, 4, 2])[kind[bosons] - 23]])
    return (
        by_event(np.concatenate([tops, bosons]), origin=origins),
        by_event(tops[hadronic], quarks=record.momenta(quarks)),
    )

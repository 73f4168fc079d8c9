"""The events that taggers have learnt from, and how they are known again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from toptag._base import EVENTS_FILE, JETS_FILE
from toptag.arrays import Keys, Mask
from toptag.jets.table import Jets

NON_TEST = ("train", "validation", "stack")
TRAINING_FILES = EVENTS_FILE, JETS_FILE
# `calibrate` fits few numbers, so these events are held out by `evaluate` alone, and not by `tag`.
CALIBRATION_FILES = "calibration-events.u64", "calibration-jets.u64"


def _none() -> Keys:
    return np.empty(0, np.uint64)


def _distinct(parts: Iterable[Keys]) -> Keys:
    """Sorted. For millions of hashes, np.unique is slow, and takes more memory."""
    hashes = np.concatenate([_none(), *parts])
    hashes.sort()
    distinct: Keys = hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]
    return distinct


def _among(ordered: Keys, hashes: Keys) -> Mask:
    found: Mask = ordered.searchsorted(hashes, "right") > ordered.searchsorted(hashes, "left")
    return found


@dataclass(frozen=True)
class Seen:
    events: Keys = field(default_factory=_none)
    """The sorted keys of the events."""
    jets: Keys = field(default_factory=_none)
    """The sorted keys of their jets, which stay the same where an event gets another key."""

    @classmethod
    def union(cls, parts: Iterable["Seen"]) -> Self:
        parts = list(parts)
        return cls(_distinct(part.events for part in parts), _distinct(part.jets for part in parts))

    def knows_events(self, jets: Jets) -> Mask:
        return _among(self.events, jets["key"])

    def knows(self, jets: Jets) -> Mask:
        """Which of the jets are known, by their event or by themselves."""
        return self.knows_events(jets) | _among(self.jets, jets.jet_keys())

    def write(
        self,
        folder: Path,
        further: Sequence[Jets] = (),
        splits: Sequence[str] = (),
        files: tuple[str, str] = TRAINING_FILES,
    ) -> None:
        """Together with these `splits` of `further` jets. One file is built at a time."""
        for name, own, hashes_of in (
            (files[0], self.events, lambda jets: jets["key"]),
            (files[1], self.jets, Jets.jet_keys),
        ):
            more = (hashes_of(jets)[jets.in_split(*splits)] for jets in further)
            (folder / name).write_bytes(
                _distinct(chain([own], more)).astype("<u8", copy=False).data
            )

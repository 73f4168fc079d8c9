"""The events that taggers have learnt from, and how they are known again."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from toptag._base import EVENTS_FILE, JETS_FILE
from toptag.arrays import Keys, Mask
from toptag.jets.table import Jets


def _none() -> Keys:
    return np.empty(0, np.uint64)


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
    def of(cls, jets: Jets) -> Self:
        return cls(np.unique(jets["key"]), np.unique(jets.jet_keys()))

    @classmethod
    def union(cls, parts: Iterable["Seen"]) -> Self:
        parts = [cls(), *parts]
        events, jets = zip(*((part.events, part.jets) for part in parts), strict=True)
        return cls(np.unique(np.concatenate(events)), np.unique(np.concatenate(jets)))

    def knows_events(self, jets: Jets) -> Mask:
        return _among(self.events, jets["key"])

    def knows(self, jets: Jets) -> Mask:
        """Which of the jets are known, by their event or by themselves."""
        return self.knows_events(jets) | _among(self.jets, jets.jet_keys())

    def write(self, folder: Path) -> None:
        for name, hashes in ((EVENTS_FILE, self.events), (JETS_FILE, self.jets)):
            (folder / name).write_bytes(hashes.astype("<u8").tobytes())

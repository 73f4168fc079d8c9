"""An LHE file of hard processes to shower: checked as a whole, and divided among shards."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from toptag._base import Error
from toptag.simulation.lhe_format import (
    END,
    Event,
    Header,
    blocks,
    event_for_shower,
    header_for_shower,
)
from toptag.simulation.lhe_weights import Weights
from toptag.simulation.matching import FinalStates, Matching, check_header


@dataclass(frozen=True)
class LheFile:
    path: Path
    events: int
    xsec: float
    """In pb."""
    energy: float
    """In TeV."""
    digest: str
    """Of its events: samples with the same one share their hard process."""
    matching: Matching
    process_factors: dict[int, float]
    """For the weights of those processes that the file does not mix in the right shares."""

    @classmethod
    def scan(cls, path: Path) -> "LheFile":
        try:
            return cls._scan(path)
        except Error as problem:
            raise Error(f"{path}: {problem}") from None

    @classmethod
    def _scan(cls, path: Path) -> "LheFile":
        remaining = blocks(path)
        try:
            header = Header.parse(next(remaining, b""))
        except (ValueError, IndexError):
            raise Error("not an LHE file (no valid init block). Check the file.") from None
        check_header(header)
        weights, states = Weights(header), FinalStates(header)
        digest, count = hashlib.sha256(), 0
        for count, block in enumerate(remaining, 1):
            try:
                event = Event.parse(block)
            except (ValueError, IndexError):
                raise Error(f"event {count} is damaged. Copy or produce the file again.") from None
            digest.update(block)
            weights.add(event)
            states.add(event, block)
        if not count:
            raise Error("the file has no events. Check the log of the job that made it.")
        matching, factors = states.matching(), weights.process_factors()
        return cls(
            path, count, weights.xsec(), header.energy, digest.hexdigest()[:16], matching, factors
        )

    def divide(self, parts: Sequence[tuple[Path, int]]) -> None:
        """Write consecutive events into files of the given lengths."""
        remaining = blocks(self.path)
        header = header_for_shower(next(remaining), self.xsec)
        events = (event_for_shower(block, self.process_factors) for block in remaining)
        for path, count in parts:
            with path.open("wb") as file:
                file.write(header)
                file.writelines(islice(events, count))
                file.write(END + b"\n")

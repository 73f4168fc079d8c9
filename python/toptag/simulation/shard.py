"""One shard's work, as each shower receives it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toptag.extensions import needs_root
from toptag.simulation.detector import PILE_UP_FILE, write_card
from toptag.simulation.minimum_bias import block_numbers, write_collisions
from toptag.simulation.programs import Programs, failure
from toptag.simulation.sample import Sample, Shard

EVENTS_FILE = "events.root"
LHE_FILE = "events.lhe"
# ROOT's codes. zlib is Delphes' own, and checks what it unpacks; LZ4 suits files that soon go.
ZLIB, LZ4 = 101, 401
# A shower may fail on an event of an LHE file, which cannot be drawn again.
LHE_LOSS = 0.02
# The stock ATLAS and CMS detectors end at 5. Pile-up beyond this would only cost time.
STOCK_MAX_ETA = 5.2


@dataclass(frozen=True)
class Made:
    events: int
    xsec: float
    sum_of_weights: float

    @classmethod
    def merged(cls, parts: Sequence["Made"]) -> "Made":
        """Each part's weights over its cross section are its luminosity, and those add up."""
        weights = sum(part.sum_of_weights for part in parts)
        luminosity = sum(part.sum_of_weights / part.xsec for part in parts)
        return cls(sum(part.events for part in parts), weights / luminosity, weights)


@dataclass(frozen=True)
class ShardJob:
    """It writes EVENTS_FILE in `folder`, from the LHE_FILE there if the sample has one."""

    sample: Sample
    shard: Shard
    folder: Path
    programs: Programs
    is_for_jets_alone: bool = False
    """Whether the events are deleted once their jets are extracted."""
    advance: Callable[[int], None] = lambda _: None

    @property
    def compression(self) -> int:
        return LZ4 if self.is_for_jets_alone else ZLIB

    @contextmanager
    def detector(self) -> Iterator[str]:
        """The path of the Delphes card to run, whose pile-up file lasts as long as this block."""
        collisions = self.folder / PILE_UP_FILE
        if supplied := self.sample.supplied_mergers:
            numbers = block_numbers(self.shard, sum(merger.mean for merger in supplied))
            max_eta = math.inf if self.sample.card else STOCK_MAX_ETA
            write_collisions(collisions, self.sample.energy, numbers, max_eta, self.programs)
        yield write_card(self.sample, self.shard.seed, self.folder)
        collisions.unlink(missing_ok=True)

    def generate(
        self, command: Sequence[str], counter: str, environment: Mapping[str, str] | None = None
    ) -> str:
        """Run a generator, in whose output the pattern `counter` gives the events made so far."""
        reported = 0

        def report(done: int) -> None:
            nonlocal reported
            self.advance(done - reported)
            reported = done

        def read(line: str) -> None:
            if found := re.search(counter, line):
                report(int(found[1]))

        log = self.programs.run(command, self.folder, read, environment)
        report(self.shard.events)
        return log

    def count_events(self, log: str) -> int:
        """Delphes exits normally with any number of events, so they are always counted."""
        with needs_root("Simulating events"):
            from toptag._core import delphes_contents

        count, wanted = delphes_contents(self.folder / EVENTS_FILE)[0], self.shard.events
        allowed_loss = max(1, int(LHE_LOSS * wanted)) if self.sample.lhe else 0
        if not max(1, wanted - allowed_loss) <= count <= wanted:
            raise failure(f"{self.sample.shower.title()} made {count} of {wanted} events.", log)
        return count

"""Where a study's jets come from: shards that it simulates, or the user's Delphes files."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from toptag._base import Error
from toptag.formats.classes import SIGNAL
from toptag.simulation.detector import card_files
from toptag.simulation.generation import record_generation, simulate
from toptag.simulation.hard_events import from_hard_events
from toptag.simulation.programs import Programs
from toptag.simulation.sample import MAX_SHARDS, SEED_COUNT, Sample, Shard, shard_seed
from toptag.simulation.shard import EVENTS_FILE, ShardJob
from toptag.studies import costs
from toptag.studies.card import Slice
from toptag.studies.extractions import JETS_FILE, Counts, Extraction, RadiusScan, Selection
from toptag.studies.steps import Step, digest, fingerprint, new_folder

COUNTS_FILE = "counts.json"


class Dataset(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def key(self) -> str:
        """A hash of all that decides its jets."""

    @property
    def expected_jets(self) -> float: ...
    def steps(self) -> list[Step]:
        """The steps that it is now known or expected to need. When all are done, so is it."""

    def cost(self) -> costs.Cost: ...


def run_shard(
    sample: Sample,
    shard: Shard,
    seed: int,
    extraction: Callable[[Sequence[Path], Path], Counts],
    path: Path,
) -> None:
    # The events lie beside the step's folder, in scratch space that goes when the step ends.
    with new_folder(path) as folder, Programs() as programs:
        job = ShardJob(sample, shard, folder.parent, programs, is_for_jets_alone=True)
        job = from_hard_events(job) if sample.shares_hard_events else job
        record_generation(folder.parent / EVENTS_FILE, job.sample, seed, simulate(job))
        counts = extraction([folder.parent / EVENTS_FILE], folder)
        (folder / COUNTS_FILE).write_text(json.dumps(counts))


@dataclass
class Simulated:
    """The first shards of an endless seeded series that together reach `wanted`.

    Asking for more later reuses them, and no timing or number of workers changes which they are.
    """

    name: str
    steps_folder: Path
    sample: Sample
    extraction: Extraction
    wanted: int
    shard_events: int
    stream: str
    """Decides the seeds."""
    twin: "Simulated | None" = field(default=None, repr=False, compare=False)
    """The other shower of the same hard events. Both get as many shards as either needs."""
    _known: dict[int, tuple[Step, Counts | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sample = self.sample
        card = sample.card and [fingerprint(path) for path in card_files(sample.card)]
        mixed = [sample.stock_detector, "flat"] if sample.flat or sample.stock_detector else []
        # Shards without this mark took the quarks of Herwig's tops after the shower's recoil.
        truth = ["quarks before recoil"] * (sample.shower == "herwig" and sample.label == SIGNAL)
        is_set = sample.supplied_mergers or (sample.mergers and sample.pile_up is not None)
        pile_up = ["pile-up", sample.mean_pile_up] if is_set else []
        own = [sample.b_quarks, sample.mass, sample.pythia and sample.pythia.digest]
        weighted = [own] * any(own) + [
            [sample.pt, sample.aim and asdict(sample.aim)]
        ] * sample.is_weighted
        self._series = digest(
            sample.process, sample.shower, sample.hard_pt, sample.energy, sample.mpi, card,
            vars(self.extraction), self.shard_events, self.seed, *mixed, *truth, *pile_up,
            *weighted, *["shared hard events"] * sample.shares_hard_events,
        )  # fmt: skip
        self.steps()

    @property
    def seed(self) -> int:
        return int(self.stream, 16) % SEED_COUNT

    @property
    def key(self) -> str:
        return digest(self._series, self.wanted, *([self.twin.wanted] if self.twin else []))

    @property
    def expected_jets(self) -> float:
        return self.wanted

    def _shard(self, index: int) -> tuple[Step, Counts | None]:
        """Its step, and its counts once it is done."""
        step, counts = self._known.get(index, (None, None))
        if step is None:
            shard = Shard(shard_seed(self.seed, index), self.shard_events)
            path = self.steps_folder / f"shard-{self._series}-{index}"
            step = Step(path, partial(run_shard, self.sample, shard, self.seed, self.extraction))
        if counts is None and step.is_done:
            counts = json.loads((step.path / COUNTS_FILE).read_text())
        self._known[index] = step, counts
        return step, counts

    def steps(self) -> list[Step]:
        count = max(each._shards_needed() for each in (self, self.twin) if each)
        return [self._shard(index)[0] for index in range(count)]

    def _shards_needed(self) -> int:
        # The usual yield counts as one shard's worth of evidence, until the real ones outweigh it.
        seen = [counts["found"] for _, counts in self._known.values() if counts]
        leading = isinstance(self.extraction, Selection) and self.extraction.leading
        usual = costs.usual_yield(self.sample, leading) * self.shard_events
        expected = (usual + sum(seen)) / (1 + len(seen))
        shards, found = 0, 0.0
        while found < self.wanted:
            if shards == MAX_SHARDS:
                enough = math.ceil(1.5 * self.shard_events * self.wanted / max(found, 1))
                raise Error(
                    f"{self.name} needs over {MAX_SHARDS} shards. "
                    f"Raise simulation.shard_events to {enough}."
                )
            counts = self._shard(shards)[1]
            found += counts["found"] if counts else expected
            shards += 1
        return shards

    def counts(self) -> list[Counts]:
        return [counts for index in range(len(self.steps())) if (counts := self._shard(index)[1])]

    def cost(self) -> costs.Cost:
        steps = self.steps()
        left = sum(not step.is_done for step in steps)
        radii = len(self.extraction.radii) if isinstance(self.extraction, RadiusScan) else 0
        jets = 0 if radii else self.wanted * left // len(steps)
        return costs.simulation(
            self.name, len(steps), left, self.sample, self.shard_events, jets, radii
        )


def _run_extraction(part: Slice, selection: Selection, path: Path) -> None:
    with new_folder(path) as folder:
        selection(part.files, folder, part.xsec)


class Supplied:
    """The user's Delphes files, extracted slice by slice."""

    def __init__(
        self, name: str, steps_folder: Path, slices: Sequence[Slice], selection: Selection
    ) -> None:
        self.name = name
        self._slices = slices
        size = sum(path.stat().st_size for part in slices for path in part.files)
        self.expected_jets = 0.3 * size / costs.STOCK_BYTES_PER_EVENT
        keys = [digest(list(map(fingerprint, s.files)), s.xsec, vars(selection)) for s in slices]
        self.key = digest(keys)
        self._steps = [
            Step(steps_folder / f"extract-{key}", partial(_run_extraction, part, selection))
            for key, part in zip(keys, slices, strict=True)
        ]

    def steps(self) -> list[Step]:
        return self._steps

    def cost(self) -> costs.Cost:
        left = [
            part for part, step in zip(self._slices, self._steps, strict=True) if not step.is_done
        ]
        size = sum(path.stat().st_size for part in left for path in part.files)
        return costs.extraction(self.name, len(self._steps), len(left), size)


def jet_files(datasets: Sequence[Dataset], name: str = JETS_FILE) -> list[Path]:
    return [step.path / name for dataset in datasets for step in dataset.steps()]

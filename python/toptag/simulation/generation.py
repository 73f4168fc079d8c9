"""`generate`: shards over all cores, merged into one ordinary Delphes file."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import uproot

from toptag._base import GENERATION_RECORD, Error, PendingOutput, require_file_name
from toptag.arguments import PathLike, Window, checked_window, thread_count
from toptag.progress import progress_bar
from toptag.simulation import herwig, pythia
from toptag.simulation.detector import card_name
from toptag.simulation.lhe import LheFile
from toptag.simulation.programs import Programs
from toptag.simulation.sample import DEFAULT_ENERGY, SEED_COUNT, Sample, plan_shards
from toptag.simulation.shard import EVENTS_FILE, LHE_FILE, Made, ShardJob


@dataclass(frozen=True)
class Events:
    """A simulated Delphes file. It can stand wherever a path is expected."""

    path: Path
    count: int
    seed: int
    xsec: float
    """Cross section in pb of all its events: the value for `extract`'s `xsec`."""

    def __fspath__(self) -> str:
        return str(self.path)


def generate(
    process: str,
    *,
    output: PathLike,
    pt: Window | None = None,
    events: int | None = None,
    seed: int | None = None,
    shower: str = "pythia",
    lhe: PathLike | None = None,
    card: PathLike | None = None,
    mpi: bool = False,
    pile_up: float | None = None,
    energy: float | None = None,
    threads: int | None = None,
) -> Events:
    """Simulate events for fat jets in the window `pt` (GeV), at `energy` TeV (14).

    `process` is "top", "qcd" or, to study other backgrounds, "bottom", "w", "z" or "higgs".
    `shower` is "pythia" or "herwig". With `lhe`, that file's events are showered: the first
    `events`, or all, with the matching that MC@NLO and POWHEG files need.
    A `card` is run as it is, with all the branches that it writes.
    `pile_up` is the mean number of minimum-bias collisions to add to each event, whose hard process
    stays the same. Without it, a card keeps its own pile-up, and the default detector has none.
    The same arguments give the same events on any number of cores. Without `seed`, one is drawn
    and recorded in the file.
    """
    source = None if lhe is None else LheFile.scan(Path(lhe))
    if source:
        events = source.events if events is None else events
        if events > source.events:
            raise Error(f"{lhe}: it has only {source.events} events. Ask for no more.")
        if energy is not None and not abs(energy - source.energy) < 1e-6:
            raise Error(
                f"{lhe}: its events are at {source.energy:g} TeV, not {energy:g} TeV. "
                "Leave --energy out."
            )
        energy = source.energy
    if events is None or not (pt or source):
        raise Error("Give --pt and --events, or an LHE file to shower.")
    sample = Sample(
        process,
        pt and checked_window(pt),
        None if card is None else Path(card),
        mpi,
        DEFAULT_ENERGY if energy is None else energy,
        shower,
        source,
        pile_up=pile_up,
    )
    seed = secrets.randbelow(SEED_COUNT) if seed is None else seed
    require_file_name(output)
    with PendingOutput(output) as merged:
        made = _simulate_and_merge(sample, events, seed, merged, thread_count(threads))
        record_generation(merged, sample, seed, made)
    return Events(Path(output), made.events, seed, made.xsec)


def simulate(job: ShardJob) -> Made:
    return herwig.simulate(job) if job.sample.shower == "herwig" else pythia.simulate(job)


def _simulate_and_merge(sample: Sample, events: int, seed: int, merged: Path, threads: int) -> Made:
    shards, scratch = plan_shards(events, seed), merged.parent
    with (
        progress_bar(f"Simulating {sample.process}", events) as bar,
        ThreadPoolExecutor(threads) as pool,
        Programs() as programs,
    ):
        jobs = [
            ShardJob(sample, s, scratch / str(s.seed), programs, advance=bar.advance)
            for s in shards
        ]
        for job in jobs:
            job.folder.mkdir()
        if sample.lhe:
            sample.lhe.divide([(job.folder / LHE_FILE, job.shard.events) for job in jobs])
        running = [pool.submit(simulate, job) for job in jobs]
        for finished in as_completed(running):
            finished.result()  # The first failure stops the others.
        programs.run(
            ["hadd", "-ff", "merged.root", *(f"{s.seed}/{EVENTS_FILE}" for s in shards)], scratch
        )
    (scratch / "merged.root").rename(merged)
    parts = [each.result() for each in running]
    count = sum(part.events for part in parts)
    xsec = sample.lhe.xsec if sample.lhe else sum(part.xsec * part.events for part in parts) / count
    return Made(count, xsec)


def _pile_up_record(sample: Sample) -> dict[str, object]:
    if not (sample.mean_pile_up or sample.supplied_mergers):
        return {}
    source = "toptag" if sample.supplied_mergers else "card"
    return {"pile_up": sample.mean_pile_up, "minimum_bias": source}


def record_generation(path: Path, sample: Sample, seed: int, made: Made) -> None:
    """Store how the events were made beside them."""
    record = {
        "toptag": version("toptag"),
        "process": sample.process,
        "shower": sample.shower,
        **(
            {
                "lhe": sample.lhe.path.name,
                "lhe_digest": sample.lhe.digest,
                "matching": sample.lhe.matching.scheme,
            }
            if sample.lhe
            else {"hard_pt": sample.hard_pt}
        ),
        "energy_tev": sample.energy,
        "mpi": sample.mpi,
        "card": card_name(sample),
        **_pile_up_record(sample),
        **({"flat": True} if sample.flat else {}),
        "events": made.events,
        "seed": seed,
        "xsec_pb": made.xsec,
    }
    with path.open("r+b") as stream, uproot.update(stream) as file:
        file[GENERATION_RECORD] = json.dumps(record)

"""`generate`: shards over all cores, merged into one ordinary Delphes file."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import uproot

from toptag._kernels import Error, PendingOutput
from toptag.arguments import PathLike, Window, checked_window, thread_count
from toptag.progress import progress_bar
from toptag.simulation import pythia
from toptag.simulation.programs import Programs
from toptag.simulation.sample import SEED_COUNT, Sample, plan_shards

RECORD_NAME = "toptag_generation"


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
    pt: Window,
    events: int,
    output: PathLike,
    seed: int | None = None,
    card: PathLike | None = None,
    mpi: bool = False,
    energy: float = 14.0,
    threads: int | None = None,
) -> Events:
    """Simulate "top" or "qcd" events for fat jets in the window `pt` (GeV), at `energy` TeV.

    The same arguments give the same events on any number of cores. Without `seed`, one is drawn
    and recorded in the file. A `card` is run as it is, with all the branches that it writes.
    """
    sample = Sample(process, checked_window(pt), None if card is None else Path(card), mpi, energy)
    seed = secrets.randbelow(SEED_COUNT) if seed is None else seed
    shards = plan_shards(events, seed)
    with (
        PendingOutput(output) as merged,
        progress_bar(f"Simulating {process}", events) as bar,
        ThreadPoolExecutor(thread_count(threads)) as pool,
        Programs() as programs,
    ):
        jobs = {}
        for shard in shards:
            folder = merged.parent / str(shard.seed)
            folder.mkdir()
            jobs[pool.submit(pythia.simulate, sample, shard, folder, programs, bar.advance)] = shard
        for job in as_completed(jobs):
            job.result()
        xsec = sum(job.result() * shard.events for job, shard in jobs.items()) / events

        parts = [f"{shard.seed}/events.root" for shard in shards]
        programs.run(["hadd", "-ff", "merged.root", *parts], merged.parent)
        (merged.parent / "merged.root").rename(merged)
        _record(merged, sample, Events(Path(output), events, seed, xsec))
    return Events(Path(output), events, seed, xsec)


def _record(path: Path, sample: Sample, events: Events) -> None:
    """Check the number of events, and store how they were made beside them."""
    with uproot.open({path: None}) as file:
        written = file["Delphes"].num_entries
    if written != events.count:
        raise Error(
            f"{events.path}: Delphes wrote {written} of {events.count} events. "
            "Check that the disk is not full."
        )
    record = {
        "toptag": version("toptag"),
        "process": sample.process,
        "shower": "pythia",
        "pt": sample.pt,
        "hard_pt": sample.hard_pt,
        "energy_tev": sample.energy,
        "mpi": sample.mpi,
        "card": "toptag's ATLAS card" if sample.card is None else sample.card.name,
        "events": events.count,
        "seed": events.seed,
        "xsec_pb": events.xsec,
    }
    with path.open("r+b") as stream, uproot.update(stream) as file:
        file[RECORD_NAME] = json.dumps(record)

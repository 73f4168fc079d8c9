"""`generate`: shards over all cores, merged into one ordinary Delphes file."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import uproot

from toptag._base import DEFAULT_RADIUS, GENERATION_RECORD, Error, PendingOutput, require_file_name
from toptag.arguments import PathLike, Window, checked_window, thread_count
from toptag.progress import progress_bar
from toptag.simulation import herwig
from toptag.simulation import pythia as pythia_shower
from toptag.simulation.detector import card_name
from toptag.simulation.lhe import LheFile
from toptag.simulation.prescale import TOP_PRONGS, Aim
from toptag.simulation.processes import DEFAULT_ZPRIME_MASS
from toptag.simulation.programs import Programs
from toptag.simulation.pythia_file import PythiaFile, file_energy
from toptag.simulation.sample import (
    DEFAULT_ENERGY,
    OWN_PROCESS,
    SEED_COUNT,
    UNWEIGHTED_RANGES,
    Sample,
    plan_shards,
)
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
    process: str | None = None,
    *,
    output: PathLike,
    pt: Window | None = None,
    events: int | None = None,
    seed: int | None = None,
    shower: str = "pythia",
    lhe: PathLike | None = None,
    pythia: PathLike | None = None,
    mass: float | None = None,
    b_quarks: bool = False,
    hard_range: str = "wide",
    flat: bool = False,
    enrich: bool = False,
    radius: float | None = None,
    prongs: int | None = None,
    card: PathLike | None = None,
    mpi: bool = False,
    pile_up: float | None = None,
    energy: float | None = None,
    threads: int | None = None,
) -> Events:
    """Simulate events for fat jets in the window `pt` (GeV), at `energy` TeV (14).

    `process` is "top", "qcd", "bottom", "w", "z", "higgs", "leptonic_top" or "zprime". The last is
    a Z' of `mass` GeV that decays to tops, and needs no window. "qcd" can include `b_quarks`.
    `shower` is "pythia" or "herwig". With `lhe`, that file's events are showered: the first
    `events`, or all, with the matching that MC@NLO and POWHEG files need. With `pythia`, that file
    of Pythia commands makes the process.

    The events are weighted, and give the jets in and above the window their true yield. With
    `hard_range="paper"` they are unweighted, and lack the jets that radiation lifts from far below.
    With "window", the scattering itself lies in the window.
    `flat` fills a wide window evenly. `enrich` spends the events on the QCD jets of this `radius`
    (0.8) that look like tops or, with `prongs=2`, like bosons.

    A `card` is run as it is, with all the branches that it writes.
    `pile_up` is the mean number of minimum-bias collisions to add to each event, whose hard process
    stays the same. Without it, a card keeps its own pile-up, and the default detector has none.
    The same arguments give the same events on any number of cores. Without `seed`, one is drawn
    and recorded in the file.
    """
    if not (process or lhe or pythia):
        raise Error("Name a process, or give an LHE file or a file of Pythia commands.")
    if not enrich and (radius, prongs) != (None, None):
        raise Error("--radius and --prongs say what --enrich favours. Add it, or leave them out.")
    if flat and hard_range in UNWEIGHTED_RANGES:
        raise Error("--flat needs the wide hard range, whose events are weighted. Leave one out.")
    source = None if lhe is None else LheFile.scan(Path(lhe))
    own = None if pythia is None else PythiaFile.read(Path(pythia))
    if source:
        events = source.events if events is None else events
        if events > source.events:
            raise Error(f"{lhe}: it has only {source.events} events. Ask for no more.")
        energy = file_energy(source.path, source.energy, energy)
    elif own:
        events = int(own.number("Main:numberOfEvents") or 0) or None if events is None else events
        energy, mpi = own.collider(energy, mpi)
    if not (pt or source or own or process == "zprime"):
        raise Error("Give --pt and --events, or an LHE file to shower.")
    if events is None:
        raise Error("Give --events, the number of events to simulate.")
    radii = (DEFAULT_RADIUS if radius is None else radius,)
    sample = Sample(
        process or OWN_PROCESS,
        pt and checked_window(pt),
        None if card is None else Path(card),
        mpi,
        DEFAULT_ENERGY if energy is None else energy,
        shower,
        source,
        flat=flat,
        pile_up=pile_up,
        hard_range=hard_range,
        aim=Aim(radii, prongs=prongs or TOP_PRONGS) if enrich else None,
        b_quarks=b_quarks,
        mass=mass,
        pythia=own,
    )
    seed = secrets.randbelow(SEED_COUNT) if seed is None else seed
    require_file_name(output)
    with PendingOutput(output) as merged:
        made = _simulate_and_merge(sample, events, seed, merged, thread_count(threads))
        record_generation(merged, sample, seed, made)
    return Events(Path(output), made.events, seed, made.xsec)


def simulate(job: ShardJob) -> Made:
    return herwig.simulate(job) if job.sample.shower == "herwig" else pythia_shower.simulate(job)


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
    if sample.lhe:  # Its weights can cancel, and its cross section is known.
        weights = sum(part.sum_of_weights for part in parts)
        return Made(sum(part.events for part in parts), sample.lhe.xsec, weights)
    return Made.merged(parts)


def _process_record(sample: Sample) -> dict[str, object]:
    if lhe := sample.lhe:
        return {"lhe": lhe.path.name, "lhe_digest": lhe.digest, "matching": lhe.matching.scheme}
    own = sample.pythia
    entries = {
        "pythia": own and own.path.name,
        "pythia_digest": own and own.digest,
        "mass": sample.process == "zprime" and not own and (sample.mass or DEFAULT_ZPRIME_MASS),
        "b_quarks": sample.b_quarks,
        "hard_pt": sample.hard_pt,
        "flat": sample.flat,
        "prescale": sample.is_weighted
        and {"pt": sample.pt, **(asdict(sample.aim) if sample.aim else {})},
    }
    return {key: value for key, value in entries.items() if value}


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
        **_process_record(sample),
        "energy_tev": sample.energy,
        "mpi": sample.mpi,
        "card": card_name(sample),
        **_pile_up_record(sample),
        "events": made.events,
        "seed": seed,
        "xsec_pb": made.xsec,
    }
    with path.open("r+b") as stream, uproot.update(stream) as file:
        file[GENERATION_RECORD] = json.dumps(record)

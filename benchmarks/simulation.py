"""Simulation: beside stock DelphesPythia8, and with prescales beside the paper's hard range."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import uproot

import toptag
from benchmarks import samples
from benchmarks.baselines import programs
from benchmarks.measuring import cpu_seconds, in_turns, show_rates
from benchmarks.prescales import measurement, training
from toptag.simulation import pythia
from toptag.simulation.detector import stock_card, write_card
from toptag.simulation.sample import Sample, Shard
from toptag.studies.datasets import run_shard
from toptag.studies.extractions import JETS_FILE, Selection

SHARD = Shard(seed=901, events=3000)


def stock(label: str, folder: Path) -> int:
    sample = Sample(label, samples.WINDOW, stock_card("ATLAS"), hard_range="paper")
    (folder / "commands").write_text(pythia.commands(sample, SHARD))
    for command in (
        ["DelphesPythia8", write_card(sample, SHARD.seed, folder), "commands", "events.root"],
        [
            *programs.plain_loop(),
            "events.root",
            JETS_FILE,
            "eflow",
            "0.8",
            *map(str, samples.WINDOW),
        ],
    ):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with uproot.open(folder / JETS_FILE) as file:
        return int(file["jets"].num_entries)


def study_shard(label: str, folder: Path) -> int:
    selection = Selection(label, samples.WINDOW, 0.8, leading=False)
    run_shard(
        Sample(label, samples.WINDOW, hard_range="paper"), SHARD, 0, selection, folder / "shard"
    )
    return len(toptag.Jets(folder / "shard" / JETS_FILE))


def rate(work: Callable[[str, Path], int], label: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        start = cpu_seconds()
        return work(label, Path(scratch)) / (cpu_seconds() - start)


def main() -> None:
    programs.plain_loop()  # Builds it.
    for label in ("top", "qcd"):
        contenders = {"DelphesPythia8 + plain loop": stock, "toptag study, both views": study_shard}
        rates = in_turns({name: partial(rate, work, label) for name, work in contenders.items()})
        show_rates(
            f"Simulation and extraction of {SHARD.events:,} {label} events",
            "jets per CPU-second",
            rates,
        )
    measurement.main()
    training.main()

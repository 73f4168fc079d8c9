"""`toptag extract` beside a TTreeReader loop and a columnar analysis."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import samples
from benchmarks.baselines import programs
from benchmarks.measuring import Run, in_turns, run_command, show_rates, summarise
from toptag.cli.terminal import show
from toptag.report.table import Table

LOW, HIGH = map(str, samples.WINDOW)
Contender = Callable[[str, Path], Run]


def run_toptag(threads: int, label: str, events: Path) -> Run:
    options = [
        "--label",
        label,
        "--pt",
        LOW,
        HIGH,
        "--constituents",
        "eflow",
        f"--threads={threads}",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        return run_command(
            ["toptag", "extract", events, *options, "-o", f"{scratch}/j.root"], threads
        )


def run_baseline(command: list[str], _label: str, events: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        return run_command([*command, events, f"{scratch}/j.root", "eflow", "0.8", LOW, HIGH])


def compare(label: str, contenders: dict[str, Contender]) -> None:
    tiny, full = samples.events(label, samples.TINY), samples.events(label)
    count = samples.EVENTS[label]
    runs: dict[tuple[str, Path], list[Run]] = {(n, f): [] for n in contenders for f in (tiny, full)}

    def rate(name: str) -> float:
        for file in (tiny, full):
            runs[name, file].append(contenders[name](label, file))
        return (count - samples.TINY) / (
            runs[name, full][-1].seconds - runs[name, tiny][-1].seconds
        )

    rates = in_turns({name: partial(rate, name) for name in contenders})
    show_rates(f"Extraction of {count:,} {label} events, start-up subtracted", "events/s", rates)
    rows = [
        [
            name,
            *(summarise([run.seconds for run in runs[name, file]], 2) for file in (tiny, full)),
            *(f"{max(run.megabytes for run in runs[name, file]):.0f}" for file in (tiny, full)),
        ]
        for name in contenders
    ]
    sizes = [f"{n:,} events" for n in (samples.TINY, count)]
    scaling = statistics.median(rates["toptag, 2 threads"]) / statistics.median(rates["toptag"])
    header = ["", *(f"s, {size}" for size in sizes), *(f"MB, {size}" for size in sizes)]
    show(Table("Whole commands", header, rows, f"Two threads give {scaling:.2f} times one."))


def main() -> None:
    contenders: dict[str, Contender] = {
        "TTreeReader + FastJet + fjcontrib": partial(run_baseline, programs.plain_loop()),
        "uproot + awkward + fastjet": partial(run_baseline, programs.columnar()),
        "toptag": partial(run_toptag, 1),
        "toptag, 2 threads": partial(run_toptag, 2),
    }
    for label in samples.EVENTS:
        compare(label, contenders)

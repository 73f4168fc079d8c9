"""`toptag extract` with pile-up, beside a FastJet loop that removes it in the same way."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import pile_up_samples as samples
from benchmarks.baselines import programs
from benchmarks.measuring import Run, in_turns, run_command, show_rates
from toptag.cli.terminal import show
from toptag.report.table import Table

LOW, HIGH = map(str, samples.WINDOW)
COPIES = {50: 12, 200: 4}


def run_toptag(events: Path, output: str) -> Run:
    options = ["--label", "top", "--pt", LOW, HIGH, "--threads=1"]
    return run_command(["toptag", "extract", events, *options, "-o", output])


def run_plain_loop(events: Path, output: str) -> Run:
    return run_command(
        [*programs.plain_loop(), events, output, "eflow", "0.8", LOW, HIGH, "subtract"]
    )


def compare(collisions: int, scratch: Path) -> None:
    [small] = samples.events("CMS_PileUp", "top", collisions, samples.EVENTS_PER_FILE)
    large, copies = scratch / f"{collisions}.root", COPIES[collisions]
    subprocess.run(["hadd", "-ff", large, *[small] * copies], check=True, capture_output=True)
    contenders = {"TTreeReader + FastJet + fjcontrib": run_plain_loop, "toptag": run_toptag}
    runs: dict[str, list[Run]] = {}

    def rate(name: str, run: Callable[[Path, str], Run]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            runs[name] = [run(events, f"{folder}/{events.name}") for events in (small, large)]
        seconds = runs[name][1].seconds - runs[name][0].seconds
        return (copies - 1) * samples.EVENTS_PER_FILE / seconds

    rates = in_turns({name: partial(rate, name, run) for name, run in contenders.items()})
    show_rates(f"Top events with {collisions} collisions, start-up subtracted", "events/s", rates)
    header = ["", *(f"{n * samples.EVENTS_PER_FILE:,} events" for n in (1, copies))]
    rows = [[name, *(f"{run.megabytes:.0f}" for run in own)] for name, own in runs.items()]
    show(Table("Peak memory in MB", header, rows))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for collisions in COPIES:
            compare(collisions, Path(scratch))

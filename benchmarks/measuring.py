"""Timing, and the tables that show it."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toptag.cli.terminal import show
from toptag.report.table import Table

REPEATS = 3


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run_command(command: Sequence[str | Path], cores: int = 1) -> Run:
    """The wall time and peak memory of a command that is held to `cores` cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    # A child starts with its parent's peak memory, so a small process must come between.
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "--format=%M", "taskset", "--cpu-list", allowed, *command],
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Run(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(contenders: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Measure each contender several times, taking turns so that drift hits all alike."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(REPEATS)]
    return {name: [each[name] for each in rounds] for name in contenders}


def summarise(values: Sequence[float], decimals: int = 0) -> str:
    """The median, and half the range."""
    spread = (max(values) - min(values)) / 2
    return f"{statistics.median(values):,.{decimals}f} ± {spread:,.{decimals}f}"


def show_rates(title: str, unit: str, rates: Mapping[str, Sequence[float]]) -> None:
    """Rates, each also as a ratio to the best of those whose name does not start with toptag."""
    baselines = [values for name, values in rates.items() if not name.startswith("toptag")]
    best = max(baselines, key=statistics.median)
    rows = [
        [name, summarise(values), summarise([v / b for v, b in zip(values, best, strict=True)], 2)]
        for name, values in rates.items()
    ]
    show(Table(title, ["", unit, "ratio to the best baseline"], rows))

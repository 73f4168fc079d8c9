"""toptag's anti-kT jets beside FastJet's: whether they are the same, and how fast they are found.

`./run python -m benchmarks.antikt FILE...` does this for other Delphes files.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

from benchmarks import samples
from benchmarks.baselines import programs
from toptag.arrays import Floats
from toptag.cli.terminal import show
from toptag.report.table import Table

BRANCHES = {
    "eflow": {"EFlowTrack": "PT", "EFlowPhoton": "ET", "EFlowNeutralHadron": "ET"},
    "tower": {"Tower": "ET"},
}
CASES = (("eflow", 0.4), ("eflow", 0.8), ("eflow", 1.2), ("tower", 0.8))
EVENTS_PER_STEP = 5000


def read(files: Sequence[Path], view: str) -> Iterator[list[Floats]]:
    """Some thousand events at a time, each as rows of pT, eta and phi."""
    leaves = [
        [f"{name}.{leaf}" for leaf in (pt, "Eta", "Phi")] for name, pt in BRANCHES[view].items()
    ]
    for step in uproot.iterate(
        dict.fromkeys(files, "Delphes"),
        filter_name=np.ravel(leaves).tolist(),
        step_size=EVENTS_PER_STEP,
    ):
        columns = [
            ak.concatenate([step[n] for n in names], axis=1) for names in zip(*leaves, strict=True)
        ]
        rows = np.stack([ak.to_numpy(ak.flatten(column)) for column in columns], axis=1)
        ends = np.cumsum(ak.to_numpy(ak.num(columns[0])))
        yield [event[event[:, 0] > 0] for event in np.split(rows, ends[:-1])]


def compare(files: Sequence[Path]) -> None:
    rows, failures = [], 0
    for view, radius in CASES:
        count, particles, differing, seconds = 0, 0, 0, np.zeros(2)
        for events in read(files, view):
            found = programs.antikt_jets(events, radius)
            count += len(events)
            particles += sum(map(len, events))
            differing += len(found.differing())
            seconds += found.seconds
        timings = [f"{1e6 * each / count:,.1f}" for each in seconds]
        sizes = [f"{count:,}", f"{particles / count:,.0f}"]
        rows.append([f"{view}, R = {radius}", *sizes, f"{differing:,}", *timings])
        failures += differing
    header = ["", "events", "particles", "events that differ", "µs, toptag", "µs, FastJet"]
    note = "An event differs if any jet, however soft, has another rank, momentum or constituent."
    show(Table("Anti-kT clustering", header, rows, note))
    if failures:
        raise RuntimeError("toptag's jets are not FastJet's.")


def main() -> None:
    more = 100_000 - sum(samples.EVENTS.values())
    compare([*map(samples.events, samples.EVENTS), samples.events("top", more, seed=903)])


if __name__ == "__main__":
    compare(list(map(Path, sys.argv[1:])))

"""Whether prescaled samples have the true yields: beside wide runs that toptag does not weight.

./run python -m benchmarks.prescales.closure [pythia] [herwig]
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import toptag
from benchmarks import samples
from toptag.arrays import Mask
from toptag.cli.terminal import show
from toptag.report.table import Table
from toptag.simulation.processes import PROCESSES

REFERENCE = """
PhaseSpace:pTHatMin = 200
PhaseSpace:pTHatMax = 1500
PhaseSpace:bias2Selection = on
PhaseSpace:bias2SelectionPow = 4
"""
# Herwig's wide run is unweighted, in these slices of the hard pT, each with so many events.
SLICES = {
    (265, 350): 40_000,
    (350, 450): 20_000,
    (450, 550): 10_000,
    (550, 1500): 10_000,
}
Run = dict[str, Any]


def passing(point: str) -> Callable[[toptag.Jets], Mask]:
    tagger = toptag.load("default")
    return lambda jets: tagger.score(jets) >= tagger.working_points[point]


SELECTIONS: dict[str, Callable[[toptag.Jets], Mask]] = {
    "all": lambda jets: jets["pt"] > 0,
    "pT over 600 GeV": lambda jets: jets["pt"] > 600,
    "mass under 60 GeV": lambda jets: jets["mass"] < 60,
    "mass 60 to 140 GeV": lambda jets: abs(jets["mass"] - 100) <= 40,
    "mass over 140 GeV": lambda jets: jets["mass"] > 140,
    "b-tagged": lambda jets: jets["btag"] > 0,
    "loose": passing("loose"),
    "tight": passing("tight"),
}


def picobarns(parts: Sequence[toptag.Jets], select: Callable[[toptag.Jets], Mask]) -> str:
    """The events that share a shower count as one."""
    by_event = np.concatenate(
        [
            np.bincount(
                np.unique(jets["key"], return_inverse=True)[1], jets["weight"] * select(jets)
            )
            for jets in parts
        ]
    )
    return f"{by_event.sum():.4g} ± {np.linalg.norm(by_event):.2g}"


def runs_of(shower: str, scratch: Path) -> dict[str, list[Run]]:
    ours: Run = {"process": "qcd", "pt": samples.WINDOW, "shower": shower}
    if shower == "herwig":
        plain = ours | {"hard_range": "window"}
        return {
            "wide run": [plain | {"pt": pt, "events": events} for pt, events in SLICES.items()],
            "default": [ours | {"events": 50_000}],
        }
    commands = scratch / "wide.cmnd"
    commands.write_text("\n".join(PROCESSES["qcd"].settings) + REFERENCE)
    return {
        "wide run": [{"pythia": commands, "events": 120_000}],
        "default": [ours | {"events": 40_000}],
        "enriched": [ours | {"enrich": True, "events": 60_000}],
        "paper": [ours | {"hard_range": "paper", "events": 20_000}],
    }


def leading_jets(run: Run, seed: int, scratch: Path) -> toptag.Jets:
    events = toptag.generate(seed=seed, output=scratch / "events.root", **run)
    jets = toptag.extract(
        events,
        label="qcd",
        pt=samples.WINDOW,
        leading=True,
        xsec=events.xsec,
        output=scratch / f"{seed}.root",
    )
    events.path.unlink()
    return jets


def compare(shower: str) -> None:
    columns, seeds = {}, count()
    with tempfile.TemporaryDirectory() as scratch:
        for name, runs in runs_of(shower, Path(scratch)).items():
            parts = [leading_jets(run, next(seeds), Path(scratch)) for run in runs]
            columns[name] = [picobarns(parts, select) for select in SELECTIONS.values()]
    rows = [list(row) for row in zip(SELECTIONS, *columns.values(), strict=True)]
    show(Table(f"Leading QCD jets of 550-650 GeV from {shower}, in pb", ["", *columns], rows))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("pythia", "herwig"):
        compare(name)

"""Whether prescaled samples have the true yields: beside a wide run that Pythia alone weights.

./run python -m benchmarks.prescales.closure
"""

import tempfile
from collections.abc import Callable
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
EVENTS = {"wide run": 120_000, "default": 40_000, "enriched": 60_000, "paper": 20_000}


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


def picobarns(jets: toptag.Jets, mask: Mask) -> str:
    """The events that share a shower count as one."""
    by_event = np.bincount(np.unique(jets["key"], return_inverse=True)[1], jets["weight"] * mask)
    return f"{by_event.sum():.4g} ± {np.linalg.norm(by_event):.2g}"


def main() -> None:
    columns = {}
    with tempfile.TemporaryDirectory(dir=samples.FOLDER) as scratch:
        commands = Path(scratch, "wide.cmnd")
        commands.write_text("\n".join(PROCESSES["qcd"].settings) + REFERENCE)
        ours: dict[str, Any] = {"process": "qcd", "pt": samples.WINDOW}
        options = {
            "wide run": {"pythia": commands},
            "default": ours,
            "enriched": ours | {"enrich": True},
            "paper": ours | {"hard_range": "paper"},
        }
        for seed, (name, count) in enumerate(EVENTS.items()):
            path = Path(scratch, "events.root")
            events = toptag.generate(events=count, seed=seed, output=path, **options[name])
            jets = toptag.extract(
                events,
                label="qcd",
                pt=samples.WINDOW,
                leading=True,
                xsec=events.xsec,
                output=Path(scratch, f"{name}.root"),
            )
            path.unlink()
            columns[name] = [picobarns(jets, select(jets)) for select in SELECTIONS.values()]
    rows = [list(row) for row in zip(SELECTIONS, *columns.values(), strict=True)]
    show(Table("Leading QCD jets of 550-650 GeV, in pb", ["", *columns], rows))


if __name__ == "__main__":
    main()

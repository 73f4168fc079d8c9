"""What pile-up does to top jets and to the default tagger, with each way of removing it."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import uproot

import toptag
from benchmarks import pile_up_samples as samples
from benchmarks.baselines import programs
from toptag.cli.terminal import show
from toptag.jets.pool import Pool
from toptag.metrics.estimate import Estimate
from toptag.report.table import Table
from toptag.taggers.scored import score_pool

# By the number of collisions.
TOP_EVENTS = {0: 500, 50: 500, 200: 500}
QCD_EVENTS = {0: 3000, 50: 3000}
WINDOW = (400, 1200)  # It holds most of the samples' jets.
SOFTKILLER_CELLS = ("0.4", "0.5", "0.6", "0.7")


def _jets(name: str, label: str, collisions: int, pile_up: str, scratch: Path) -> toptag.Jets:
    count = (TOP_EVENTS if label == "top" else QCD_EVENTS)[collisions]
    return toptag.extract(
        samples.events(name, label, collisions, count),
        label=label,
        pt=WINDOW,
        pile_up=pile_up,
        output=scratch / f"{name}-{label}-{collisions}-{pile_up}.root",
        **samples.DETECTORS[name].options,
    )


def _median(values: np.ndarray) -> Estimate:
    """The interval is that of the order statistics."""
    reach = 0.5 / np.sqrt(len(values))
    low, value, high = np.quantile(values, [0.5 - reach, 0.5, 0.5 + reach])
    return Estimate(value=value, low=low, high=high)


def tagging_row(name: str, collisions: int, pile_up: str, scratch: Path) -> list[str]:
    labels = ["top", "qcd"] if collisions in QCD_EVENTS and pile_up == "auto" else ["top"]
    pool = Pool.open([_jets(name, label, collisions, pile_up, scratch) for label in labels])
    tagger = toptag.load("default")
    [scored] = score_pool(pool, [tagger], None)
    flows = [part.record.cut_flow for part in pool.parts]
    rates = scored.rates(tagger.working_points["medium"])
    return [
        name,
        str(collisions),
        pile_up,
        f"{sum(f.events_with_pile_up for f in flows):,} of {sum(f.events for f in flows):,}",
        _median(pool["mass"][pool.contained]).text(),
        rates.efficiency.text(100),
        rates.mistag_rate.text(100) if "qcd" in labels else "",
        f"{pool.contained.sum():,} / {pool.background.sum():,}",
    ]


def _plain_jets(collisions: int, method: str, scratch: Path) -> dict[str, np.ndarray]:
    """The contained top jets of the first file."""
    [events] = samples.events("CMS_PileUp", "top", collisions, samples.EVENTS_PER_FILE)
    arguments = [events, scratch / "plain.root", "eflow", 0.8, *WINDOW, method]
    subprocess.run([*programs.plain_loop(), *map(str, arguments)], check=True, capture_output=True)
    with uproot.open(scratch / "plain.root") as file:
        jets = file["jets"].arrays(["entry", "eta", "phi", "pt", "mass", "contained"], library="np")
    return {name: values[jets["contained"] > 0] for name, values in jets.items()}


def method_row(method: str, scratch: Path) -> list[str]:
    clean = _plain_jets(0, "keep", scratch)
    row = ["Constituent subtraction" if method == "subtract" else f"SoftKiller, cells of {method}"]
    for collisions in (50, 200):
        jets = _plain_jets(collisions, method, scratch)
        apart = np.hypot(*(jets[name][:, None] - clean[name] for name in ("eta", "phi")))
        ours, theirs = np.nonzero((apart < 0.2) & (jets["entry"][:, None] == clean["entry"]))
        shifts = jets["mass"][ours] - clean["mass"][theirs]
        low, high = np.quantile(shifts, [0.16, 0.84])
        row += [_median(shifts).text(), f"{(high - low) / 2:.0f}"]
    return [*row, f"{len(ours):,}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = [method_row(method, scratch) for method in ("subtract", *SOFTKILLER_CELLS)]
        header = ["", "shift at 50", "spread at 50", "shift at 200", "spread at 200", "jets"]
        show(Table("Change of a top jet's mass in GeV, on CMS_PileUp", header, rows))
        rows = [
            tagging_row(name, collisions, pile_up, scratch)
            for name in samples.DETECTORS
            for collisions in TOP_EVENTS
            for pile_up in ["auto"] + ["subtract"] * (name == "Phase-II" and collisions > 0)
        ]
        header = [
            "card",
            "collisions",
            "--pile-up",
            "cleaned",
            "median mass",
            "top, %",
            "QCD, %",
            "jets",
        ]
        show(Table("Contained top and QCD jets at medium", header, rows))


if __name__ == "__main__":
    main()

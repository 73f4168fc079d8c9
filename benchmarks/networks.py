"""The networks beside the edge-list LorentzNet and the eager float32 ResNet."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import toptag
from benchmarks import samples
from benchmarks.measuring import Run, in_turns, run_command, seconds_of, show_rates, summarise
from toptag.cli.terminal import show
from toptag.report.table import Table

# Scoring sets its own batch size.
BATCH_SIZES = {
    ("gnn-trck", "inference"): {"plain": (1, 2, 4), "toptag": (1,), "toptag-core": (1,)},
    ("gnn-trck", "training"): {"plain": (1, 2, 4, 16), "toptag": (16, 64), "toptag-fp32": (16,)},
    ("cnn-trck", "inference"): {"plain": (2, 4, 8, 32), "toptag": (1,), "toptag-core": (1,)},
    ("cnn-trck", "training"): {"plain": (4, 8, 32), "toptag": (16, 32), "toptag-fp32": (32,)},
}
RELEASED = Path(__file__).parent / "studies" / "ML-based-toptaggers"
PLAIN = {"gnn-trck": "edge list", "cnn-trck": "eager float32"}


def run(name: str, task: str, form: str, batch_size: int) -> Run:
    return run_command(
        [sys.executable, "-m", "benchmarks.network_run", name, form, task, str(batch_size)]
    )


def released_lorentznet() -> dict[str, Callable[[], float]]:
    """Long training leaves more activations at zero, and toptag skips those."""
    if not RELEASED.exists():
        print(f"Leaving out the released LorentzNet, as {RELEASED} is absent.\n")
        return {}
    folder = samples.FOLDER / "released-gnn"
    if not folder.exists():
        toptag.import_released(RELEASED, name="gnn-trck", pt=(700, 900), output=folder)
    return {
        "toptag-core, released weights": lambda: float(
            run(str(folder), "inference", "toptag-core", 1).output
        )
    }


def compare(name: str, task: str) -> None:
    def rate(form: str, size: int) -> float:
        return float(run(name, task, form, size).output)

    contenders: dict[str, Callable[[], float]] = {}
    trials = []
    for form, sizes in BATCH_SIZES[name, task].items():
        runs = {size: run(name, task, form, size) for size in sizes}
        best = max(runs, key=lambda size: float(runs[size].output))
        label = PLAIN[name] if form == "plain" else form
        chosen = f", batch {best}" * (form == "plain" or task == "training")
        contenders[label + chosen] = partial(rate, form, best)
        if form == "toptag-core" and name == "gnn-trck":
            contenders |= released_lorentznet()
        trials += [
            [label, str(size), f"{float(r.output):.0f}", f"{r.megabytes:.0f}"]
            for size, r in runs.items()
        ]
    show_rates(f"{name} {task}, one core, at the best batch size", "jets/s", in_turns(contenders))
    if task == "training":
        show(Table("Each batch size tried", ["", "batch", "jets/s", "peak MB"], trials))


def swift_inference() -> None:
    """As `Tagger.score` runs it, beside the edge list at its best batch size."""

    def rate(name: str, form: str, size: int) -> float:
        return float(run(name, "inference", form, size).output)

    best = max(
        BATCH_SIZES["gnn-trck", "inference"]["plain"], key=partial(rate, "gnn-trck", "plain")
    )
    contenders = {
        f"edge-list LorentzNet, batch {best}": partial(rate, "gnn-trck", "plain", best),
        "toptag, swift in Torch": partial(rate, "swift", "toptag", 1),
        "toptag, swift": partial(rate, "default", "toptag-core", 1),
    }
    show_rates("swift inference, one core", "jets/s", in_turns(contenders))


def input_building() -> None:
    jets = samples.jets("top")
    batches = [jets[rows] for rows in np.array_split(np.arange(len(jets)), len(jets) // 32)]

    def rate(method: str, view: str) -> float:
        return len(jets) / seconds_of(
            lambda: [len(getattr(batch, method)(view)) for batch in batches]
        )

    cases = [(method, view) for method in ("images", "graphs") for view in ("eflow", "tower")]
    for method, view in cases:  # Read from disk once, as in training.
        getattr(batches[0], method)(view)
    rates = in_turns(
        {f'Jets.{method}("{view}")': partial(rate, method, view) for method, view in cases}
    )
    rows = [[name, summarise(values)] for name, values in rates.items()]
    show(Table("Inputs of top jets in batches of 32, one core", ["", "jets/s"], rows))


def main() -> None:
    input_building()
    swift_inference()
    for name, task in BATCH_SIZES:
        compare(name, task)

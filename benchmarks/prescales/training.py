"""The CPU time to simulate a training set on which swift reaches a given validation loss.

Half of each set's time goes to tops. All networks are judged on the same fresh, weighted jets.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import toptag
from benchmarks import samples
from benchmarks.prescales.shards import Shards, study_sample
from toptag._base import SPLITS
from toptag.arrays import Floats
from toptag.cli.terminal import show
from toptag.jets.pool import Pool
from toptag.report.table import Table
from toptag.training.examples import Examples
from toptag.training.fine_tuning import logits_of, shifted_losses
from toptag.training.task import Task

# CPU seconds of the largest set for each hard range, and the shares of it that are trained on.
LARGEST = {"paper": 800, "wide": 400}
SHARES = (0.25, 0.5, 1)
VALIDATION_SECONDS = 240
SEEDS = range(3)
SHARD_EVENTS = 3000
REDRAWS = 1000


def both_classes(role: str, hard_range: str, seconds: float, folder: Path) -> list[Shards]:
    made = (
        study_sample(each, samples.WINDOW, role, hard_range=hard_range) for each in ("top", "qcd")
    )
    return [Shards.of(sample, seconds / 2, folder, SHARD_EVENTS) for sample in made]


def loss_of(tagger: toptag.Tagger, validation: Examples) -> float:
    losses = shifted_losses(logits_of(tagger, validation, threads=1), validation)
    return float(np.average(losses, weights=validation.weights))


def gain(old: Floats, new: Floats) -> float:
    """From rows of seconds and loss: how far apart two lines of one slope lie, in logarithms."""
    old, new = np.log(old), np.log(new)
    centred = np.concatenate([curve - curve.mean(axis=0) for curve in (old, new)])
    slope = np.polyfit(centred[:, 0], centred[:, 1], 1)[0]
    later, higher = old.mean(axis=0) - new.mean(axis=0)
    return float(np.exp(later - higher / slope))


def gain_note(curves: list[Floats]) -> str:
    """From rows of seconds, loss and its error."""
    random = np.random.default_rng(0)

    def redrawn(curve: Floats) -> Floats:
        return np.column_stack([curve[:, 0], random.normal(curve[:, 1], curve[:, 2])])

    low, high = np.quantile([gain(*map(redrawn, curves)) for _ in range(REDRAWS)], [0.16, 0.84])
    found = gain(*(curve[:, :2] for curve in curves))
    return f"For the same loss, the time falls by a factor of {found:.1f} ({low:.1f}-{high:.1f})."


def main() -> None:
    rows, curves = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        fresh = both_classes("test", "wide", VALIDATION_SECONDS, folder)
        pool = Pool.open([jets for shards in fresh for jets in shards.jets])
        validation = Examples.of(Task(), pool, SPLITS, 1, None)
        for hard_range, seconds in LARGEST.items():
            classes, points = both_classes("train", hard_range, seconds, folder), []
            for share in SHARES:
                parts = [shards.first(share) for shards in classes]
                files, losses = [jets for part in parts for jets in part.jets], []
                for seed in SEEDS:
                    output = folder / f"{hard_range}-{share}-{seed}"
                    tagger = toptag.train(
                        "swift", files, output=output, all_splits=True, seed=seed, threads=1
                    )
                    losses.append(loss_of(tagger, validation))
                spent, mean = sum(part.seconds for part in parts), statistics.mean(losses)
                counts = tagger.manifest.provenance["network"]
                error = statistics.stdev(losses) / len(losses) ** 0.5
                rows.append(
                    [
                        "unweighted" if hard_range == "paper" else "enriched",
                        f"{spent:,.0f}",
                        f"{counts['top']:,} / {counts['qcd']:,}",
                        f"{mean:.4f} ± {error:.4f}",
                    ]
                )
                points.append((spent, mean, error))
            curves.append(np.array(points))
    header = ["", "CPU seconds", "top / QCD jets", "validation loss"]
    show(Table("swift on leading jets of 550-650 GeV", header, rows, gain_note(curves)))


if __name__ == "__main__":
    main()

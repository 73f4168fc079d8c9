"""The CPU time to measure the default tagger's rejection at 50% to 10%.

It is the time that a sample took, times the square of its error over 10%. An unweighted sample
would need hours to show its own mistag rate. So that rate is taken from an enriched sample of the
same hard range, and its error follows from its number of jets.
"""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import toptag
from benchmarks import samples
from benchmarks.prescales.shards import Shards, study_sample
from toptag.arguments import Window
from toptag.cli.terminal import show
from toptag.metrics.rates import WeightedScores
from toptag.report.table import Table
from toptag.taggers.scored import ScoredJets, score_pool

EFFICIENCY, PRECISION = 0.5, 0.1
# The rejection's slope is taken between these efficiencies.
SLOPE_BETWEEN = (0.4, 0.6)


@dataclass(frozen=True)
class Case:
    name: str
    pt: Window
    mpi: bool
    seconds: float
    """Of each enriched sample. The others get a fifth."""


CASES = (
    Case("550-650 GeV", samples.WINDOW, mpi=False, seconds=300),
    Case("550-650 GeV, MPI", samples.WINDOW, mpi=True, seconds=300),
)


def scored(shards: Shards) -> ScoredJets:
    return score_pool(shards.pool, [toptag.load("default")], threads=1)[0]


def relative_variance(jets: WeightedScores, cut: float) -> float:
    """Of the share that passes, as toptag's intervals have it."""
    share = jets.share(cut)
    return (1 - share) / (share * jets.size_at(cut))


def spread(seconds: float, jets: WeightedScores, cut: float, is_plain: bool) -> float:
    """The statistical error of a time that is proportional to `relative_variance`."""
    if is_plain:
        return seconds * math.sqrt(relative_variance(jets, cut))
    squares = jets.event_variances(jets.scores >= np.float32(cut))
    return seconds * math.sqrt(np.square(squares).sum()) / float(squares.sum())


def covering(jets: ScoredJets, cut: float) -> str:
    """How many of the shards' 68% intervals hold the rate of all shards together."""
    rate, count = jets.background.share(cut), len(jets.pool.parts)
    own = (jets.sample(jets.pool.of_part(index)).rate(cut) for index in range(count))
    held = sum((each.low or 0) <= rate <= (each.high or 1) for each in own)
    return f"{held} of {count}"


def row(case: Case, is_old: bool, folder: Path) -> tuple[list[str], float, float]:
    """With the seconds for QCD alone, and for both classes in the best shares."""

    def shards(process: str, seconds: float, enrich: bool) -> Shards:
        hard_range = "paper" if is_old else "wide"
        sample = study_sample(
            process, case.pt, "test", mpi=case.mpi, hard_range=hard_range, enrich=enrich
        )
        return Shards.of(sample, seconds, folder)

    tops, enriched = shards("top", case.seconds / 5, not is_old), shards("qcd", case.seconds, True)
    judged = scored(enriched)
    signal, background = scored(tops).contained, judged.background
    cut = signal.cut_for(EFFICIENCY)
    # The shipped cut stands for 50%, since that of so few tops would vary the rate by much.
    tight = toptag.load("default").working_points["tight"]
    rate = background.share(tight)
    if is_old:
        plain = shards("qcd", case.seconds / 5, False)
        for_qcd = plain.seconds * (1 - rate) / (rate * len(plain.pool))
    else:
        for_qcd = enriched.seconds * relative_variance(background, tight)
    low, high = (background.share(signal.cut_for(each)) for each in SLOPE_BETWEEN)
    slope = math.log(high / low) / (SLOPE_BETWEEN[1] - SLOPE_BETWEEN[0])
    for_tops = tops.seconds * (slope * EFFICIENCY) ** 2 * relative_variance(signal, cut)
    alone = for_qcd / PRECISION**2
    both = (math.sqrt(for_qcd) + math.sqrt(for_tops)) ** 2 / PRECISION**2
    cells = [
        f"{case.name}, {'unweighted' if is_old else 'enriched'}",
        f"{1 / rate:,.0f} ± {math.sqrt(relative_variance(background, tight)) / rate:,.0f}",
        f"{alone:,.0f} ± {spread(alone, background, tight, is_old):,.0f}",
        f"{both:,.0f}",
        covering(judged, tight),
    ]
    return cells, alone, both


def main() -> None:
    rows = []
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            old, new = (row(case, is_old, Path(scratch)) for is_old in (True, False))
        rows += [
            old[0],
            new[0],
            ["ratio", "", f"{old[1] / new[1]:.1f}", f"{old[2] / new[2]:.1f}", ""],
        ]
    header = ["leading jets", "rejection at tight", "QCD alone", "with tops", "covering"]
    show(Table("CPU seconds to measure the rejection at 50% to 10%", header, rows))


if __name__ == "__main__":
    main()

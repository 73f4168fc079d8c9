"""Tests the default tagger's p-values and mistag chances, for docs/backgrounds.md.

Usage: ./run python -m benchmarks.default_tagger.backgrounds
"""

from collections.abc import Iterator
from itertools import product

import awkward as ak
import numpy as np
from matplotlib.figure import Figure

import toptag
from benchmarks.default_tagger import ROOT, WINDOW, samples
from benchmarks.default_tagger.contenders import CASE_NAMES, against_qcd, default, score_table
from benchmarks.default_tagger.markdown import print_table
from benchmarks.default_tagger.samples import NARROW, PEER, WIDE, WIDE_PLAIN
from toptag.arrays import Column, Floats, Mask, Scores
from toptag.calibration.equalising import CUTS, NODE_RATIO
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.evaluation.sculpting import PVALUE_CUTS, MassSpectrum
from toptag.formats.classes import BACKGROUND, SIGNAL
from toptag.formats.offers import CASES
from toptag.jets.pool import Pool
from toptag.metrics import roc
from toptag.metrics.rates import WeightedScores
from toptag.report.style import COLOURS, bands, panels, plot_style
from toptag.taggers.scored import ScoredJets

EDGES = {
    "softdrop_mass": (0, 20, 60, 110, 150, 200, 300, 700),
    "pt": (200, 350, 600, 1000, 1600, 2500, 4000),
}
AXIS_LABELS = {"softdrop_mass": "Soft-drop mass [GeV]", "pt": r"Jet $p_T$ [GeV]"}
DIJET_EDGES = (0, 1500, 3500, 14_000)
TAU_MASS_EDGES = (*range(10, 260, 10), 300, 400)


def applied(pool: Pool, case: str) -> dict[str, Scores]:
    table = score_table(default(), case, pool)
    return {"score": table[:, 0]} | default().qcd_shares(pool, table, CASES[case])


def spread_in_pt(pool: Pool) -> Floats:
    return local_weights(pool, pt_nodes(WINDOW, NODE_RATIO))


def by_pvalue(pool: Pool, case: str) -> ScoredJets:
    """A jet passes a p-value at the cut of minus that."""
    return ScoredJets(pool, -applied(pool, case)["pvalue"], weights=spread_in_pt(pool))


def flatness() -> Figure:
    figure, grid = panels(len(PVALUE_CUTS), len(EDGES), (4.6, 2.7), sharex="col", sharey=True)
    pool, rows = samples.pool(WIDE_PLAIN), []
    for (index, case), (row, cut) in product(enumerate(CASE_NAMES), enumerate(PVALUE_CUTS)):
        jets, extremes = by_pvalue(pool, case), []
        for axes, (name, edges) in zip(grid[row], EDGES.items(), strict=True):
            bins, ends = np.digitize(pool[name], edges[1:-1]), np.array(edges)
            rates = [jets.sample(bins == n).rate(-cut) for n in range(len(edges) - 1)]
            value, low, high = bands(rates) / cut
            places = ends[:-1] + np.diff(ends) * (0.35 + 0.1 * index)
            style = {"color": COLOURS[index], "ms": 3, "label": CASE_NAMES[case]}
            axes.errorbar(places, value, [value - low, high - value], fmt="o", **style)
            extremes += [rates[n].text(1 / cut) for n in (value.argmin(), value.argmax())]
        mass, weights, passed = pool["softdrop_mass"], spread_in_pt(pool), jets.scores >= -cut
        after = MassSpectrum.of(mass[passed], weights[passed])
        divergence = f"{after.divergence(MassSpectrum.of(mass, weights)):.4f}"
        overall = jets.background.rate(-cut).text(1 / cut)
        rows.append([CASE_NAMES[case], f"{cut:.0%}", overall, *extremes, divergence])
    ends_of = [f"{name}, {end}" for name in EDGES for end in ("lowest", "highest")]
    header = ["reads", "cut", "all", *ends_of, "divergence"]
    print_table(f"The share that passes, over the cut; {len(pool):,} jets", header, rows)
    for row, cut in zip(grid, PVALUE_CUTS, strict=True):
        row[0].set(ylabel=f"Passing share / {cut:.0%}", ylim=(0.4, 1.6))
        for axes in row:
            axes.axhspan(0.8, 1.2, color="0.92", zorder=0)
    for axes, label in zip(grid[-1], AXIS_LABELS.values(), strict=True):
        axes.set(xlabel=label)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def print_other_detectors() -> None:
    def row(group: str) -> list[str]:
        cases = (by_pvalue(samples.pool(group, BACKGROUND), case) for case in CASE_NAMES)
        return [group, *(jets.background.rate(-0.01).text(100) for jets in cases)]

    groups = (*samples.DETECTORS, samples.B_QUARKS)
    print_table("% with pvalue < 0.01", ["", *CASE_NAMES.values()], map(row, groups))


def decorrelated_tau32(pool: Pool) -> ScoredJets:
    """By the share of these very QCD jets, of like mass and pT, that have a higher tau32."""
    cells = 2 * np.digitize(pool["softdrop_mass"], TAU_MASS_EDGES) + (pool["pt"] > np.mean(NARROW))
    plain, scores = ScoredJets(pool, -pool["tau32"]), np.zeros(len(pool), np.float32)
    for cell in np.unique(cells):
        own = cells == cell
        scores[own] = -plain.sample(own & pool.background).share_above(plain.scores[own])
    return ScoredJets(pool, scores)


def print_strength() -> None:
    pool = against_qcd(samples.pool(PEER, SIGNAL, BACKGROUND), SIGNAL, NARROW)
    tau32, rows = decorrelated_tau32(pool), []
    for case, cut in product(CASE_NAMES, PVALUE_CUTS):
        jets = ScoredJets(pool, -applied(pool, case)["pvalue"])
        efficiency = jets.contained.rate(-cut)
        rejections = (
            str(roc.rejection(each.contained, each.background, efficiency.value or 0))
            for each in (jets, tau32)
        )
        rows.append([CASE_NAMES[case], f"{cut:.0%}", efficiency.text(100), *rejections])
    header = ["reads", "cut", "efficiency, %", "rejection", "that of decorrelated tau32"]
    print_table("At equal efficiency", header, rows)


class Dijets:
    """The events whose two hardest jets are both in the pool."""

    def __init__(self, pool: Pool) -> None:
        is_next = (np.diff(pool["entry"]) == 0) & (np.diff(pool["key"]) == 0)
        first = np.flatnonzero(is_next & (pool["rank"][:-1] == 0) & (pool["rank"][1:] == 1))
        self.jets = np.stack([first, first + 1], axis=1)
        self.weights, self.keys = spread_in_pt(pool)[first], pool["key"][first]
        pt, eta, phi = (pool[name][self.jets].T for name in ("pt", "eta", "phi"))
        self.mass = np.sqrt(
            2 * pt[0] * pt[1] * (np.cosh(eta[0] - eta[1]) - np.cos(phi[0] - phi[1]))
        )

    def counted_over_predicted(self, counted: Mask, chances: Column, chosen: Mask) -> str:
        weights = self.weights[chosen]
        events = WeightedScores(counted[chosen].astype(np.float32), weights, self.keys[chosen])
        ratio = events.rate(0.5).text(1 / np.average(chances[chosen], weights=weights))
        return f"{ratio} ({counted[chosen].sum():,})"


def closure_rows() -> Iterator[list[str]]:
    pool = samples.pool(WIDE, BACKGROUND)
    events = Dijets(pool)
    print(f"{len(events.mass):,} events with two jets\n")
    bins = np.digitize(events.mass, DIJET_EDGES[1:-1])
    selections = [bins >= 0, *(bins == n for n in range(len(DIJET_EDGES) - 1))]
    for case, point in product(CASE_NAMES, ("medium", "loose")):
        columns = applied(pool, case)
        tags = (columns["score"][events.jets] >= np.float32(CUTS[point])).sum(axis=1)
        chances = ak.from_regular(columns[f"mistag_{point}"][events.jets])
        for count in (1, 2):
            predicted = toptag.weight_for_exactly(chances, count)
            cells = (events.counted_over_predicted(tags == count, predicted, s) for s in selections)
            yield [CASE_NAMES[case], point, str(count), *cells]


def main() -> None:
    with plot_style():
        flatness().savefig(ROOT / "docs" / "plots" / "pvalues.png", dpi=90)
    print_other_detectors()
    print_strength()
    header = ["reads", "point", "tags", "all", "under 1.5 TeV", "1.5 to 3.5 TeV", "over 3.5 TeV"]
    print_table("Counted over predicted events, by dijet mass", header, closure_rows())


if __name__ == "__main__":
    main()

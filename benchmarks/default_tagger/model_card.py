"""Measures the default taggers. It makes the tables and plots of docs/default-tagger.md.

Usage: ./run python -m benchmarks.default_tagger.model_card
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from scipy.spatial.distance import jensenshannon

import toptag
from benchmarks.default_tagger import ROOT, samples
from toptag._base import SHIPPED_TAGGERS
from toptag.arrays import Mask
from toptag.metrics.estimate import Estimate
from toptag.report.style import COLOURS, bands, panels, plot_style
from toptag.taggers.scored import TARGET_EFFICIENCIES, ScoredJets, score_pool

CARDS = ("toptag's card", "stock ATLAS", "stock CMS")
EDGES = (300, 500, 700, 1000, 1500, 3000)
RANKS = {"leading": 0, "second": 1}
MIDDLE = (500, 1500)
MASS_EDGES = np.arange(0, 401, 10)
PERCENT = 100


@cache
def scored(tagger: str, setting: str, processes: tuple[str, ...] = ("top", "qcd")) -> ScoredJets:
    pool = samples.pool(setting, processes, SHIPPED_TAGGERS[tagger])
    return score_pool(pool, [toptag.load(tagger)], None)[0]


def between(jets: ScoredJets, low: float, high: float) -> Mask:
    inside: Mask = (jets.pool["pt"] >= low) & (jets.pool["pt"] < high)
    return inside


def rates(tagger: str, jets: ScoredJets, mask: Mask) -> list[Estimate]:
    """At each working point."""
    sample = jets.sample(mask)
    return [sample.rate(cut) for cut in toptag.load(tagger).working_points.values()]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def against_pt(tagger: str) -> Figure:
    figure, grid = panels(2, len(CARDS), (3.9, 3.2), sharex=True, sharey="row")
    centres = np.sqrt(np.multiply(EDGES[1:], EDGES[:-1]))
    for card, column in zip(CARDS, grid.T, strict=True):
        jets = scored(tagger, card)
        for axes, kind in zip(column, (jets.pool.contained, jets.pool.background), strict=True):
            for name, rank in RANKS.items():
                chosen = kind & (jets.pool["rank"] == rank)
                by_bin = [rates(tagger, jets, chosen & between(jets, *e)) for e in pairwise(EDGES)]
                for index, point in enumerate(TARGET_EFFICIENCIES):
                    value, low, high = PERCENT * bands([each[index] for each in by_bin])
                    axes.errorbar(
                        centres * (1 + 0.04 * rank), value, [value - low, high - value],
                        color=COLOURS[index], marker="o", markersize=4, label=f"{point}, {name}",
                        linestyle="--" if rank else "-", markerfacecolor="white" if rank else None,
                    )  # fmt: skip
        column[0].set(title=card, ylim=(0, 100))
        column[1].set(xscale="log", yscale="log", xlabel=r"Jet $p_T$ [GeV]", xlim=(300, 3000))
        column[1].set_xticks([400, 700, 1200, 2000], ["400", "700", "1200", "2000"])
        column[1].xaxis.set_minor_formatter(NullFormatter())
    grid[0, 0].set_ylabel("Efficiency on contained tops [%]")
    grid[1, 0].set_ylabel("Mistag rate [%]")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def print_settings(tagger: str) -> None:
    rows = []
    for setting in samples.SETTINGS:
        jets = scored(tagger, setting)
        masks = [m & between(jets, *MIDDLE) for m in (jets.pool.contained, jets.pool.background)]
        cells = [rate.text(PERCENT) for mask in masks for rate in rates(tagger, jets, mask)]
        rows.append([setting, *cells, " / ".join(f"{mask.sum():,}" for mask in masks)])
    kinds = [f"{kind}, {point}" for kind in ("top", "QCD") for point in TARGET_EFFICIENCIES]
    print_table([f"`{tagger}`", *kinds, "jets"], rows)


def print_other_jets() -> None:
    rows = []
    for tagger in SHIPPED_TAGGERS:
        for process, origin in {"w": "W", "z": "Z", "higgs": "H", "bottom": None}.items():
            jets = scored(tagger, CARDS[0], (process,))
            mask = between(jets, *MIDDLE)
            if origin:
                mask &= jets.pool["origin"] == jets.pool.parts[0].record.origins.index(origin)
            cells = [rate.text(PERCENT) for rate in rates(tagger, jets, mask)]
            rows.append([f"`{tagger}`", origin or "b", *cells, f"{mask.sum():,}"])
    print_table(["tagger", "jet", *TARGET_EFFICIENCIES, "jets"], rows)


def sculpting(tagger: str) -> Figure:
    """Of the three cards together."""
    mass, scores, is_top = np.concatenate(
        [
            np.array([jets.pool["mass"], jets.scores, jets.pool.contained])[
                :, (jets.pool.contained | jets.pool.background) & between(jets, *MIDDLE)
            ]
            for jets in (scored(tagger, card) for card in CARDS)
        ],
        axis=1,
    )
    figure, [[axes]] = panels(1, 1, (6, 3.8))

    def draw(mask: Mask, label: str, **style: object) -> object:
        shape = np.histogram(mass[mask], MASS_EDGES)[0] / mask.sum()
        axes.stairs(shape, MASS_EDGES, label=f"{label} ({mask.sum():,} jets)", **style)
        return shape

    draw(is_top == 1, "Contained tops", color="0.88", fill=True)
    before = draw(is_top == 0, "All QCD", color="black")
    rows = []
    for colour, (point, cut) in zip(
        COLOURS, toptag.load(tagger).working_points.items(), strict=False
    ):
        passing = (is_top == 0) & (scores >= cut)
        after = draw(passing, f"QCD, {point}", color=colour)
        quartiles = " / ".join(f"{q:.0f}" for q in np.percentile(mass[passing], [25, 50, 75]))
        rows.append([point, quartiles, f"{jensenshannon(before, after, base=2) ** 2:.2f}"])
    print("QCD mass quartiles:", np.percentile(mass[is_top == 0], [25, 50, 75]).round(), "\n")
    print_table(["point", "mass quartiles, GeV", "Jensen-Shannon divergence, bits"], rows)
    axes.set(xlabel="Jet mass [GeV]", ylabel="Share of jets in 10 GeV", xlim=MASS_EDGES[[0, -1]])
    axes.legend(fontsize=8, loc="upper right")
    return figure


def main() -> None:
    plots = ROOT / "docs" / "plots"
    plots.mkdir(exist_ok=True)
    with plot_style():
        for tagger in SHIPPED_TAGGERS:
            print_settings(tagger)
            against_pt(tagger).savefig(plots / f"{tagger}_pt.png", dpi=90)
        print_other_jets()
        sculpting("default").savefig(plots / "default_mass.png", dpi=100)


if __name__ == "__main__":
    main()

"""The paper's Figures 1 and 3 to 6."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from toptag import paper
from toptag.evaluation.plots.performance import draw_roc
from toptag.report.style import bands, line, literal, panels
from toptag.studies.measuring import MeasuredBin
from toptag.studies.results import BinResult, TruthResult
from toptag.studies.tables import bin_title

CURVES_PER_PANEL = 5


def truth_efficiency(scans: Sequence[TruthResult]) -> Figure:
    figure, [[axes]] = panels(1, 1, (6.4, 4.4))
    for index, scan in enumerate(scans):
        radii = list(map(float, scan.efficiency))
        value, low, high = 100 * bands(list(scan.efficiency.values()))
        label = f"{scan.pt[0]:g}-{scan.pt[1]:g} GeV"
        axes.errorbar(
            radii, value, [value - low, high - value], marker=".", label=label, **line(index)
        )
        if scan.like_paper:
            theirs = np.array(
                [paper.truth_efficiency(scan.pt, radius) for radius in radii], dtype=float
            )
            axes.plot(radii, theirs, "o", fillstyle="none", color=line(index)["color"])
    axes.set(xlabel="Jet radius", ylabel="Truth efficiency [%]", ylim=(0, 100))
    axes.legend(loc="lower right")
    return figure


def _grid(count: int) -> tuple[Figure, list]:  # type: ignore[type-arg]
    columns = 2 if count == 4 else min(count, 3)
    figure, grid = panels(-(-count // columns), columns, (4.1, 3.7), sharey=True)
    for axes in grid.flat[count:]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel("Background rejection")
    for axes in grid.flat[:count]:
        axes.set_xlabel("Classifier efficiency")
    return figure, list(grid.flat[:count])


def showers(part: MeasuredBin) -> Figure:
    """Plain taggers by what they read, and stacks by their network."""
    groups: dict[str, list[str]] = {}
    for name, tagger in part.taggers.items():
        network, bdt = tagger.variant.network, tagger.variant.bdt
        group = network.name if network and bdt else tagger.name[-4:]
        groups.setdefault(group if len(part.taggers) > CURVES_PER_PANEL else "", []).append(name)
    figure, grid = _grid(len(groups))
    for axes, names in zip(grid, groups.values(), strict=True):
        for index, name in enumerate(names):
            jets = part.nominal[name]
            draw_roc(axes, jets.contained, jets.background, name, index)
            if part.herwig:
                draw_roc(axes, jets.contained, part.herwig[name].background, None, index)
        axes.legend(loc="lower left", fontsize=9)
    return figure


def radii(parts: Sequence[MeasuredBin], name: str) -> Figure:
    figure, grid = _grid(2)
    for index, part in enumerate(parts):
        jets, label = part.nominal[name], f"R = {part.result.radius:g}"
        draw_roc(grid[0], jets.contained, jets.background, label, index)
        draw_roc(grid[1], jets.matched, jets.background, label, index)
    grid[1].set_xlabel("Top-tagging efficiency")
    grid[0].legend(title=literal(name), loc="lower left")
    return figure


def _tagger_names(parts: Sequence[BinResult]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in part.taggers))


def rejection_against_pt(parts: Sequence[BinResult]) -> Figure:
    figure, [row] = panels(1, 2, (5.4, 4.2), sharey=True)
    for axes, kind, title in zip(
        row, ("classifier", "top_tagging"), ("classifier", "top-tagging"), strict=True
    ):
        for index, name in enumerate(_tagger_names(parts)):
            own = [part for part in parts if name in part.taggers]
            value, low, high = bands(
                [getattr(p.taggers[name].nominal, kind).rejection["0.5"] for p in own]
            )
            centres, half_widths = (
                np.mean([p.pt for p in own], 1),
                np.ptp([p.pt for p in own], 1) / 2,
            )
            colour, limit = line(index)["color"], np.isnan(value)
            axes.errorbar(
                centres,
                value,
                [value - low, high - value],
                half_widths,
                "o",
                ms=4,
                lw=1,
                color=colour,
                label=literal(name),
            )
            axes.plot(centres[limit], low[limit], "^", fillstyle="none", color=colour)
        axes.set(xlabel=r"Jet $p_T$ [GeV]", yscale="log", title=f"At 50% {title} efficiency")
    row[0].set_ylabel("Background rejection")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def roc_by_bin(parts: Sequence[MeasuredBin]) -> Figure:
    figure, grid = _grid(len(parts))
    names = _tagger_names([part.result for part in parts])
    for axes, part in zip(grid, parts, strict=True):
        for name, jets in part.nominal.items():
            draw_roc(axes, jets.contained, jets.background, name, names.index(name))
        axes.set_title(bin_title(part.result))
        axes.legend(loc="lower left", fontsize=8)
    return figure

"""Plots of a BDT's inputs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from toptag._base import FEATURES
from toptag.evaluation.correlations import input_correlations
from toptag.formats.classes import noun_of
from toptag.jets.pool import Pool
from toptag.report.style import COLOURS, QCD_COLOUR, TOP_COLOUR, panels
from toptag.taggers.scored import ScoredJets


def feature_distributions(pool: Pool) -> Figure:
    figure, grid = panels(5, 6, (2.1, 1.75))
    figure.set_layout_engine(None)  # The constrained layout takes seconds for so many panels.
    figure.subplots_adjust(0.02, 0.06, 0.98, 0.98, wspace=0.12, hspace=0.5)
    # The jet's own features come first, then one row for each subjet.
    places = [*grid[0, :5], *grid[1, :3], *grid[2:].flat]
    for axes, name in zip(places, FEATURES, strict=True):
        values = pool[name]
        present = np.ones(len(values), dtype=bool)
        if name.startswith(("dr", "sub")):
            present = pool[name if name.startswith("dr") else f"{name[:4]}_efrac"] > 0
        low, high = np.quantile(values[present], [0.001, 0.999]) if present.any() else (0, 1)
        if name == "btag" or name.endswith("ntrk"):
            edges = np.arange(-0.5, max(high, 1) + 1)
        else:
            edges = np.linspace(low, max(high, low + 1e-3), 31)
        for mask, label, colour in (
            (pool.contained, f"Contained {noun_of(pool.signal)}", TOP_COLOUR),
            (pool.background, "Background", QCD_COLOUR),
        ):
            if not mask.any():
                continue
            mask = mask & present
            weights = pool.weights[mask] / (pool.weights[mask].sum() or 1)
            shares = np.histogram(values[mask], edges, weights=weights)[0]
            axes.stairs(shares, edges, label=label, color=colour, linewidth=1.3)
        axes.set(xlabel="mass [GeV]" if name == "mass" else name, yticks=[])
        axes.locator_params("x", nbins=4, integer=name == "btag")
    for axes in (grid[0, 5], *grid[1, 3:]):
        axes.set_axis_off()
    grid[1, 4].legend(*places[0].get_legend_handles_labels(), loc="center", title="Equal areas")
    return figure


def ranking(importance: Mapping[str, float]) -> Figure:
    figure, [[axes]] = panels(1, 1, (5, 1 + 0.2 * len(importance)))
    axes.barh(list(importance), list(importance.values()), color=COLOURS[0])
    axes.set(xlabel="Importance (TMVA)", ylim=(len(importance) - 0.4, -0.6))
    axes.tick_params("y", length=0, labelsize=9)
    return figure


def correlation_matrices(jets: ScoredJets, inputs: Sequence[str]) -> Figure:
    side = 3.4 + 0.11 * len(inputs)
    matrices = [100 * matrix for matrix in input_correlations(jets, inputs).values()]
    figure, [row] = panels(1, len(matrices), (side + 0.4, side))
    titles = f"Contained {noun_of(jets.pool.signal)}", "Background"
    for axes, title, matrix in zip(row, titles, matrices, strict=False):
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-100, vmax=100, interpolation="none")
        axes.set_xticks(range(len(inputs)), inputs, rotation=90)
        axes.set_yticks(range(len(inputs)), inputs)
        axes.tick_params(length=0, labelsize=8 if len(inputs) > 10 else 10)
        axes.set_title(title)
        for (i, j), value in np.ndenumerate(matrix):
            if len(inputs) <= 10 and np.isfinite(value):
                colour = "white" if abs(value) > 60 else "black"
                axes.text(j, i, round(value), ha="center", va="center", color=colour, size=9)
    figure.colorbar(image, ax=row, label="Linear correlation [%]", shrink=0.7)
    return figure

"""Plots of how well taggers separate."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from toptag.evaluation.maps import RateMap
from toptag.evaluation.sculpting import EDGES, Sculpting
from toptag.formats.classes import noun_of
from toptag.metrics.rates import WeightedScores
from toptag.metrics.roc import CURVE_EFFICIENCIES, curve
from toptag.report.style import COLOURS, QCD_COLOUR, TOP_COLOUR, bands, line, literal, panels
from toptag.taggers.scored import ScoredJets

AXIS_LABELS = {
    "pt": r"Jet $p_T$ [GeV]",
    "abs_eta": r"Jet $|\eta|$",
    "mass": "Jet mass [GeV]",
    "softdrop_mass": "Soft-drop mass [GeV]",
}
FEWEST_DRAWN = 10


def draw_roc(
    axes: Axes, signal: WeightedScores, background: WeightedScores, label: str | None, index: int
) -> None:
    """It ends where too few jets survive. Without a label it is dotted, with no band."""
    efficiencies = CURVE_EFFICIENCIES
    value, low, high = bands(curve(signal, background))
    unknown = np.logical_or.accumulate(np.isnan(value)[::-1])[::-1]
    value[unknown] = np.nan
    colour = line(index)["color"]
    if label is None:
        axes.plot(efficiencies, value, ":", color=colour)
        return
    axes.plot(efficiencies, value, label=literal(label), **line(index))
    axes.fill_between(efficiencies, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.update_datalim([(1, 1), (1, 10)])  # A small sample may have no point to show.
    axes.set(yscale="log", xlim=(0.1, 1), xticks=[0.2, 0.4, 0.6, 0.8, 1])
    axes.grid(alpha=0.25)


def roc_curves(scored: Mapping[str, ScoredJets]) -> Figure:
    figure, [axes] = panels(1, 2, (5.4, 4.6), sharey=True)
    for index, (name, jets) in enumerate(scored.items()):
        draw_roc(axes[0], jets.contained, jets.background, name, index)
        draw_roc(axes[1], jets.matched, jets.background, name, index)
    noun = noun_of(jets.pool.signal)
    axes[0].set(xlabel=f"Efficiency for contained {noun} jets", ylabel="Background rejection")
    axes[1].set(xlabel=f"Efficiency for matched {noun} jets")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def score_distributions(jets: ScoredJets, cuts: Mapping[str, float]) -> Figure:
    figure, [[axes]] = panels(1, 1, (6, 4))
    edges = np.histogram_bin_edges(jets.scores[~np.isnan(jets.scores)], 40)
    uncontained = jets.sample(jets.pool.matched & ~jets.pool.contained)
    for sample, label, colour in (
        (jets.contained, f"Contained {noun_of(jets.pool.signal)}", TOP_COLOUR),
        (uncontained, "Matched, not contained", COLOURS[2]),
        (jets.background, "Background", QCD_COLOUR),
    ):
        if sample.is_empty:
            continue
        shares = np.histogram(sample.scores, edges, weights=sample.shares)[0]
        axes.stairs(shares, edges, label=label, color=colour, linewidth=1.5)
    for name, cut in cuts.items():
        axes.axvline(cut, color="0.4", linewidth=0.8, linestyle=":")
        axes.text(
            cut, 0.02, name, transform=axes.get_xaxis_transform(), rotation=90, ha="right", size=8
        )
    axes.set(xlabel="Score", ylabel="Share of jets", yscale="log")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def mass_spectra(sculpting: Sculpting) -> Figure:
    groups = [each for each in (sculpting.at_points, sculpting.at_pvalues) if each]
    figure, [row] = panels(1, len(groups), (5.2, 3.8), sharey=True)
    centres, divergences = (EDGES[1:] + EDGES[:-1]) / 2, sculpting.divergences()
    for axes, spectra in zip(row, groups, strict=True):
        axes.stairs(sculpting.before.shares, EDGES, fill=True, color="0.85", label="No cut")
        for colour, (name, spectrum) in zip(COLOURS, spectra.items(), strict=False):
            divergence = divergences[name]
            label = f"{name}: {spectrum.jets:,} pass" + (
                f", D = {divergence:.3f}" if divergence else ""
            )
            is_drawn = spectrum.jets >= FEWEST_DRAWN
            axes.stairs(
                np.where(is_drawn, spectrum.shares, np.nan),
                EDGES,
                color=colour,
                lw=1.4,
                label=label,
            )
            if is_drawn:
                axes.errorbar(
                    centres, spectrum.shares, spectrum.errors, fmt="none", color=colour, lw=0.8
                )
        axes.set(xlabel=AXIS_LABELS[sculpting.column], xlim=EDGES[[0, -1]])
        axes.legend(loc="upper right", fontsize=9)
    row[0].set(ylabel="Share of background jets", ylim=(0, 1.4 * row[0].get_ylim()[1]))
    return figure


def rate_panels(maps: Mapping[str, RateMap], has_background: bool) -> Figure:
    fields = ["efficiency", *["mistag_rate"] * has_background]
    figure, axes = panels(len(fields), len(maps), (3.7, 2.9), sharex="col")
    for column, (variable, rates) in enumerate(maps.items()):
        centres, half_widths = (rates.edges[1:] + rates.edges[:-1]) / 2, np.diff(rates.edges) / 2
        for colour, (name, bins) in zip(COLOURS, rates.bins.items(), strict=False):
            for row, rate in enumerate(fields):
                value, low, high = bands([getattr(point, rate) for point in bins])
                if rate == "mistag_rate":
                    value[value == 0] = np.nan
                errors = [value - low, high - value]
                axes[row, column].errorbar(
                    centres, value, errors, half_widths, "o", color=colour, ms=3, lw=1, label=name
                )
        axes[0, column].set(ylim=(0, 1.02))
        axes[-1, column].set(xlabel=AXIS_LABELS[variable])
        seen = [
            v for bins in rates.bins.values() for point in bins if (v := point.mistag_rate.value)
        ]
        if seen:
            axes[1, column].set(yscale="log", ylim=(min(seen) / 4, min(4 * max(seen), 1.2)))
    for first, label in zip(axes[:, 0], ("Efficiency (contained)", "Mistag rate"), strict=False):
        first.set(ylabel=label)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure

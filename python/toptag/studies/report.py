"""A study's report, and its tables as LaTeX and CSV."""

from collections.abc import Mapping
from pathlib import Path

from toptag.evaluation.plots import features, networks
from toptag.report.page import Page
from toptag.report.style import plot_style
from toptag.report.table import Table
from toptag.report.table_files import write_table
from toptag.studies import plots, tables
from toptag.studies.measuring import MeasuredBin
from toptag.studies.results import StudyResults


class StudyPage(Page):
    def tables(self, named: Mapping[str, Table]) -> None:
        for name, table in named.items():
            self.add(table)
            write_table(table, self.folder / "tables" / name)


def write_report(results: StudyResults, measured: Mapping[str, MeasuredBin], folder: Path) -> None:
    page = StudyPage(results.title, folder)
    (folder / "tables").mkdir()
    by_bin = {(part.result.pt, part.result.radius): part for part in measured.values()}
    # Rankings, correlations and images are drawn for the bin with the most taggers, as in the
    # paper.
    main = max(measured, key=lambda name: len(measured[name].taggers), default=None)
    with plot_style():
        if results.truth_scan:
            page.section("Truth efficiency")
            page.tables(tables.truth_tables(results))
            page.plot(
                "figure1",
                plots.truth_efficiency(results.truth_scan),
                "Figure 1. Open circles are the paper's.",
            )
        for name, part in measured.items():
            page.section(tables.bin_title(part.result))
            page.tables(tables.bin_tables(name, part.result))
            if name == main or part.herwig:
                caption = (
                    "ROC curves, as in Figure 3."
                    + " Dotted: with Herwig's background." * bool(part.herwig)
                )
                page.plot(f"{name}_roc", plots.showers(part), caption)
        for parts, names in tables.radius_scans(results):
            [stem] = by_radius = tables.radius_tables(parts, names)
            page.section(f"Radii at {parts[0].pt[0]:g}-{parts[0].pt[1]:g} GeV")
            page.tables(by_radius)
            for name in names:
                figure = plots.radii([by_bin[part.pt, part.radius] for part in parts], name)
                page.plot(f"{stem}_{name}", figure, "As in Figure 4.")
        if parts := tables.pt_bins(results):
            page.section("pT bins")
            page.tables(tables.pt_tables(parts))
            page.plot(
                "figure5",
                plots.rejection_against_pt(parts),
                "Figure 5. Triangles are lower limits.",
            )
            page.plot(
                "figure6", plots.roc_by_bin([by_bin[p.pt, p.radius] for p in parts]), "Figure 6."
            )
        if main:
            _add_inputs(page, main, measured[main])
    page.write()


def _add_inputs(page: StudyPage, prefix: str, part: MeasuredBin) -> None:
    page.section("Inputs and learning")
    page.add(
        f"For {tables.bin_title(part.result)}, as in Figure 2, Tables 7 to 12 and Figures 9 to 14."
    )
    pool = next(iter(part.nominal.values())).pool
    networks.add_mean_images(page, pool)
    for name, tagger in part.taggers.items():
        bdt, network = tagger.manifest.bdt, tagger.manifest.network
        if bdt:
            page.tables(tables.ranking_tables(prefix, part.result, name))
            figure = features.correlation_matrices(part.nominal[name], bdt.inputs)
            page.plot(
                f"{prefix}_correlations_{name}", figure, f"Correlations of the inputs of {name}."
            )
        elif network and network.history and network.settings:
            page.plot(
                f"{prefix}_learning_{name}",
                networks.learning_curves(network.history, network.settings.keeps_best),
                f"Learning curves of {name}.",
            )

"""The page that `evaluate` writes."""

from pathlib import Path

from toptag.evaluation import ratio_tables, tables
from toptag.evaluation.comparison import Comparison
from toptag.evaluation.plots import features, networks, performance
from toptag.progress import progress_bar
from toptag.report.page import Page
from toptag.report.style import plot_style


def write_report(comparison: Comparison, folder: Path) -> None:
    results = comparison.results
    page = Page("toptag evaluation", folder)
    with plot_style(), progress_bar("Drawing the report", len(comparison.taggers) + 2) as bar:
        page.section("Performance")
        page.add(tables.sample_table(results.sample), *tables.performance_tables(results))
        if comparison.curves:
            page.plot(
                "roc",
                performance.roc_curves(comparison.curves),
                "ROC curves with 68% bands. A curve ends where too few background jets survive.",
            )
        page.add(*ratio_tables.comparison_tables(results.comparisons))
        for name, variation in results.variations.items():
            page.section(f"Variation: {name}")
            page.add(*ratio_tables.variation_tables(name, variation))
        page.section("Working points")
        page.add(tables.working_point_table(results), *tables.breakdown_tables(results))
        bar.advance(1)
        for name in comparison.taggers:
            add_tagger(page, comparison, name)
            bar.advance(1)
        page.section("Jets")
        page.plot(
            "features",
            features.feature_distributions(comparison.jets.pool),
            "The 26 features. Those of a subjet are shown for the jets that have it.",
        )
        if any(tagger.manifest.network for tagger in comparison.taggers.values()):
            networks.add_mean_images(page, comparison.jets.pool)
        bar.advance(1)
    page.write()


def add_tagger(page: Page, comparison: Comparison, name: str) -> None:
    tagger, scored = comparison.taggers[name], comparison.scored[name]
    cuts = {n: point.cut for n, point in comparison.results.taggers[name].working_points.items()}
    page.section(name if name == tagger.name else f"{name} ({tagger.name})")
    page.plot(
        f"{name}_rates",
        performance.rate_panels(comparison.maps[name], bool(comparison.curves)),
        "Rates at each working point. Bins without a mistagged jet are left out here; "
        "their limits are in the folder maps.",
    )
    page.plot(f"{name}_scores", performance.score_distributions(scored, cuts), "Scores.")
    if sculpting := comparison.sculpting.get(name):
        page.plot(
            f"{name}_mass",
            performance.mass_spectra(sculpting),
            "The background's mass before and after each cut. The last bin has all heavier jets "
            "too. D is the Jensen-Shannon divergence from the spectrum without a cut: 0 for none, "
            "and 1 at most.",
        )
    if (network := tagger.manifest.network) and network.history and network.settings:
        page.plot(
            f"{name}_learning",
            networks.learning_curves(network.history, network.settings.keeps_best),
            "The network's learning curves.",
        )
    if bdt := tagger.manifest.bdt:
        if bdt.ranking:
            page.plot(f"{name}_ranking", features.ranking(bdt.ranking), "Ranking of the inputs.")
        page.plot(
            f"{name}_correlations",
            features.correlation_matrices(scored, bdt.inputs),
            "Correlations of the inputs.",
        )

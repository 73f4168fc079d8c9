"""Results as tables of text, for the terminal and the page alike."""

from toptag.evaluation.results import EFFICIENCIES, REJECTION, Results, SampleSummary
from toptag.formats.classes import MAIN_CLASSES
from toptag.formats.manifest import PointRates
from toptag.report.table import PERCENT, Table

POINT_HEADER = ("point", "cut", "contained %", "matched %", "mistag %")


def sample_table(sample: SampleSummary) -> Table:
    rows = [
        [
            name,
            file.label,
            f"{file.jets:,}",
            "test split" if file.test_split_only else "all",
            f"{file.outside_range:,}",
            f"{file.test_jets:,}",
        ]
        for name, file in sample.files.items()
    ]
    others = sorted({file.label for file in sample.files.values()} - set(MAIN_CLASSES))
    aside = f" Files with other labels ({', '.join(others)}) count only in the rates by origin."
    return Table(
        f"Test jets: {sample.pt[0]:g}-{sample.pt[1]:g} GeV, R = {sample.radius:g}",
        ["file", "label", "jets", "events used", "outside pT range", "tested"],
        rows,
        f"{sample.contained:,} contained and {sample.matched:,} matched top jets; "
        f"{sample.background:,} background jets, worth {sample.effective_background:,.0f} "
        "unweighted events." + aside * bool(others),
    )


def performance_tables(results: Results) -> list[Table]:
    header = [
        "tagger",
        "AUC",
        "accuracy %",
        *(f"rejection at {efficiency:.0%}" for efficiency in EFFICIENCIES),
        f"efficiency % at rejection {REJECTION}",
    ]
    unscored = [f"{n}: {t.unscored_jets}" for n, t in results.taggers.items() if t.unscored_jets]
    note = "Intervals are statistical, at 68%; '>' marks a 95% lower limit."
    if unscored:
        note += f" Jets without towers count as not tagged ({', '.join(unscored)})."
    tables = []
    for kind, title in (
        ("classifier", "Classifier efficiency (contained top jets)"),
        ("top_tagging", "Top-tagging efficiency (matched top jets)"),
    ):
        rows = []
        for name, tagger in results.taggers.items():
            figures = getattr(tagger, kind)
            rows.append(
                [
                    name,
                    figures.auc.text(),
                    figures.accuracy.text(PERCENT),
                    *(rejection.text() for rejection in figures.rejection.values()),
                    figures.efficiency_at_rejection_1000.text(PERCENT),
                ]
            )
        tables.append(Table(title, header, rows, note if kind == "top_tagging" else ""))
    return tables


def point_cells(point: PointRates) -> list[str]:
    rates = point.efficiency, point.matched_efficiency, point.mistag_rate
    return [f"{point.cut:.4f}", *(rate.text(PERCENT) for rate in rates)]


def working_point_table(results: Results) -> Table:
    rows = [
        [
            name,
            point_name + ("" if tagger.calibrated else "*"),
            *point_cells(point),
        ]
        for name, tagger in results.taggers.items()
        for point_name, point in tagger.working_points.items()
    ]
    calibrated = all(tagger.calibrated for tagger in results.taggers.values())
    return Table(
        "Working points",
        ["tagger", *POINT_HEADER],
        rows,
        "" if calibrated else "* Not calibrated: the cut was set on these test jets.",
    )


def breakdown_tables(results: Results) -> list[Table]:
    """The rates at each working point, by what lies in the jet and by background file."""
    tables = []
    for field, title, column in (
        ("tag_rate_by_origin", "Tag rate in % by origin", "origin"),
        ("mistag_rate_by_file", "Mistag rate in % by background file", "file"),
    ):
        rows, point_names = [], []
        for name, tagger in results.taggers.items():
            point_names = list(tagger.working_points)
            rates = [getattr(point, field) for point in tagger.working_points.values()]
            rows += [[name, key, *(each[key].text(PERCENT) for each in rates)] for key in rates[0]]
        note = "The origin is unknown where the generator's particles are missing or too few."
        unknown = column == "origin" and any(row[1] == "unknown" for row in rows)
        tables.append(Table(title, ["tagger", column, *point_names], rows, note * unknown))
    return tables

"""Results as tables of text, for the terminal and the page alike."""

from toptag.evaluation.results import (
    EFFICIENCIES,
    REJECTION,
    Performance,
    Results,
    SampleSummary,
)
from toptag.formats.classes import BACKGROUND, noun_of
from toptag.formats.manifest import PointRates
from toptag.formats.offers import WORDS
from toptag.metrics.estimate import WANTED_PRECISION
from toptag.report.table import PERCENT, Table

POINT_HEADER = ("point", "cut", "contained %", "matched %", "mistag %")
# Spectra whose medians differ by more are no fair comparison.
ALIKE_WITHIN = 0.05


def _spectra_note(sample: SampleSummary) -> str:
    if not (spectra := sample.spectra):
        return ""
    signal, given, used = spectra.signal_median, spectra.background_median, spectra.weighted_median
    if used is None:
        note = f" The signal's median pT is {signal:.0f} GeV, and the background's {given:.0f}."
        remedy = "Leave --no-match-pt out"
    else:
        note = (
            " The background is weighted to the signal's pT spectrum, whose median is "
            f"{signal:.0f} GeV. That moves its own median from {given:.0f} to {used:.0f} GeV."
        )
        remedy = "Add background jets at the signal's pT"
    if abs((used or given) / signal - 1) > ALIKE_WITHIN:
        note += f" The rejections compare unlike jets. {remedy}."
    return note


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
    noun = noun_of(sample.signal)
    note = f"{sample.contained:,} contained and {sample.matched:,} matched {noun} jets; "
    if sample.background:
        note += (
            f"{sample.background:,} background jets, worth {sample.effective_background:,.0f} "
            "unweighted events."
        )
    else:
        note += "no background, and so no rejection."
    if others := sorted(
        {file.label for file in sample.files.values()} - {BACKGROUND, sample.signal}
    ):
        note += f" Files with other labels ({', '.join(others)}) count only in the rates by origin."
    return Table(
        f"Test jets: {sample.pt[0]:g}-{sample.pt[1]:g} GeV, R = {sample.radius:g}",
        ["file", "label", "jets", "events used", "outside pT range", "tested"],
        rows,
        note + _spectra_note(sample),
    )


def _performance_cells(figures: Performance) -> list[str]:
    return [
        figures.auc.text(),
        figures.accuracy.text(PERCENT),
        *(rejection.text() for rejection in figures.rejection.values()),
        figures.efficiency_at_rejection_1000.text(PERCENT),
    ]


def _needed_note(results: Results) -> str:
    """For the tagger that has the fewest survivors."""
    figures = [tagger.classifier for tagger in results.taggers.values() if tagger.classifier]
    events, needs = results.sample.background_events, []
    for efficiency in reversed(EFFICIENCIES):
        factor = max(each.background_needed[str(efficiency)] for each in figures)
        is_limit = any(each.rejection[str(efficiency)].value is None for each in figures)
        if factor > 1:
            more = float(f"{(factor - 1) * events:.2g}")
            needs.append(f"{'at least' if is_limit else 'about'} {more:,.0f} at {efficiency:.0%}")
    if not needs:
        return ""
    return (
        f"The background is of {events:,} events. To measure each rejection to "
        f"{WANTED_PRECISION:.0%} takes so many more of the same kind: {'; '.join(needs)}. "
        "'toptag generate qcd --enrich' needs several times fewer."
    )


def performance_tables(results: Results) -> list[Table]:
    if not results.sample.background:
        return []
    header = [
        "tagger",
        "AUC",
        "accuracy %",
        *(f"rejection at {efficiency:.0%}" for efficiency in EFFICIENCIES),
        f"efficiency % at rejection {REJECTION}",
    ]
    contained, matched = (
        [
            [name, *_performance_cells(getattr(tagger, kind))]
            for name, tagger in results.taggers.items()
        ]
        for kind in ("classifier", "top_tagging")
    )
    notes = [_needed_note(results)]
    if base := results.baseline:
        contained.append(
            [base.name, base.auc.text(), "", *(r.text() for r in base.rejection.values()), ""]
        )
        notes.insert(0, f"The last row is {base.cut}.")
    note = "Intervals are statistical, at 68%; '>' and '<' mark 95% limits."
    if unscored := [
        f"{n}: {t.unscored_jets}" for n, t in results.taggers.items() if t.unscored_jets
    ]:
        note += f" Jets without towers count as not tagged ({', '.join(unscored)})."
    noun = noun_of(results.sample.signal)
    return [
        Table(
            f"Classifier efficiency (contained {noun} jets)",
            header,
            contained,
            " ".join(notes).strip(),
        ),
        Table(
            f"{noun[0].upper()}{noun[1:]}-tagging efficiency (matched {noun} jets)",
            header,
            matched,
            note,
        ),
    ]


def point_cells(point: PointRates) -> list[str]:
    rates = point.efficiency, point.matched_efficiency, point.mistag_rate
    return [f"{point.cut:.4f}", *(rate.text(PERCENT) for rate in rates)]


def working_point_table(results: Results) -> Table:
    rows = [
        [name, point_name + ("" if tagger.calibrated else "*"), *point_cells(point)]
        for name, tagger in results.taggers.items()
        for point_name, point in tagger.working_points.items()
    ]
    notes = [
        f"{name} read {', '.join(WORDS[each] for each in tagger.inputs)}."
        for name, tagger in results.taggers.items()
        if tagger.inputs
    ]
    if not all(tagger.calibrated for tagger in results.taggers.values()):
        notes.append("* Not calibrated: the cut was set on these test jets.")
    return Table("Working points", ["tagger", *POINT_HEADER], rows, " ".join(notes))


def breakdown_tables(results: Results) -> list[Table]:
    """The rates at each working point, by what lies in the jet and by background file."""
    tables = []
    for field, title, column in (
        ("mistag_rate_by_origin", "Mistag rate in % by origin", "origin"),
        ("tag_rate_by_origin", "Tag rate in % of all the files' jets, by origin", "origin"),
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
    return [table for table in tables if table.rows]

"""The paper's tables from a study's results, with the paper's values beside ours."""

from collections.abc import Callable, Iterator, Sequence

from toptag import paper
from toptag.evaluation.ratio_tables import comparison_tables, variation_tables
from toptag.metrics.estimate import Estimate
from toptag.report.table import PERCENT, Table
from toptag.studies.results import BinResult, Figures, StudyResults

MISSING = "n/a"
PAPER_NOTE = (
    "The paper's samples come from MadGraph and are b-tagged with R = 0.6 jets, so its values are "
    "a guide, not a like-for-like test."
)


def bin_title(part: BinResult) -> str:
    return f"{part.pt[0]:g}-{part.pt[1]:g} GeV, R = {part.radius:g}"


def _table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], note: str = ""
) -> Table:
    """Without the columns in which there is nothing to show."""
    kept = [i for i in range(len(header)) if any(row[i] != MISSING for row in rows)]
    if any("paper" in header[i] for i in kept):
        note = f"{note} {PAPER_NOTE}".strip()
    return Table(title, [header[i] for i in kept], [[row[i] for i in kept] for row in rows], note)


def _quoted(value: float | None) -> str:
    return MISSING if value is None else f"{value:,g}"


def _sizes(part: BinResult) -> str:
    herwig = f" (Herwig: {part.herwig.background:,})" if part.herwig else ""
    return (
        f"Tested on {part.contained:,} contained of {part.matched:,} matched top jets, and "
        f"{part.background:,} QCD jets{herwig}."
    )


def training_table(part: BinResult) -> Table:
    rows = [
        [
            name,
            tagger.variant if tagger.imported else MISSING,
            *(_quoted(tagger.training_jets.get(stage)) for stage in ("network", "bdt")),
            _quoted(tagger.epochs),
            tagger.nominal.classifier.auc.text(),
        ]
        for name, tagger in part.taggers.items()
    ]
    header = ["tagger", "imported as", "network's jets", "BDT's jets", "epochs", "AUC"]
    note = (
        "The paper trains networks on 1,200,000 jets for 35 epochs. On fewer, they fall short "
        "of it."
    )
    return _table(
        f"Training, {bin_title(part)}",
        header,
        rows,
        note * any(t.epochs for t in part.taggers.values()),
    )


def rejection_table(part: BinResult, kind: str) -> Table:
    """Half of Table 2."""
    header, rows = ["tagger"], []
    for efficiency in ("70%", "50%"):
        header += [
            efficiency,
            f"{efficiency} paper",
            f"{efficiency} Herwig",
            f"{efficiency} Herwig, paper",
        ]
    for name, tagger in part.taggers.items():
        rows.append([name])
        for efficiency in ("0.7", "0.5"):
            for figures, shower in (
                (tagger.nominal, "pythia"),
                (tagger.herwig_background, "herwig"),
            ):
                known = figures and part.like_paper
                rows[-1] += [
                    getattr(figures, kind).rejection[efficiency].text() if figures else MISSING,
                    _quoted(
                        paper.rejection(
                            part.pt, part.radius, tagger.variant, kind, efficiency, shower
                        )
                        if known
                        else None
                    ),
                ]
    what = (
        "classifier efficiency (truth-tagged)" if kind == "classifier" else "top-tagging efficiency"
    )
    return _table(f"Rejection by {what}, {bin_title(part)}", header, rows, _sizes(part))


def ranking_table(part: BinResult, name: str) -> Table:
    tagger = part.taggers[name]
    is_paper_s = part.like_paper and (part.pt, part.radius) == paper.MAIN_BIN
    theirs = paper.RANKINGS.get(tagger.variant, {}) if is_paper_s else {}
    rows = [
        [input_, f"{share:.4f}", _quoted(theirs.get(input_))]
        for input_, share in tagger.ranking.items()
    ]
    table = _table(f"Ranking of {name}", ["input", "importance", "paper"], rows)
    return Table(table.title, table.header, table.rows)


def _across_bins(
    title: str,
    parts: Sequence[BinResult],
    ours: Callable[[Figures], Estimate],
    theirs: Callable[[BinResult, str], float | None],
    scale: float = 1,
) -> Table:
    """A row for each bin and tagger."""
    rows = [
        [
            bin_title(part),
            name,
            ours(tagger.nominal).text(scale),
            _quoted(theirs(part, tagger.variant) if part.like_paper else None),
            f"{part.background:,}",
        ]
        for part in parts
        for name, tagger in part.taggers.items()
    ]
    return _table(title, ["bin", "tagger", "ours", "paper", "QCD jets"], rows)


def pt_bins(results: StudyResults) -> list[BinResult]:
    """The bins that Tables 4 to 6 compare: all but those that only serve Tables 2 and 3."""
    parts = [part for part in results.bins.values() if part.pt != paper.MAIN_BIN[0]]
    return sorted(parts, key=lambda part: part.pt)


def radius_scans(results: StudyResults) -> Iterator[tuple[list[BinResult], list[str]]]:
    """Bins of one pT range and several radii, with the taggers that they share."""
    for pt in dict.fromkeys(part.pt for part in results.bins.values()):
        parts = [part for part in results.bins.values() if part.pt == pt]
        names = [name for name in parts[0].taggers if all(name in part.taggers for part in parts)]
        if len(parts) > 1 and names:
            yield parts, names


def radius_table(parts: Sequence[BinResult], names: Sequence[str]) -> Table:
    rows = []
    for name in names:
        for part in parts:
            tagger = part.taggers[name]
            rows.append([name, f"{part.radius:g}"])
            for kind in ("classifier", "top_tagging"):
                theirs = paper.TABLE_3.get((part.pt, part.radius, tagger.variant, kind))
                rows[-1] += [
                    getattr(tagger.nominal, kind).rejection["0.5"].text(),
                    _quoted(theirs if part.like_paper else None),
                ]
            rows[-1].append(f"{part.background:,}")
    header = ["tagger", "R", "classifier", "paper", "top-tagging", "paper", "QCD jets"]
    return _table(
        f"Rejection at 50% by radius, {parts[0].pt[0]:g}-{parts[0].pt[1]:g} GeV", header, rows
    )


def truth_table(results: StudyResults) -> Table:
    rows = []
    for scan in results.truth_scan:
        rows.append([f"{scan.pt[0]:g}-{scan.pt[1]:g}", f"{scan.tops:,}"])
        for radius, efficiency in scan.efficiency.items():
            theirs = paper.truth_efficiency(scan.pt, float(radius)) if scan.like_paper else None
            rows[-1].append(efficiency.text(PERCENT) + ("" if theirs is None else f" ({theirs})"))
    header = [
        "top pT [GeV]",
        "tops",
        *(f"R = {radius}" for radius in results.truth_scan[0].efficiency),
    ]
    note = "In brackets: read off the paper's Figure 1." * any(
        s.like_paper for s in results.truth_scan
    )
    return Table("Share of hadronic tops that a jet contains, in %", header, rows, note)


def bin_tables(bin_name: str, part: BinResult) -> dict[str, Table]:
    tables = {
        "training": training_table(part),
        "classifier": rejection_table(part, "classifier"),
        "top_tagging": rejection_table(part, "top_tagging"),
    }
    if part.comparisons:
        [tables["paired"]] = comparison_tables(part.comparisons)
    if part.herwig:
        names = ("herwig_background", "herwig_signal", "herwig_both", "stacking")
        tables |= dict(zip(names, variation_tables("Herwig", part.herwig), strict=False))
    return {f"{bin_name}_{name}": table for name, table in tables.items()}


def ranking_tables(bin_name: str, part: BinResult, name: str) -> dict[str, Table]:
    """None for a tagger without a ranking."""
    ranked = part.taggers[name].ranking
    return {f"{bin_name}_ranking_{name}": ranking_table(part, name)} if ranked else {}


def truth_tables(results: StudyResults) -> dict[str, Table]:
    return {"figure1": truth_table(results)} if results.truth_scan else {}


def radius_tables(parts: Sequence[BinResult], names: Sequence[str]) -> dict[str, Table]:
    return {f"{parts[0].pt[0]:g}-{parts[0].pt[1]:g}_radii": radius_table(parts, names)}


def pt_tables(parts: Sequence[BinResult]) -> dict[str, Table]:
    def at_half(kind: str, title: str) -> Table:
        return _across_bins(
            title,
            parts,
            lambda figures: getattr(figures, kind).rejection["0.5"],
            lambda part, variant: paper.rejection(part.pt, part.radius, variant, kind, "0.5"),
        )

    return {
        "table4": at_half("classifier", "Table 4: rejection at 50% classifier efficiency"),
        "table5": at_half("top_tagging", "Table 5: rejection at 50% top-tagging efficiency"),
        "table6": _across_bins(
            "Table 6: top-tagging efficiency in % at rejection 1000",
            parts,
            lambda figures: figures.top_tagging.efficiency_at_rejection_1000,
            lambda part, variant: paper.efficiency_at_1000(part.pt, part.radius, variant),
            PERCENT,
        ),
    }


def every_table(results: StudyResults) -> dict[str, Table]:
    """All that a report of `results` may hold, by the name of their files."""
    tables = truth_tables(results) | (pt_tables(parts) if (parts := pt_bins(results)) else {})
    for bin_name, part in results.bins.items():
        tables |= bin_tables(bin_name, part)
        for name in part.taggers:
            tables |= ranking_tables(bin_name, part, name)
    for parts, names in radius_scans(results):
        tables |= radius_tables(parts, names)
    return tables

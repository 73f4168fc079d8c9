"""Tables of the ratios between samples, and between taggers."""

from collections import Counter
from collections.abc import Mapping

from toptag.evaluation.results import RATIO_EFFICIENCIES, VariationResult
from toptag.metrics.estimate import Estimate
from toptag.report.table import Table

HARD_PROCESS = {
    "shared": "The samples share their hard process, so the ratios show the shower and "
    "hadronisation alone. The intervals treat them as independent, and so err on the wide side.",
    "partly shared": "Some files of the samples share their hard process, and some do not.",
    "separate": "The samples do not share their hard process, so the ratios include any "
    "difference in it.",
    "unknown": "The files do not record whether the samples share their hard process.",
}
AT_A_CUT = {"background": "rejection", "signal": "efficiency", "both": "efficiency / mistag rate"}
EFFICIENCY_HEADERS = [f"rejection at {efficiency:.0%}" for efficiency in RATIO_EFFICIENCIES]


def variation_tables(name: str, variation: VariationResult) -> list[Table]:
    tables: list[Table] = []
    for kind, first in next(iter(variation.ratios.values())).items():
        rows = [
            [
                tagger,
                *(
                    r.text()
                    for r in (*own[kind].fixed_efficiency.values(), *own[kind].fixed_cut.values())
                ),
            ]
            for tagger, own in variation.ratios.items()
        ]
        header = ["tagger", *EFFICIENCY_HEADERS, *(f"{point} cut" for point in first.fixed_cut)]
        note = f"At a cut, the ratio is that of the {AT_A_CUT[kind]}."
        if not tables:
            note += (
                f" {name} has {variation.contained:,} contained signal and "
                f"{variation.background:,} background jets. {HARD_PROCESS[variation.hard_process]}"
            )
        what = "signal and background" if kind == "both" else kind
        tables.append(Table(f"{name} / nominal, with the {what} varied", header, rows, note))
    return tables + [stacking_table(name, variation)] * bool(variation.stacking)


def stacking_table(name: str, variation: VariationResult) -> Table:
    rows = [
        [
            test.stack,
            f"{test.efficiency:.0%}",
            *(r.text() for r in (test.network_ratio, test.stack_ratio, test.stack_over_network)),
            test.verdict,
        ]
        for test in variation.stacking
    ]
    tally = Counter(test.verdict for test in variation.stacking)
    return Table(
        f"Does stacking remove the dependence on {name}?",
        ["stack", "efficiency", "network's ratio", "stack's ratio", "stack's / network's", "claim"],
        rows,
        f"The ratios are of the rejection, with the background varied. Of these {len(rows)} "
        f"correlated tests, {tally['confirmed']} confirm the claim, {tally['refuted']} refute it "
        f"and {tally['cannot tell']} cannot tell. Refuted: the stack's ratio differs from 1 at "
        "95%. "
        "Confirmed: it does not, the network's does, the two differ, and the stack's whole "
        "interval is nearer to 1 than the network's ratio.",
    )


def comparison_tables(
    comparisons: Mapping[str, Mapping[str, Mapping[str, Estimate]]],
) -> list[Table]:
    """Each tagger against the first."""
    if not comparisons:
        return []
    first = next(iter(next(iter(comparisons.values()))))
    rows = [[name, *(r.text() for r in own[first].values())] for name, own in comparisons.items()]
    note = "By paired bootstrap on the same jets. results.json has every pair."
    return [Table(f"Ratio to {first}", ["tagger", *EFFICIENCY_HEADERS], rows, note)]

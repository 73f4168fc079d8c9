"""What the commands print."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.box
import rich.table
from rich.console import Console

from toptag._base import MAX_ABS_ETA
from toptag.evaluation import tables
from toptag.evaluation.ratio_tables import variation_tables
from toptag.formats.classes import BACKGROUND, SIGNAL, particle_of
from toptag.report.table import Table

if TYPE_CHECKING:
    from toptag.evaluation.results import Results
    from toptag.formats.jet_record import JetRecord
    from toptag.taggers.tagger import Tagger
    from toptag.taggers.tagging import TagSummary

LOG_WIDTH = 160


def _width(rows: Sequence[Sequence[str]]) -> int:
    return sum(max(map(len, column)) + 3 for column in zip(*rows, strict=True)) - 3


READ_SENTENCES = {
    (True, True): "The tagger used impact parameters and b-tags.",
    (True, False): "The tagger used impact parameters, but no b-tags.",
    (False, True): "The tagger used b-tags, but no impact parameters.",
    (False, False): "The tagger used neither impact parameters nor b-tags.",
}


def show(table: Table) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    rows = [table.header, *table.rows]
    if _width(rows) > console.width:  # Figures would break over lines.
        rows = min(rows, [list(column) for column in zip(*rows, strict=True)], key=_width)
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(rows[0]):
        grid.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in rows[1:]:
        grid.add_row(*row)
    console.print(table.title, style="bold", soft_wrap=True)
    console.print(grid)
    console.print(table.note + "\n" * bool(table.note))


def _show_counts(title: str, counts: Mapping[str, int], note: str = "") -> None:
    show(Table(title, ["", "count"], [[name, f"{n:,}"] for name, n in counts.items()], note))


def _btag_sentence(branch: str, bit: int) -> str:
    return "No b-tag was read." if branch == "none" else f"The b-tag is bit {bit} of {branch}."


def show_cut_flow(record: "JetRecord", path: Path) -> None:
    flow, jets = record.cut_flow, record.definition
    counts = {"events": flow.events}
    if flow.events_with_pile_up:
        counts["of these, cleaned of pile-up"] = flow.events_with_pile_up
    counts |= {
        f"jets with {jets.pt[0]:g} <= pT < {jets.pt[1]:g} GeV": flow.in_window,
        f"and |eta| < {MAX_ABS_ETA:g}": flow.central,
    }
    if jets.leading:
        counts["and leading"] = flow.selected
    if record.label != BACKGROUND or flow.matched:
        counts[f"of these, matched to a {particle_of(record.label)}"] = flow.matched
        counts["of these, containing it"] = flow.contained
    if record.label != BACKGROUND and flow.unknown_truth:
        counts["with unknown truth"] = flow.unknown_truth
    if flow.without_towers:
        counts["stored without a tower jet"] = flow.without_towers
    note = (
        f"Stored {flow.selected:,} jets with {' and '.join(jets.views)} constituents"
        f"{' and impact parameters' * jets.impact_parameters}. "
        + _btag_sentence(jets.btag_branch, jets.btag_bit)
    )
    _show_counts(f"Cut flow of {path}", counts, note)


def show_tag_summary(summary: "TagSummary", path: str) -> None:
    counts = {"events": summary.events}
    notes = [_btag_sentence(*btag) for btag in dict.fromkeys(summary.btags) if btag[0] != "auto"]
    for tracks, btags in dict.fromkeys(zip(summary.read_tracks, summary.read_btags, strict=True)):
        notes.append(READ_SENTENCES[tracks, btags])
    if summary.cleaned_events:
        counts["of these, cleaned of pile-up"] = summary.cleaned_events
    if summary.withheld_events:
        counts["withheld, as used in training"] = summary.withheld_events
        notes.append("Multiply event weights by toptag.weight, which restores each file's total.")
    if summary.leptons_and_photons:
        counts["isolated leptons and photons, left out"] = summary.leptons_and_photons
    counts |= {"fat jets": summary.jets, "outside the pT range, not scored": summary.out_of_range}
    if summary.without_view:
        counts["without a tower jet, not scored"] = summary.without_view
    counts["scored"] = summary.scored
    counts |= {
        f"pass {name}": n for name, n in zip(summary.working_points, summary.passed, strict=True)
    }
    _show_counts(f"Tagged into {path}", counts, " ".join(notes))


def show_tagger(tagger: "Tagger") -> None:
    low, high = tagger.pt
    title = f"{tagger.folder.path}: {tagger.name}, {low:g}-{high:g} GeV, R = {tagger.radius:g}"
    rows = [
        [name, *tables.point_cells(point)] for name, point in tagger.manifest.working_points.items()
    ]
    if not rows:
        print(f"{title}\nRun 'toptag calibrate' to give it working points.")
        return
    jets = tagger.manifest.provenance["calibration"]
    note = f"Set on {jets[SIGNAL]:,} contained top and {jets[BACKGROUND]:,} background jets."
    if tagger.manifest.fine_tuning and tagger.manifest.fine_tuning.is_kept:  # Else it has warned.
        note += f" {tagger.manifest.fine_tuning}"
    settings = tagger.manifest.network and tagger.manifest.network.settings
    if settings and settings.round < settings.rounds:
        note += f" This was round {settings.round} of {settings.rounds}: go on with --after."
    show(Table(title, tables.POINT_HEADER, rows, note))


def show_results(results: "Results", folder: Path) -> None:
    show(tables.sample_table(results.sample))
    for table in (*tables.performance_tables(results), tables.working_point_table(results)):
        show(table)
    for name, variation in results.variations.items():
        for table in variation_tables(name, variation):
            show(table)
    print(f"The report is {folder / 'report.html'}")


def show_description(description: Mapping[str, Any], indent: str = "") -> None:
    for name, value in description.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = dict(enumerate(value))
        if isinstance(value, dict) and any(isinstance(v, dict | list) for v in value.values()):
            print(f"{indent}{name}:")
            show_description(value, indent + "  ")
        else:
            print(f"{indent}{name}: {_inline(value)}")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_inline(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return f"{value:.6g}" if isinstance(value, float) else "none" if value is None else str(value)

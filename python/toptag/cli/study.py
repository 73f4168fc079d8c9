"""`toptag study`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import toptag

if TYPE_CHECKING:
    from toptag.studies.costs import Estimate


def study(
    card: Annotated[Path, Argument(metavar="CARD.toml", help="What to simulate, train and test.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder, or a study to resume.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the steps and their costs.")
    ] = False,
) -> None:
    """Make the paper's tables and figures from one card."""
    if dry_run:
        _show_estimates(toptag.plan_study(card, output=output))
        return
    from toptag.cli.terminal import show
    from toptag.studies import tables

    results = toptag.study(card, output=output)
    if results.truth_scan:
        show(tables.truth_table(results))
    for part in results.bins.values():
        show(tables.rejection_table(part, "classifier"))
    print(f"The report is {output / 'report.html'}")


def _show_estimates(estimates: Sequence["Estimate"]) -> None:
    from datetime import timedelta

    from rich.filesize import decimal

    from toptag.cli.terminal import show
    from toptag.report.tables import Table

    rows = [
        [
            e.name,
            f"{e.left:d} of {e.steps}",
            str(timedelta(seconds=round(e.core_seconds))),
            decimal(int(e.kept_bytes)),
        ]
        for e in estimates
    ]
    note = (
        f"In all about {sum(e.core_seconds for e in estimates) / 3600:,.2f} core-hours, and "
        f"{decimal(int(sum(e.kept_bytes for e in estimates)))} kept. Each worker needs up to "
        f"{decimal(int(max(e.scratch_bytes for e in estimates)))} more while it runs. "
        "The times are for a recent CPU, without a GPU."
    )
    show(Table("Steps", ["", "to do", "core time", "disk"], rows, note))

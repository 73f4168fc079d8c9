"""`toptag study`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import toptag

if TYPE_CHECKING:
    from toptag.studies.costs import Cost


def study(
    card: Annotated[Path, Argument(metavar="CARD.toml", help="What to simulate, train and test.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder, or a study to resume.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the steps and their costs.")
    ] = False,
) -> None:
    """Make the paper's tables and figures from one card."""
    if dry_run:
        _show_costs(toptag.plan_study(card, output=output))
        return
    from toptag.cli.terminal import show
    from toptag.studies import tables

    results = toptag.study(card, output=output)
    if results.truth_scan:
        show(tables.truth_table(results))
    for part in results.bins.values():
        show(tables.rejection_table(part, "classifier"))
    print(f"The report is {output / 'report.html'}")


def _show_costs(costs: Sequence["Cost"]) -> None:
    from datetime import timedelta

    from rich.filesize import decimal

    from toptag.cli.terminal import show
    from toptag.report.table import Table

    rows = [
        [
            cost.name,
            f"{cost.left:d} of {cost.steps}",
            str(timedelta(seconds=round(cost.core_seconds))),
            decimal(int(cost.kept_bytes)),
        ]
        for cost in costs
    ]
    note = (
        f"In all about {sum(cost.core_seconds for cost in costs) / 3600:,.2f} core-hours, and "
        f"{decimal(int(sum(cost.kept_bytes for cost in costs)))} kept. Each worker needs up to "
        f"{decimal(int(max(cost.scratch_bytes for cost in costs)))} more while it runs. "
        "The times are for a recent CPU, without a GPU."
    )
    show(Table("Steps", ["", "to do", "core time", "disk"], rows, note))

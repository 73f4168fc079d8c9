"""Tables as CSV and LaTeX files."""

import csv
import re
from pathlib import Path

from toptag.metrics.estimate import Measured
from toptag.report.table import Table

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "±": r"$\pm$", "|": "$|$"}
)
NUMBER = r"\d[\d,]*(?:\.\d+)?"
UNEVEN_ERRORS = re.compile(rf"({NUMBER}) \+({NUMBER}) -({NUMBER})")


def _latex(text: str) -> str:
    return UNEVEN_ERRORS.sub(r"\1\\,$^{+\2}_{-\3}$", text.translate(ESCAPES))


def _csv_columns(heading: str, cells: list[str]) -> dict[str, list[object]]:
    """A column of measured figures becomes three of numbers."""
    if not any(isinstance(cell, Measured) for cell in cells):
        return {
            heading: [
                cell.replace(",", "") if re.fullmatch(NUMBER, cell) else cell for cell in cells
            ]
        }
    numbers = [cell.numbers if isinstance(cell, Measured) else (None,) * 3 for cell in cells]
    return {
        heading + end: [each[i] for each in numbers] for i, end in enumerate(("", " low", " high"))
    }


def write_table(table: Table, stem: Path) -> None:
    columns = [
        [name, *cells]
        for index, heading in enumerate(table.header)
        for name, cells in _csv_columns(heading, [row[index] for row in table.rows]).items()
    ]
    with Path(f"{stem}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(zip(*columns, strict=True))

    header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"\begin{table}",
        r"\centering\small",
        r"\begin{tabular}{l" + "r" * (len(table.header) - 1) + "}",
        r"\hline", header, r"\hline", *rows, r"\hline",
        r"\end{tabular}",
        r"\caption{" + _latex(f"{table.title}. {table.note}".strip()) + "}",
        r"\end{table}",
    ]  # fmt: skip
    Path(f"{stem}.tex").write_text("\n".join(lines) + "\n", encoding="utf-8")

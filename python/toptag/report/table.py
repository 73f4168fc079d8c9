"""A table of text, for the terminal, the page and the table files alike."""

from collections.abc import Sequence
from dataclasses import dataclass

PERCENT = 100


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

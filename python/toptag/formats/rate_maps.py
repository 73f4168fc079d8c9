"""A tagger's efficiencies and mistag rates against pT, as its folder stores them."""

import gzip
from pathlib import Path
from typing import Self

from toptag.schema import Model

RATES_FILE = "rates.json.gz"


class RateCurve(Model):
    """The share of one kind of jet that passes one cut."""

    inputs: str
    """The input case."""
    score: str
    working_point: str
    origin: str
    """A class, such as "qcd" or "top", or one with "_contained" after it."""
    edges: list[float]
    """Of the pT bins, in GeV."""
    rates: list[float]
    lows: list[float]
    highs: list[float]
    """The ends of the statistical intervals, at 68%."""
    variations: dict[str, float]
    """By name, how many times as often another generator's jets pass."""


class RateMaps(Model):
    curves: list[RateCurve]

    @classmethod
    def unpack(cls, content: bytes) -> Self:
        return cls.model_validate_json(gzip.decompress(content))

    def write(self, folder: Path) -> None:
        (folder / RATES_FILE).write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))

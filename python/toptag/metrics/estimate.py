"""A measured figure with its interval."""

import math
from collections.abc import Callable

from toptag.schema import Model

TAIL = 0.158655
"""Each side of a 68% interval."""
LIMIT_TAIL = 0.05
WANTED_PRECISION = 0.2
"""The relative error for which reports say how many events are needed."""


def _limit(high: float) -> float:
    """The 95% limit of a share of none, from the upper end of its 68% interval."""
    return float(1 - (1 - high) ** math.log(LIMIT_TAIL, TAIL))


def _two_digits(value: float, rounding: Callable[[float], int]) -> str:
    """Whole numbers keep all their digits."""
    decimals = max(0, 1 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{rounding(value * 10**decimals) / 10**decimals:,.{decimals}f}"


class Measured(str):
    """An estimate as text, which remembers its unrounded value and ends."""

    numbers: tuple[float | None, ...]


class Estimate(Model):
    """`value` with its 68% interval. With only `low`, a 95% lower limit; with nothing, unknown."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return self.text()

    def text(self, scale: float = 1) -> Measured:
        """The figure times `scale`, rounded to two digits of its error."""
        text = Measured(self._rounded(scale))
        text.numbers = tuple(x and x * scale for x in (self.value, self.low, self.high))
        return text

    def _rounded(self, scale: float) -> str:
        if self.low is None:
            return "n/a"
        if self.value is None:
            return f"> {_two_digits(self.low * scale, math.floor)}"
        if self.high is None:
            return f"{self.value * scale:,.2f} (> {self.low * scale:,.2f})"
        down, up = (self.value - self.low) * scale, (self.high - self.value) * scale
        if down == up == 0:
            return f"{self.value * scale:,g}"
        # A share of none, or of all. These limits follow from the binomial interval.
        if self.value == 0 and self.high <= 1:
            return f"< {_two_digits(_limit(self.high) * scale, math.ceil)}"
        if self.value == self.high == 1:
            missing = _limit(1 - self.low) * scale
            return f"> {scale - float(_two_digits(missing, math.ceil)):.10g}"
        decimals = max(0, 1 - math.floor(math.log10(max(down, up))))
        value, minus, plus = (f"{x:,.{decimals}f}" for x in (self.value * scale, down, up))
        return f"{value} ± {plus}" if minus == plus else f"{value} +{plus} -{minus}"

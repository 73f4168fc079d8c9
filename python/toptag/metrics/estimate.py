"""A measured figure with its interval."""

import math

from toptag.schema import Model

TAIL = 0.158655
"""Each side of a 68% interval."""
LIMIT_TAIL = 0.05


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
            return f"> {self.low * scale:,.0f}"
        if self.high is None:
            return f"{self.value * scale:,.2f} (> {self.low * scale:,.2f})"
        down, up = (self.value - self.low) * scale, (self.high - self.value) * scale
        decimals = max(0, 1 - math.floor(math.log10(max(down, up, 1e-6))))
        value, minus, plus = (f"{x:,.{decimals}f}" for x in (self.value * scale, down, up))
        return f"{value} ± {plus}" if minus == plus else f"{value} +{plus} -{minus}"

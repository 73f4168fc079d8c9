"""The look that all plots share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from toptag.arrays import Floats
from toptag.metrics.estimate import Estimate

# Petroff's ten colours, which readers with colour blindness can tell apart (arXiv:2107.02270).
COLOURS = (
    "#3f90da", "#bd1f01", "#ffa90e", "#832db6", "#94a4a2",
    "#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd",
)  # fmt: skip
TOP_COLOUR, QCD_COLOUR = COLOURS[1], COLOURS[0]
SETTINGS: dict[Any, Any] = {
    "font.size": 11,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "pdf.fonttype": 42,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
}


def plot_style() -> AbstractContextManager[None]:
    return mpl.rc_context(SETTINGS)


def panels(
    rows: int, columns: int, size: tuple[float, float] = (4.6, 3.8), **shared: Any
) -> tuple[Figure, Any]:
    """A figure and its two-dimensional array of axes, each of `size` inches."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def line(index: int) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": "--" if index >= len(COLOURS) else "-",
    }


def literal(text: str) -> str:
    """A user's text as matplotlib will show it, not as mathematics or a hidden legend entry."""
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def bands(estimates: Sequence[Estimate]) -> Floats:
    """Rows of values, lower ends and upper ends, with NaN for what is unknown."""
    return np.array([[e.value, e.low, e.high] for e in estimates], dtype=np.float64).T

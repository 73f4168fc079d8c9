"""From a jet file's columns to the constituents that the C++ core builds inputs from."""

from collections.abc import Mapping

import numpy as np

from toptag._kernels import JetViews
from toptag.arrays import Column


def views_from_columns(columns: Mapping[str, Column], view: str, radius: float) -> JetViews:
    def lists(name: str) -> tuple[Column, ...]:
        directions = (columns[f"{name}_{field}"] for field in ("pt", "eta", "phi"))
        optional = (columns.get(f"{name}_{field}", np.empty(0)) for field in ("charge", "mass"))
        return columns[f"n_{name}"], *directions, *optional

    return JetViews(view, radius, lists(view), lists(f"{view}_subjet"), lists("bjet"))

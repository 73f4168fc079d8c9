"""What the public functions accept as paths, pT windows, choices and thread counts."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from toptag._base import Error, matching_paths
from toptag.cores import default_threads

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Window = tuple[float, float]
Process = Literal["top", "qcd", "bottom", "w", "z", "higgs", "leptonic_top", "zprime"]
RecipeName = Literal["paper", "budget"]
HardRange = Literal["wide", "paper", "window"]
Shower = Literal["pythia", "herwig"]


def as_list(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def expand_paths(patterns: Paths, relative_to: Path = Path()) -> list[Path]:
    """The named files in the order given, each glob pattern replaced by its sorted matches."""
    paths = [path for each in as_list(patterns) for path in matching_paths(each, relative_to)]
    if not paths:
        raise Error("No input file was given.")
    return paths


def checked_window(pt: Window) -> Window:
    low, high = map(float, pt)
    if not 0 < low < high < math.inf:
        raise Error(f"The pT window {low:g} to {high:g} GeV is impossible. Give 0 < low < high.")
    return low, high


def require_btag_bit(bit: int | None) -> None:
    """The core checks the upper end, but would take -1 to mean that the bit is left open."""
    if bit is not None and bit < 0:
        raise Error(f"There is no BTag bit {bit}. Give 0 to 31.")


def thread_count(threads: int | None, processes: int = 1) -> int:
    """`threads`, or the default for each of `processes` that share this machine."""
    if threads is None:
        return default_threads(processes)
    if threads < 1:
        raise Error(f"Cannot run on {threads} threads. Give 1 or more.")
    return threads


def root_threads(threads: int | None) -> int:
    """`threads` for the C++ event loop, where 0 follows ROOT's own setting."""
    return 0 if threads is None else thread_count(threads)

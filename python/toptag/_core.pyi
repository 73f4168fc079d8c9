from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toptag._kernels import JetViews

ORIGINS: tuple[str, ...]

class Bdt:
    inputs: list[str]
    def __init__(self, xml: Path, /) -> None: ...
    def score(self, inputs: NDArray[np.float32], /) -> NDArray[np.float32]: ...

class OnnxNetwork:
    def __init__(self, model: bytes, view: str, radius: float, /) -> None: ...
    def probabilities(self, jets: JetViews, /) -> NDArray[np.float32]: ...

class TagSummary:
    outputs: list[Path]
    events: int
    withheld_events: int
    jets: int
    scored: int
    out_of_range: int
    without_view: int
    passed: list[int]
    held_out_weight: float

def delphes_contents(path: Path, /) -> tuple[int, list[tuple[str, str]], str]: ...
def make_jets(
    view: str, /, *arrays_and_radius: NDArray[Any] | float
) -> dict[str, NDArray[Any]]: ...
def extract(
    events: Sequence[Path],
    output: Path,
    label: str,
    pt: tuple[float, float],
    radius: float,
    leading: bool,
    constituents: str,
    btag_branch: str,
    btag_bit: int,
    xsec: float | None,
    threads: int,
    progress: Callable[[int, int], None],
    /,
) -> str: ...
def tag(
    events: Sequence[Path],
    output: Path,
    taggers: Sequence[Path],
    min_pt: float,
    extrapolate: bool,
    held_out: bool,
    btag_branch: str | None,
    btag_bit: int | None,
    threads: int,
    progress: Callable[[int, int], None],
    /,
) -> TagSummary: ...

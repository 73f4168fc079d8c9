import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toptag._base import JetBatch, JetDefinition, Scorer, TaggerFolder

class Bdt:
    inputs: list[str]
    def __init__(self, xml: Path, /) -> None: ...
    def score(self, inputs: NDArray[np.float32], /) -> NDArray[np.float32]: ...

def load_scorer(folder: TaggerFolder, /) -> Scorer: ...
def delphes_contents(name: str | Path, /) -> tuple[int, list[tuple[str, str]], str, str]: ...
def make_jets(
    lists: JetBatch, definition: JetDefinition, entries: NDArray[np.int64], /
) -> dict[str, NDArray[Any]]: ...
def no_tops() -> dict[str, NDArray[Any]]: ...
def kind_of(pid: NDArray[Any], charge: NDArray[Any], /) -> NDArray[np.int8]: ...
def write_jets(
    output: str | os.PathLike[str],
    blocks: Iterable[tuple[str, list[tuple[str, str, NDArray[Any]]]]],
    describe: Callable[[], str],
    /,
) -> str: ...
def may_have_branch(path: Path, tree: str, branch: str, /) -> bool: ...
def extract(
    events: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    label: str,
    definition: JetDefinition,
    xsec: float | None,
    threads: int,
    progress: Callable[[int, int], None],
    /,
) -> str: ...
def tag(
    events: Sequence[str | os.PathLike[str]],
    output: str,
    scorers: Sequence[Scorer],
    min_pt: float,
    extrapolate: bool,
    held_out: bool,
    btag_branch: str | None,
    btag_bit: int | None,
    pile_up: str | None,
    track_resolution: str | None,
    truth: bool,
    threads: int,
    progress: Callable[[int, int], None],
    /,
) -> dict[str, Any]: ...

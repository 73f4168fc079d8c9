"""`Tagger`: a loaded tagger folder."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from toptag._kernels import Error
from toptag.arguments import PathLike, Window, thread_count
from toptag.arrays import Keys, Scores
from toptag.extensions import needs_root
from toptag.taggers.manifest import BDT_FILE, EVENTS_FILE, Manifest

if TYPE_CHECKING:
    from toptag._core import Bdt
    from toptag.jets.table import Jets

BDT_ROWS_PER_TASK = 50_000


class Tagger:
    """A trained tagger. It can stand wherever the path of its folder is expected."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.manifest = Manifest.read(self.path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        low, high = self.pt
        return (
            f"<Tagger: {self.name} for {low:g}-{high:g} GeV, R = {self.radius:g}, in {self.path}>"
        )

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def radius(self) -> float:
        return self.manifest.jets.radius

    @property
    def pt(self) -> Window:
        """The range in GeV that it was trained on."""
        return self.manifest.jets.pt

    @property
    def working_points(self) -> dict[str, float]:
        """The lowest passing score of each working point. Empty until it is calibrated."""
        return {name: point.cut for name, point in self.manifest.working_points.items()}

    @property
    def seen_events(self) -> Keys:
        """The sorted keys of the events that it was trained or calibrated on."""
        return np.fromfile(self.path / EVENTS_FILE, dtype="<u8")

    def score(
        self, jets: "Jets | PathLike", *, threads: int | None = None, extrapolate: bool = False
    ) -> Scores:
        """One score a jet, higher for more top-like ones. A BDT's lie in [-1, 1].

        A jet outside the tagger's pT range gets NaN, unless `extrapolate`.
        """
        from toptag.jets.table import Jets

        jets = jets if isinstance(jets, Jets) else Jets(jets)
        self.check_fit(jets)
        pt = jets["pt"].astype(np.float64)
        wanted = extrapolate | ((pt >= self.pt[0]) & (pt < self.pt[1]))
        scores = np.full(len(jets), np.nan, dtype=np.float32)
        if wanted.any():
            scores[wanted] = self._score(
                jets if wanted.all() else jets[wanted], thread_count(threads)
            )
        return scores

    def check_fit(self, jets: "Jets") -> None:
        """Refuse jets that were not built as the tagger's own."""
        own, record = self.manifest.jets, jets.record
        remedy = None
        if record.radius != own.radius:
            remedy = f"--radius {own.radius:g}, not {record.radius:g}"
        elif record.views[0] != own.constituents:
            remedy = f"--constituents {own.constituents}, not {record.views[0]}"
        elif (
            self.manifest.bdt
            and "btag" in self.manifest.bdt.inputs
            and record.btag_branch == "none"
        ):
            remedy = "a --btag-branch, not none"
        if remedy:
            raise Error(f"{jets.path} does not fit the tagger {self.path}. Extract with {remedy}.")

    @cached_property
    def _bdt(self) -> "Bdt":
        with needs_root("Scoring with a BDT"):
            from toptag._core import Bdt
        return Bdt(self.path / BDT_FILE)

    def _score(self, jets: "Jets", threads: int) -> Scores:
        inputs = jets.matrix(self._bdt.inputs)
        if len(inputs) <= BDT_ROWS_PER_TASK or threads == 1:
            return self._bdt.score(inputs)
        with ThreadPoolExecutor(threads) as pool:
            parts = np.array_split(inputs, len(inputs) // BDT_ROWS_PER_TASK + 1)
            return np.concatenate(list(pool.map(self._bdt.score, parts)))


def load(path: PathLike) -> Tagger:
    """Open a tagger folder. Nothing in it is executed."""
    return path if isinstance(path, Tagger) else Tagger(path)

"""`Tagger`: a loaded tagger folder."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from toptag._kernels import Error
from toptag.arguments import PathLike, Window, thread_count
from toptag.arrays import Keys, Scores
from toptag.extensions import needs_root, require_torch
from toptag.progress import progress_bar
from toptag.taggers.manifest import BDT_FILE, EVENTS_FILE, WEIGHTS_FILE, Manifest
from toptag.taggers.variants import NETWORK_INPUT, variant_named

if TYPE_CHECKING:
    from toptag._core import Bdt
    from toptag.jets.pool import Pool
    from toptag.jets.table import Jets
    from toptag.nn.scoring import Scorer

BDT_ROWS_PER_TASK = 8192


class Tagger:
    """A trained tagger. It can stand wherever the path of its folder is expected."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.manifest = Manifest.read(self.path)
        self.variant = variant_named(self.manifest.name)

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

    @property
    def network_identity(self) -> str | None:
        """Equal for taggers that have the same trained network."""
        network = self.variant.network
        return f"{network.name}-{self.manifest.files[WEIGHTS_FILE]}" if network else None

    def score(
        self, jets: "Jets | PathLike", *, threads: int | None = None, extrapolate: bool = False
    ) -> Scores:
        """One score a jet, higher for more top-like ones: a BDT's -1 to 1, a network's 0 to 1.

        A jet outside the tagger's pT range gets NaN, unless `extrapolate`. So does one without
        towers if the network reads towers.
        """
        from toptag.jets.table import Jets

        jets = jets if isinstance(jets, Jets) else Jets(jets)
        self.check_fit(jets)
        pt = jets["pt"].astype(np.float64)
        wanted = extrapolate | ((pt >= self.pt[0]) & (pt < self.pt[1]))
        scores = np.full(len(jets), np.nan, dtype=np.float32)
        jets = jets if wanted.all() else jets[wanted]
        output = self.network_output(jets, threads) if self.variant.network else None
        scores[wanted] = self.final_scores(jets, output, threads)
        return scores

    def check_fit(self, jets: "Jets") -> None:
        """Refuse jets that were not built as the tagger's own."""
        own, record = self.manifest.jets, jets.record
        for view in self.variant.views:
            jets.require_view(view)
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
    def scorer(self) -> "Scorer":
        """The network, loaded on first use."""
        require_torch("Scoring with a network")
        from toptag.nn.scoring import Scorer
        from toptag.nn.storage import load_network

        assert self.variant.network
        return Scorer(load_network(self.variant.network, self.path))

    def network_output(self, jets: "Jets | Pool", threads: int | None) -> Scores:
        """The network's top probabilities."""
        assert self.variant.network
        views = jets.view(self.variant.network.view)
        with progress_bar(f"Scoring with {self.variant.network.name}", len(jets)) as bar:
            return self.scorer.probabilities(views, thread_count(threads), bar.advance)

    def final_scores(
        self, jets: "Jets | Pool", network_output: Scores | None, threads: int | None
    ) -> Scores:
        """The scores, given `network_output`. Stacks on one network can share that."""
        if self.variant.bdt is None:
            assert network_output is not None
            return network_output
        columns: list[Any] = [
            network_output if name == NETWORK_INPUT else jets[name] for name in self._bdt.inputs
        ]
        starts = range(0, max(len(jets), 1), BDT_ROWS_PER_TASK)

        def score(start: int) -> Scores:
            rows = np.array([column[start : start + BDT_ROWS_PER_TASK] for column in columns])
            return self._bdt.score(rows.T)

        if len(starts) == 1:
            return score(0)
        with ThreadPoolExecutor(thread_count(threads)) as pool:
            return np.concatenate(list(pool.map(score, starts)))

    @cached_property
    def _bdt(self) -> "Bdt":
        with needs_root("Scoring with a BDT"):
            from toptag._core import Bdt
        return Bdt(self.path / BDT_FILE)


def load(path: PathLike) -> Tagger:
    """Open a tagger folder. Nothing in it is executed."""
    return path if isinstance(path, Tagger) else Tagger(path)

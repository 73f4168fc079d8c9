"""`Tagger`: a loaded tagger folder."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from toptag._kernels import Error, JetViews, tagger_folder
from toptag.arguments import PathLike, Window, thread_count
from toptag.arrays import Keys, Scores
from toptag.extensions import has_root_parts, has_torch, needs_root, require_torch
from toptag.progress import progress_bar
from toptag.taggers.manifest import BDT_FILE, EVENTS_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest
from toptag.taggers.variants import NETWORK_INPUT, variant_named

if TYPE_CHECKING:
    from toptag._core import Bdt, OnnxNetwork
    from toptag.jets.pool import Pool
    from toptag.jets.table import Jets
    from toptag.nn.scoring import Scorer

JETS_IN_MEMORY = 16_384
BDT_ROWS_PER_TASK = 8192
CORE_ROWS_PER_TASK = 64  # The largest graphs then take a second, which Ctrl-C waits for.


class Tagger:
    """A trained tagger. It can stand wherever the path of its folder is expected."""

    def __init__(self, path: PathLike) -> None:
        self.path = tagger_folder(path)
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
        elif self._reads_btag and record.btag_branch == "none":
            remedy = "a --btag-branch, not none (for arrays, give bjets)"
        elif self._reads_bjets and own.btag_branch == "none" != record.btag_branch:
            remedy = "--btag-branch none"
        if remedy:
            raise Error(f"{jets.path} does not fit the tagger {self.path}. Extract with {remedy}.")
        if self._reads_bjets:
            jets.require_bjets()

    @property
    def _reads_bjets(self) -> bool:
        return bool(self.variant.network and self.variant.network.reads_bjets)

    @property
    def _reads_btag(self) -> bool:
        in_bdt = bool(self.manifest.bdt and "btag" in self.manifest.bdt.inputs)
        return in_bdt or (self._reads_bjets and self.manifest.jets.btag_branch != "none")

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
        from toptag.jets.views import gathered

        assert self.variant.network
        blocks = jets.view_blocks(self.variant.network.view)
        output = np.empty(len(jets), np.float32)
        with progress_bar(f"Scoring with {self.variant.network.name}", len(jets)) as bar:
            score = self._core_probabilities if self._scores_in_core else self.scorer.probabilities
            for places, views in gathered(blocks, JETS_IN_MEMORY):
                output[places] = score(views, thread_count(threads), bar.advance)
        return output

    @property
    def _scores_in_core(self) -> bool:
        assert self.variant.network
        outruns = self.variant.network.core_outruns
        if not outruns or not has_root_parts():
            return False
        if outruns == "torch" or not has_torch():
            return True
        from toptag.nn.hardware import choose_device

        return choose_device().type == "cpu"

    @cached_property
    def _core_network(self) -> "OnnxNetwork":
        with needs_root("Scoring with a network"):
            from toptag._core import OnnxNetwork

        assert self.variant.network
        model = (self.path / ONNX_FILE).read_bytes()
        return OnnxNetwork(model, self.variant.network.view, self.radius)

    def _core_probabilities(
        self, jets: JetViews, threads: int, advance: Callable[[int], None]
    ) -> Scores:
        network = self._core_network

        def score(rows: slice) -> Scores:
            found = network.probabilities(jets.take(np.arange(rows.start, rows.stop)))
            advance(len(found))
            return found

        return _in_tasks(score, len(jets), CORE_ROWS_PER_TASK, threads)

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

        def score(rows: slice) -> Scores:
            return self._bdt.score(np.array([column[rows] for column in columns]).T)

        return _in_tasks(score, len(jets), BDT_ROWS_PER_TASK, thread_count(threads))

    @cached_property
    def _bdt(self) -> "Bdt":
        with needs_root("Scoring with a BDT"):
            from toptag._core import Bdt
        return Bdt(self.path / BDT_FILE)


def _in_tasks(score: Callable[[slice], Scores], count: int, per_task: int, threads: int) -> Scores:
    if count <= per_task:
        return score(slice(0, count))
    tasks = (slice(start, min(start + per_task, count)) for start in range(0, count, per_task))
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(score, tasks)))


def load(path: PathLike) -> Tagger:
    """Open a tagger folder, or "default" or "default-R1.2". Nothing in it is executed."""
    return path if isinstance(path, Tagger) else Tagger(path)

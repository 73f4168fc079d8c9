"""`Tagger`: a loaded tagger folder."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from toptag._base import EVENTS_FILE, JETS_FILE, JetBatch, Scorer, TaggerFolder
from toptag.arguments import PathLike, Window, thread_count
from toptag.arrays import Keys, Scores
from toptag.extensions import has_root_parts, may_have_gpu, needs_root, require_torch
from toptag.formats.classes import MAIN_SCORE
from toptag.formats.manifest import WEIGHTS_FILE, Manifest
from toptag.progress import progress_bar
from toptag.taggers.variants import VARIANTS, Variant, variant_named

if TYPE_CHECKING:
    from toptag.jets.batches import Request
    from toptag.jets.pool import Pool
    from toptag.jets.seen import Seen
    from toptag.jets.table import Jets
    from toptag.nn.inference import TorchRunner
    from toptag.nn.network import Network

JETS_IN_MEMORY = 16_384
FINAL_ROWS_PER_TASK = 8192
NETWORK_ROWS_PER_TASK = 64  # The largest graphs then take a second, which Ctrl-C waits for.


class Tagger:
    """A trained tagger. It can stand wherever the path of its folder is expected.

    The folder is read whole at once, so nothing that later happens to it changes this object.
    """

    def __init__(self, path: PathLike) -> None:
        self.folder = TaggerFolder(path)
        self.path = self.folder.path.absolute()
        self.manifest = Manifest.parse(self.folder.description(), self.path)

    def __getstate__(self) -> dict[str, Any]:
        return {"folder": self.folder, "path": self.path, "manifest": self.manifest}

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
    def variant(self) -> Variant:
        return variant_named(self.name)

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
        return self.folder.seen(EVENTS_FILE)

    @property
    def seen(self) -> "Seen":
        from toptag.jets.seen import Seen

        return Seen(self.seen_events, self.folder.seen(JETS_FILE))

    @property
    def network_identity(self) -> str | None:
        """Equal for taggers that have the same trained network."""
        if self.manifest.network is None:
            return None
        files = self.manifest.files
        return f"{self.name.partition('+')[0]}-{files.get(WEIGHTS_FILE, files)}"

    def copy_files(self, folder: Path, leaving: str | None = None) -> None:
        """Write all its files but the manifest, and but the one called `leaving`."""
        for name in self.manifest.files.keys() - {leaving}:
            (folder / name).write_bytes(self.folder.file(name))

    def score(
        self, jets: "Jets | PathLike", *, threads: int | None = None, extrapolate: bool = False
    ) -> Scores:
        """One score a jet, higher for more top-like ones: a BDT's -1 to 1, a network's 0 to 1.

        A jet outside the tagger's pT range gets NaN, unless `extrapolate`. So does one beyond
        |eta| = 2, and one without towers if the network reads towers.
        """
        return self.scores(jets, threads=threads, extrapolate=extrapolate)[MAIN_SCORE]

    def scores(
        self, jets: "Jets | PathLike", *, threads: int | None = None, extrapolate: bool = False
    ) -> dict[str, Scores]:
        """As `score`, for each of the tagger's scores by name."""
        from toptag.jets.table import Jets

        thread_count(threads)
        jets = jets if isinstance(jets, Jets) else Jets(jets)
        self.check_fit(jets)
        wanted = extrapolate | self.manifest.jets.covers(jets["pt"])
        if len(jets) and not wanted.any():
            warnings.warn(
                f"{jets.path}: no jet lies in the tagger's range of {self.pt[0]:g}-{self.pt[1]:g} "
                f"GeV, so all scores are NaN. Their median pT is {np.median(jets['pt']):.3g}.",
                stacklevel=3,
            )
        table = np.full((len(self.manifest.scores), len(jets)), np.nan, dtype=np.float32)
        jets = jets if wanted.all() else jets[wanted]
        output = self.network_scores(jets, threads) if self.manifest.network else None
        table[:, wanted] = self.final_scores(jets, output, threads).T
        return dict(zip(self.manifest.scores, table, strict=True))

    def check_fit(self, jets: "Jets") -> None:
        """Refuse jets for which its scores and cuts do not hold."""
        from toptag.jets.pile_up import require_fitting_pile_up

        self.check_readable(jets)
        is_from_delphes = jets.record.inputs and not jets.data_set
        if is_from_delphes:
            self.folder.check_takes_towers(jets.path)
        rho = self.folder.rho_for(len(jets) // 2)  # An event has about two.
        require_fitting_pile_up(jets, self.manifest.jets.pile_up, rho, self.folder.path.name)

    def check_readable(self, jets: "Jets") -> None:
        """Refuse jets that were not built as the tagger's own, or lack what it reads."""
        collections, columns = self.folder.collections(), self.folder.columns()
        reads_btag = "bjet" in collections or "btag" in columns
        jets.require_in_data_set(self.manifest.jets.views, reads_btag)
        self.folder.check_fit(jets.record.definition, jets.path)
        jets.require(collections, columns)

    @property
    def request(self) -> "Request":
        """What its network reads."""
        from toptag.jets.batches import Request

        assert self.manifest.network
        return Request.of(self.manifest.network.inputs.view, self.folder.collections())

    @cached_property
    def scorer(self) -> Scorer:
        """The C++ core's. In the build without ROOT, it has the steps after the network alone."""
        if not has_root_parts() and not self.manifest.bdt:
            return Scorer(self.folder)
        with needs_root("Scoring with a BDT"):
            from toptag._core import load_scorer
        return load_scorer(self.folder)

    def torch_network(self) -> "Network":
        """A copy of its network, on the CPU."""
        require_torch("This use of a network")
        from toptag.nn.storage import load_network

        assert self.variant.network
        weights = self.folder.file(WEIGHTS_FILE)
        return load_network(self.variant.network, len(self.manifest.classes), weights)

    @cached_property
    def _torch_runner(self) -> "TorchRunner | None":
        """Torch runs the network on a GPU, and where the core cannot."""
        kind = VARIANTS[self.name].network if self.name in VARIANTS else None
        if has_root_parts() and not (kind and kind.gains_from_gpu and may_have_gpu()):
            return None
        network = self.torch_network()
        from toptag.nn.hardware import choose_device
        from toptag.nn.inference import TorchRunner

        if (device := choose_device()).type == "cpu" and has_root_parts():
            return None
        return TorchRunner(network.to(device))

    def network_scores(self, jets: "Jets | Pool", threads: int | None) -> Scores:
        """Its network's, of shape (jets, scores)."""
        from toptag.jets.batches import gathered

        output = np.empty((len(jets), len(self.manifest.scores)), np.float32)
        with progress_bar(f"Scoring with {self.name.partition('+')[0]}", len(jets)) as bar:
            for places, batch in gathered(jets.blocks(self.request), JETS_IN_MEMORY):
                output[places] = self._run_network(batch, thread_count(threads), bar.advance)
        return output

    def _run_network(self, jets: JetBatch, threads: int, advance: Callable[[int], None]) -> Scores:
        scorer = self.scorer
        if self._torch_runner:
            return scorer.class_ratios(self._torch_runner.probabilities(jets, threads, advance))

        def score(rows: slice) -> Scores:
            found = scorer.network_scores(jets.take(np.arange(rows.start, rows.stop)))
            advance(len(found))
            return found

        return _in_tasks(score, len(jets), NETWORK_ROWS_PER_TASK, threads)

    def final_scores(
        self, jets: "Jets | Pool", network_scores: Scores | None, threads: int | None
    ) -> Scores:
        """Of shape (jets, scores). Stacks on one network can share its `network_scores`."""
        scorer, columns = self.scorer, [jets[name] for name in self.folder.columns()]
        before = np.empty((len(jets), 0), np.float32) if network_scores is None else network_scores

        def score(rows: slice) -> Scores:
            return scorer.final_scores([column[rows] for column in columns], before[rows])

        return _in_tasks(score, len(jets), FINAL_ROWS_PER_TASK, thread_count(threads))


def _in_tasks(score: Callable[[slice], Scores], count: int, per_task: int, threads: int) -> Scores:
    if count <= per_task:
        return score(slice(0, count))
    tasks = (slice(start, min(start + per_task, count)) for start in range(0, count, per_task))
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(score, tasks)))


def load(path: PathLike) -> Tagger:
    """Open a tagger folder, or "default" or "default-R1.2". Nothing in it is executed."""
    return path if isinstance(path, Tagger) else Tagger(path)

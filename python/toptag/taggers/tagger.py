"""`Tagger`: a loaded tagger folder."""

import warnings
import zlib
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from toptag._base import Error, JetBatch, Scorer, TaggerFolder
from toptag.arguments import PathLike, Window, thread_count
from toptag.arrays import Column, Keys, Mask, Scores
from toptag.extensions import has_root_parts, may_have_gpu, needs_root, require_torch
from toptag.formats.classes import MAIN_SCORE
from toptag.formats.manifest import WEIGHTS_FILE, Equalising, Manifest
from toptag.formats.offers import BTAGS, TRACKS, Offer
from toptag.nn.kinds import NetworkKind, kind_of
from toptag.progress import progress_bar
from toptag.taggers.variants import Variant, variant_named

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
        return self.seen.events

    @property
    def seen(self) -> "Seen":
        from toptag.jets.seen import Seen

        return Seen.union([self.trained_on, self.calibrated_on])

    @property
    def trained_on(self) -> "Seen":
        from toptag.jets.seen import TRAINING_FILES, Seen

        return Seen(*map(self.folder.seen, TRAINING_FILES))

    @property
    def calibrated_on(self) -> "Seen":
        from toptag.jets.seen import CALIBRATION_FILES, Seen

        return Seen(*map(self.folder.seen, CALIBRATION_FILES))

    @property
    def equalising(self) -> Equalising | None:
        return self.manifest.network.equalising if self.manifest.network else None

    @property
    def is_equalised(self) -> bool:
        """Whether its final scores are, which those of a stack's BDT are not."""
        return bool(self.equalising and not self.manifest.bdt)

    def column_of(self, signal: str) -> int:
        """The place of that class's score among its scores."""
        signals = [score.signal for score in self.manifest.scores.values()]
        if signal not in signals:
            raise Error(
                f"{self.path}: it has no score for {signal} jets, only for: {' '.join(signals)}. "
                "Choose one of those as the signal, or another tagger."
            )
        return signals.index(signal)

    def cuts_on(self, score: str) -> dict[str, float]:
        """The working points that hold for a score. Those of an equalised tagger hold for all."""
        points = self.manifest.working_points.items()
        return {name: each.cut for name, each in points if self.is_equalised or each.score == score}

    @property
    def network_identity(self) -> str | None:
        """Equal for taggers whose networks give the same scores."""
        if self.manifest.network is None:
            return None
        files, network = self.manifest.files, self.manifest.network
        identity = f"{self.name.partition('+')[0]}-{files.get(WEIGHTS_FILE, files)}"
        if network.optional or network.equalising:
            use = network.model_dump_json(include={"optional", "equalising"})
            identity += f"-{zlib.crc32(use.encode())}"
        return identity

    @property
    def network_kind(self) -> NetworkKind | None:
        """None without a network, or with one that only its ONNX model describes."""
        network = self.manifest.network
        return kind_of(self.name.partition("+")[0], network.inputs) if network else None

    def copy_files(self, folder: Path, only: Collection[str] | None = None) -> None:
        """Write all its files but the manifest, or `only` some."""
        for name in self.manifest.files:
            if only is None or name in only:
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
        table[:, wanted] = self.score_table(jets, jets.offer, threads).T
        return dict(zip(self.manifest.scores, table, strict=True))

    def apply(
        self, jets: "Jets | PathLike", *, threads: int | None = None, extrapolate: bool = False
    ) -> dict[str, Column]:
        """By the friend tree's names: scores, working points, p-values and mistag chances."""
        from toptag.jets.table import Jets

        jets = jets if isinstance(jets, Jets) else Jets(jets)
        scores = self.scores(jets, threads=threads, extrapolate=extrapolate)
        passes = {
            name: scores[point.score] >= np.float32(point.cut)
            for name, point in self.manifest.working_points.items()
        }
        if not (self.manifest.qcd_tables and "softdrop_mass" in jets.columns):
            return {**scores, **passes}
        table = np.stack(list(scores.values()), axis=1)
        tracks = None
        if TRACKS in jets.offer:  # A jet without any is scored as those of a file without.
            tracks = np.asarray(np.any(jets["eflow_d0_error"] > 0, axis=1))
        return {**scores, **passes, **self.qcd_shares(jets, table, jets.offer, tracks)}

    def qcd_shares(
        self, jets: "Jets | Pool", table: Scores, offer: Offer, tracks: Mask | None = None
    ) -> dict[str, Scores]:
        """The p-values and mistag chances of jets that have this `score_table`."""
        tracks = np.full(len(jets), TRACKS in offer) if tracks is None else tracks
        shares = self.scorer.qcd_shares(
            tracks, BTAGS in offer, jets["pt"], jets["softdrop_mass"], table
        )
        return dict(zip(self.scorer.qcd_share_names(), shares.T, strict=True))

    def score_table(self, jets: "Jets | Pool", offer: Offer, threads: int | None) -> Scores:
        """Of shape (jets, scores), for jets of any pT, had they no more than this offer."""
        output = None
        if self.manifest.network:
            output = self._through_network(jets, offer, threads, self.scorer.network_scores)
        return self.final_scores(jets, output, threads)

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
        jets.require_in_data_set(self.manifest.jets.views, self.folder.needs_btag())
        self.folder.check_fit(jets.record.definition, jets.path)
        jets.require(self.folder.collections([*jets.offer]), self.folder.columns())

    @property
    def optional(self) -> Offer:
        """What its network reads where jets offer it: "tracks", "btags" and "kinds"."""
        return frozenset(self.manifest.network.optional if self.manifest.network else ())

    def request(self, offer: Offer) -> "Request":
        """What its network reads of jets with this offer."""
        from toptag.jets.batches import Request

        assert self.manifest.network
        return Request.of(self.manifest.network.inputs.view, self.folder.collections([*offer]))

    def inputs(self, jets: "Jets") -> dict[str, Scores]:
        """What its network reads, by the names in its ONNX model. Select a batch of jets first."""
        if self.manifest.network is None:
            raise Error(f"{self.path}: a {self.name} has no network. It reads columns of the jets.")
        self.check_readable(jets)
        builder = self.manifest.network.inputs
        return jets.batch(self.request(jets.offer)).inputs(builder.builder, builder.version)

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

        if (kind := self.network_kind) is None:
            raise Error(
                f"{self.path}: this toptag has no Torch form of its network. Upgrade toptag."
            )
        return load_network(kind, len(self.manifest.classes), self.folder.file(WEIGHTS_FILE))

    @cached_property
    def _torch_runner(self) -> "TorchRunner | None":
        """Torch runs the network on a GPU, and where the core cannot."""
        kind = self.network_kind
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
        return self._through_network(jets, jets.offer, threads, self.scorer.network_scores)

    def log_ratios(self, jets: "Jets | Pool", offer: Offer, threads: int | None) -> Scores:
        """What those come from, had the jets no more than this offer."""
        ratios = self.scorer.log_ratios
        return self._through_network(jets, offer, threads, lambda _, output: ratios(output))

    def _through_network(
        self,
        jets: "Jets | Pool",
        offer: Offer,
        threads: int | None,
        finish: Callable[[JetBatch, Scores], Scores],
    ) -> Scores:
        from toptag.jets.batches import gathered

        output = np.empty((len(jets), len(self.manifest.scores)), np.float32)
        with progress_bar(f"Scoring with {self.name.partition('+')[0]}", len(jets)) as bar:
            for places, batch in gathered(jets.blocks(self.request(offer)), JETS_IN_MEMORY):
                probabilities = self._probabilities(batch, thread_count(threads), bar.advance)
                output[places] = finish(batch, probabilities)
        return output

    def _probabilities(
        self, jets: JetBatch, threads: int, advance: Callable[[int], None]
    ) -> Scores:
        scorer = self.scorer
        if self._torch_runner:
            return self._torch_runner.probabilities(jets, threads, advance)

        def run(rows: slice) -> Scores:
            found = scorer.probabilities(jets.take(np.arange(rows.start, rows.stop)))
            advance(len(found))
            return found

        return _in_tasks(run, len(jets), NETWORK_ROWS_PER_TASK, threads)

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
    """Open a tagger folder, or a shipped one such as "default". Nothing in it is executed."""
    return path if isinstance(path, Tagger) else Tagger(path)

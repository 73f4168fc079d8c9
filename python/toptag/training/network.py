"""Training a tagger's network, and storing it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from toptag._base import Error
from toptag.formats.manifest import HANDOVER_FILE, FitSettings, NetworkEntry
from toptag.jets.batches import Request
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import build, network_class
from toptag.nn.storage import save_network
from toptag.taggers.tagger import Tagger
from toptag.training.examples import Examples
from toptag.training.loop import Fit, Fitted
from toptag.training.ranks import Ranks
from toptag.training.stream import Stream
from toptag.training.task import Task

FINE_TUNING_FACTOR = 0.25


def fit_settings(kind: NetworkKind, chosen: Mapping[str, object], fine_tunes: bool) -> FitSettings:
    """The network's recipe, with the user's choices."""
    recipe = network_class(kind).recipe
    rate = recipe.rate * (FINE_TUNING_FACTOR if fine_tunes else 1)
    defaults = {"epochs": kind.epochs, "batch_size": recipe.batch_size, "rate": rate}
    return _validated({**defaults, "seed": 0, "mixed_precision": True, **chosen})


def next_round_settings(earlier: Tagger, chosen: Mapping[str, object]) -> FitSettings:
    """Those of the earlier round, with the user's choices."""
    last = earlier.manifest.network and earlier.manifest.network.settings
    if not last or HANDOVER_FILE not in earlier.manifest.files:
        raise Error(
            f"{earlier.path}: its training is complete, so it has no next round. Fine-tune it "
            "with --start, or plan a training of several rounds with --rounds."
        )
    moved_on = {"round": last.round + 1, "begin": last.done(1)}
    settings = _validated({**last.model_dump(), **moved_on, **chosen})
    if settings.rounds < settings.round:
        raise Error(
            f"{earlier.path}: it has had {last.round} of its rounds. "
            f"Give --rounds {settings.round} or more."
        )
    return settings


def _validated(fields: Mapping[str, object]) -> FitSettings:
    try:
        return FitSettings.model_validate(fields)
    except ValidationError as problems:
        first = problems.errors()[0]
        raise Error(f"{first['loc'][0]} cannot be {first['input']}. {first['msg']}.") from None


@dataclass(frozen=True)
class NetworkJob:
    kind: NetworkKind
    settings: FitSettings
    ranks: Ranks
    threads: int
    checkpoint: Path
    start: Tagger | None

    def fit(self, training: Examples, validation: Examples) -> Fitted:
        start, classes = self.start, len(training.task.classes)
        network = start.torch_network() if start else build(self.kind, self.settings.seed, classes)
        request = Request.of(self.kind.view, self.kind.collections)
        fit = Fit(
            Stream(training, request),
            Stream(validation, request),
            self.settings,
            self.ranks,
            self.threads,
            self.checkpoint,
            start.network_identity if start else None,
            start.folder.file(HANDOVER_FILE) if start and self.settings.round > 1 else None,
        )
        return fit.run(network)

    def provenance(self, training: Examples) -> dict[str, object]:
        """What the network has learnt from."""
        own: dict[str, object] = {"network": training.counts()}
        if self.start is None:
            return own
        if self.settings.round == 1:
            return own | {"fine_tuned_from": self.start.network_identity}
        before = self.start.manifest.provenance
        kept = {key: before[key] for key in before.keys() & {"fine_tuned_from"}}
        rounds = [*before.get("earlier_rounds", ()), before["network"]]
        return own | kept | {"earlier_rounds": rounds}

    def write(self, fitted: Fitted, task: Task, folder: Path) -> NetworkEntry:
        save_network(fitted.network, folder)
        if fitted.handover:
            (folder / HANDOVER_FILE).write_bytes(fitted.handover)
        return NetworkEntry(
            inputs=self.kind.inputs,
            outputs=task.classes[fitted.network.outputs],
            settings=self.settings,
            history=fitted.history,
        )

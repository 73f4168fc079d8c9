"""Training a tagger's network, and storing it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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

# On the recipe's rate. Below so many jets it falls with their square root, since a network would
# otherwise forget the rare jets that it has learnt, and which a small sample lacks.
FINE_TUNING_FACTOR, PLENTY_OF_JETS = 0.25, 500_000


def fit_settings(kind: NetworkKind, chosen: Mapping[str, object], fine_tunes: bool) -> FitSettings:
    """The network's recipe, with the user's choices."""
    name: Any = chosen.get("recipe")
    if name is not None and name not in (known := network_class(kind).recipes):
        raise Error(f"{kind.name} has no recipe {name!r}. Choose {' or '.join(known)}.")
    recipe = network_class(kind).recipe(name)
    rate = recipe.rate * (FINE_TUNING_FACTOR if fine_tunes else 1)
    defaults = {"epochs": kind.epochs(name), "batch_size": recipe.batch_size, "rate": rate}
    return _validated(
        {**defaults, "seed": 0, "mixed_precision": True, "keeps_best": recipe.keeps_best, **chosen}
    )


def next_round_settings(earlier: Tagger, chosen: Mapping[str, object]) -> FitSettings:
    """Those of the earlier round, with the user's choices."""
    last = earlier.manifest.network and earlier.manifest.network.settings
    if not last or HANDOVER_FILE not in earlier.manifest.files:
        raise Error(
            f"{earlier.path}: its training is complete, so it has no next round. Fine-tune it "
            "with --start, or plan a training of several rounds with --rounds."
        )
    if "recipe" in chosen:
        raise Error("--after goes on with the recipe of the round before. Leave --recipe out.")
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
    has_default_rate: bool

    def settings_for(self, training: Examples) -> FitSettings:
        if not (self.start and self.has_default_rate and self.settings.round == 1):
            return self.settings
        factor = min(len(training.targets) / PLENTY_OF_JETS, 1) ** 0.5
        return self.settings.model_copy(update={"rate": self.settings.rate * factor})

    def fit(self, training: Examples, validation: Examples) -> Fitted:
        start, classes = self.start, training.task.classes
        network = build(self.kind, self.settings.seed, len(classes))
        if start:
            known = start.manifest.classes
            rows = {row: known.index(name) for row, name in enumerate(classes) if name in known}
            network.take_over(start.torch_network(), rows)
        collections = self.kind.collections(training.source.offer)
        redraws_btags = network.recipe(self.settings.recipe).smearing and "bjet" in collections
        if redraws_btags and training.source.has("small_jet_flavour"):
            collections["small_jet"] = ["pt", "eta", "phi", "flavour"]
        request = Request.of(self.kind.view, collections)
        fit = Fit(
            Stream(training, request),
            Stream(validation, request),
            self.settings_for(training),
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

    def write(self, fitted: Fitted, training: Examples, folder: Path) -> NetworkEntry:
        save_network(fitted.network, folder)
        if fitted.handover:
            (folder / HANDOVER_FILE).write_bytes(fitted.handover)
        return NetworkEntry(
            inputs=self.kind.inputs,
            outputs=training.task.classes[fitted.network.outputs],
            settings=self.settings_for(training),
            history=fitted.history,
        )

"""Training a tagger's network, and storing it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from toptag._base import Error
from toptag.formats.manifest import Epoch, FitSettings, NetworkEntry
from toptag.jets.batches import Request
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network, build, network_class
from toptag.nn.storage import save_network
from toptag.taggers.tagger import Tagger
from toptag.training.examples import Examples
from toptag.training.loop import Fit, LoadedExamples
from toptag.training.ranks import Ranks
from toptag.training.task import Task

FINE_TUNING_FACTOR = 0.25


def fit_settings(kind: NetworkKind, chosen: Mapping[str, object], fine_tunes: bool) -> FitSettings:
    """The network's recipe, with the user's choices."""
    recipe = network_class(kind).recipe
    rate = recipe.rate * (FINE_TUNING_FACTOR if fine_tunes else 1)
    defaults = {"epochs": kind.epochs, "batch_size": recipe.batch_size, "rate": rate}
    try:
        return FitSettings.model_validate({**defaults, **chosen})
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

    def fit(self, training: Examples, validation: Examples) -> tuple[Network, tuple[Epoch, ...]]:
        start, classes = self.start, len(training.task.classes)
        network = start.torch_network() if start else build(self.kind, self.settings.seed, classes)
        fit = Fit(
            *self._load(training, validation),
            self.settings,
            self.ranks,
            self.threads,
            self.checkpoint,
            start.network_identity if start else None,
        )
        return network, fit.run(network)

    def write(
        self, network: Network, history: tuple[Epoch, ...], task: Task, folder: Path
    ) -> NetworkEntry:
        save_network(network, folder)
        return NetworkEntry(
            inputs=self.kind.inputs,
            outputs=task.classes[network.outputs],
            settings=self.settings,
            history=history,
        )

    def _load(
        self, training: Examples, validation: Examples
    ) -> tuple[LoadedExamples, LoadedExamples]:
        """In one pass over the files."""
        either = training.chosen | validation.chosen
        request = Request.of(self.kind.view, self.kind.collections)
        jets = training.source.select(either).batch(request)
        first, second = (
            LoadedExamples(
                jets.take(np.flatnonzero(each.chosen[either])), each.targets, each.weights
            )
            for each in (training, validation)
        )
        return first, second

"""Training a tagger's network, and storing it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from toptag._kernels import Error
from toptag.nn.fitting import Dataset, Fit
from toptag.nn.network import Network, build, network_class
from toptag.nn.ranks import Ranks
from toptag.nn.storage import load_network, save_network
from toptag.taggers.manifest import Epoch, FitSettings, NetworkEntry
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import NetworkKind
from toptag.training.examples import Examples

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
        start = self.start
        network = (
            load_network(self.kind, start.path) if start else build(self.kind, self.settings.seed)
        )
        datasets = [self._dataset(examples) for examples in (training, validation)]
        fit = Fit(
            datasets[0],
            datasets[1],
            self.settings,
            self.ranks,
            self.threads,
            self.checkpoint,
            start.network_identity if start else None,
        )
        return network, fit.run(network)

    def write(self, fitted: tuple[Network, tuple[Epoch, ...]], folder: Path) -> NetworkEntry:
        network, history = fitted
        save_network(network, folder)
        return NetworkEntry(view=self.kind.view, settings=self.settings, history=history)

    def _dataset(self, examples: Examples) -> Dataset:
        pool = examples.pool
        return Dataset(pool.view(self.kind.view), examples.is_signal, examples.weights, pool["key"])

"""The steps that a card asks for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from toptag._base import SPLIT_SHARES, Error
from toptag.arguments import Window
from toptag.jets.table import Jets
from toptag.nn.kinds import NETWORKS, released_kind
from toptag.simulation.sample import Sample
from toptag.studies import costs
from toptag.studies.card import Bin, Card, Classes, Imported, Training
from toptag.studies.datasets import Dataset, Simulated, Supplied, jet_files
from toptag.studies.extractions import JETS_FILE, EveryRadius, Extraction, RadiusScan, Selection
from toptag.studies.steps import Step, digest, fingerprint
from toptag.taggers.tagger import load
from toptag.taggers.variants import VARIANTS
from toptag.training.importing import import_released
from toptag.training.stages import network_splits
from toptag.training.train import train

ROLES = ("train", "test", "herwig")


def _train(
    name: str, files: Sequence[Path], leading: bool, options: Mapping[str, Any], path: Path
) -> None:
    parts = map(Jets, files)
    train(
        name,
        [part[part["rank"] == 0] for part in parts] if leading else parts,
        output=path,
        **options,
    )


@dataclass(frozen=True)
class Trained:
    """A tagger to train. Its path is known from the start; its jet files, once they are made."""

    name: str
    path: Path
    datasets: Sequence[Dataset]
    options: Mapping[str, Any]
    jets_file: str
    """Its name in each of the datasets' steps."""
    leading: bool
    """Whether the leading jets must still be picked from those."""

    @property
    def is_network(self) -> bool:
        return VARIANTS[self.name].bdt is None

    def step(self) -> Step:
        # A BDT shares its machine with the other workers.
        options = self.options if self.is_network else {**self.options, "threads": 1}
        files = jet_files(self.datasets, self.jets_file)
        return Step(self.path, partial(_train, self.name, files, self.leading, options))


@dataclass
class BinPlan:
    settings: Bin
    datasets: dict[str, list[Dataset]] = field(default_factory=dict)
    """By role: the top dataset, then the QCD one; or the parts of the mixture."""
    trained: dict[str, Trained] = field(default_factory=dict)
    """With the networks that only a stack asks for."""
    imports: list[Step] = field(default_factory=list)
    taggers: dict[str, Path] = field(default_factory=dict)


class StudyPlan:
    def __init__(self, card: Card, folder: Path) -> None:
        self.card = card
        self.steps_folder = folder.absolute() / "steps"
        self._mixture = list(self._plan_mixture())
        self.bins: list[BinPlan] = []
        for settings in card.bins:  # A bin can start from an earlier one.
            self.bins.append(self._plan_bin(settings))
        self.scans: dict[Window, Simulated] = {}
        if scan := card.truth_scan:
            for pt in scan.bins:
                name = f"{pt[0]:g}-{pt[1]:g} truth scan"
                self.scans[pt] = self._simulated(
                    name, card.simulation.tops(pt), RadiusScan(pt, scan.radii), scan.tops
                )
        seeds = {each.stream: each.seed for each in self.datasets() if isinstance(each, Simulated)}
        if len(set(seeds.values())) < len(seeds):
            raise Error("Two samples of the card drew the same seed. Change its seed.")

    def datasets(self) -> list[Dataset]:
        in_bins = [
            dataset for each in self.bins for pair in each.datasets.values() for dataset in pair
        ]
        return list(
            {dataset.name: dataset for dataset in (*in_bins, *self.scans.values())}.values()
        )

    def _simulated(
        self, name: str, sample: Sample, extraction: Extraction, wanted: int, seeded_as: str = ""
    ) -> Simulated:
        events = self.card.simulation.shard_events
        stream = digest(self.card.seed, seeded_as or name)
        return Simulated(name, self.steps_folder, sample, extraction, wanted, events, stream)

    def _plan_mixture(self) -> Iterator[Dataset]:
        users = [settings for settings in self.card.bins if settings.mixture]
        for part in self.card.mixture:
            pt, radii = users[0].pt, list(dict.fromkeys(each.radius for each in users))
            sample = part.sample(pt, radii, self.card.simulation)
            extraction = EveryRadius(part.label, pt, radii)
            yield self._simulated(part.name, sample, extraction, part.jets)

    def _datasets(self, settings: Bin, role: str, classes: Classes) -> Iterator[Dataset]:
        for label, request in classes:
            name = f"{settings.name} {role} {label}"
            selection = Selection(label, settings.pt, settings.radius, settings.leading)
            if request.jets:
                sample = self.card.simulation.sample(label, settings, role)
                shared = f"{settings.name} shared {label}" * sample.shares_hard_events
                yield self._simulated(name, sample, selection, request.jets, shared)
            else:
                yield Supplied(name, self.steps_folder, request.slices, selection)

    def _plan_bin(self, settings: Bin) -> BinPlan:
        plan = BinPlan(settings, {"train": self._mixture} if settings.mixture else {})
        for role in ROLES:
            if classes := getattr(settings, role):
                plan.datasets[role] = list(self._datasets(settings, role, classes))
        for pair in zip(*(plan.datasets.get(role, ()) for role in ROLES[1:]), strict=False):
            for own, other in (pair, pair[::-1]):
                if isinstance(own, Simulated) and own.sample.shares_hard_events:
                    assert isinstance(other, Simulated)
                    own.twin = other
        for name in settings.taggers:
            plan.taggers[name] = self._plan_tagger(plan, name).path
        for name, imported in settings.all_imported.items():
            plan.taggers[name] = self._plan_import(plan, imported)
        return plan

    def _plan_tagger(self, plan: BinPlan, name: str) -> Trained:
        variant, datasets = VARIANTS[name], plan.datasets["train"]
        settings = plan.settings
        options: dict[str, Any] = {}
        for table in (self.card.training, settings.training):
            options |= table.get(name, Training()).model_dump(exclude_none=True)
        identity = [name, [dataset.key for dataset in datasets], dict(options)]
        jets_file = EveryRadius.file(settings.radius) if settings.mixture else JETS_FILE
        leading = settings.mixture and settings.leading
        identity += [jets_file] * settings.mixture + ["leading"] * leading
        if variant.network and variant.bdt:
            options["network"] = self._plan_tagger(plan, variant.network.name).path
            identity.append(options["network"].name)
        elif variant.network and settings.start:
            [earlier] = (each for each in self.bins if each.settings.name == settings.start)
            options["start"] = earlier.trained[name].path
            identity.append(options["start"].name)
        path = self.steps_folder / f"{name}-{digest(identity)}"
        return plan.trained.setdefault(
            name, Trained(name, path, datasets, options, jets_file, leading)
        )

    def _plan_import(self, plan: BinPlan, imported: Imported) -> Path:
        pt, radius = plan.settings.pt, plan.settings.radius
        if imported.tagger:
            tagger = load(imported.tagger)
            if tagger.radius != radius or not tagger.pt[0] <= pt[0] < pt[1] <= tagger.pt[1]:
                raise Error(
                    f"{tagger.path}: this tagger does not cover the bin {plan.settings.name}. "
                    "Move it to one that it does."
                )
            return imported.tagger
        assert imported.weights and imported.name
        kind = VARIANTS[imported.name].network
        builder = [released_kind(kind).builder] if kind and released_kind(kind) != kind else []
        files = [fingerprint(path) for path in (imported.weights, imported.stack) if path]
        path = self.steps_folder / f"import-{digest(imported.name, files, pt, *builder)}"
        work = partial(
            import_released, imported.weights, name=imported.name, pt=pt, stack=imported.stack
        )
        plan.imports.append(Step(path, lambda output: work(output=output)))
        return path

    def remaining_costs(self) -> list[costs.Cost]:
        remaining = [dataset.cost() for dataset in self.datasets()]
        for plan in self.bins:
            jets = {
                role: sum(dataset.expected_jets for dataset in pair)
                for role, pair in plan.datasets.items()
            }
            tested = jets.get("test", SPLIT_SHARES["test"] * jets.get("train", 0)) + jets.get(
                "herwig", 0
            )
            for name, tagger in plan.trained.items():
                left = not tagger.path.exists()
                seconds = _training_seconds(tagger, costs.USABLE_SHARE * jets["train"], tested)
                remaining.append(
                    costs.Cost(
                        f"{plan.settings.name} {name}",
                        1,
                        left,
                        left * seconds,
                        left * costs.TAGGER_BYTES,
                    )
                )
            for step in plan.imports:
                left = not step.is_done
                seconds = tested * max(kind.seconds_per_jet[1] for kind in NETWORKS)
                remaining.append(
                    costs.Cost(
                        f"{plan.settings.name} import",
                        1,
                        left,
                        left * seconds,
                        left * costs.TAGGER_BYTES,
                    )
                )
        return remaining


def _training_seconds(tagger: Trained, usable: float, tested: float) -> float:
    """Scoring the test jets included."""
    variant = VARIANTS[tagger.name]

    def jets(*splits: str) -> float:
        return float(
            min(
                usable * sum(SPLIT_SHARES[s] for s in splits),
                tagger.options.get("max_jets", usable),
            )
        )

    if variant.network is None:
        return costs.BDT_SECONDS_PER_JET * jets("train", "stack")
    training, scoring = variant.network.seconds_per_jet
    if variant.bdt:
        return (costs.BDT_SECONDS_PER_JET + scoring) * jets("stack") + scoring * jets("validation")
    splits = network_splits(tagger.options.get("all_splits", False))
    epoch = training * jets(*splits) + scoring * jets("validation")
    epochs = tagger.options.get("epochs", variant.network.epochs(tagger.options.get("recipe")))
    return float(epochs * epoch + scoring * tested)

"""Which jets each stage of a tagger learns from, and running the stages in turn."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toptag._base import BDT_FILE, NETWORK_INPUT, Error, JetDefinition
from toptag.arguments import Window
from toptag.extensions import needs_root
from toptag.formats.manifest import Manifest, NetworkEntry
from toptag.jets.pile_up import treatment
from toptag.jets.pool import JetSources, Pool
from toptag.jets.seen import Seen
from toptag.taggers.scored import score_pool
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import Variant
from toptag.training.bdt import train_bdt
from toptag.training.calibration import (
    MIN_CALIBRATION_JETS,
    record_events,
    require_calibration_jets,
    set_working_points,
)
from toptag.training.examples import Examples
from toptag.training.task import Task

if TYPE_CHECKING:
    from toptag.training.network import NetworkJob

MIN_TRAINING_JETS = 50


def network_splits(all_splits: bool) -> tuple[str, ...]:
    """Those that a network learns from."""
    return ("train", "stack", "test") if all_splits else ("train",)


@dataclass(frozen=True)
class Stages:
    variant: Variant
    source: Tagger | None
    given: Pool
    window: Window
    usable: Pool
    max_jets: int | None
    all_splits: bool
    start: Tagger | None
    """Its network is fine-tuned, where that of `source` is taken as it is."""

    @classmethod
    def of(
        cls,
        variant: Variant,
        jets: JetSources,
        source: Tagger | None,
        max_jets: int | None,
        all_splits: bool = False,
        start: Tagger | None = None,
    ) -> "Stages":
        if max_jets is not None and max_jets < 2 * MIN_TRAINING_JETS:
            raise Error(f"--max-jets {max_jets} is too few. Give {2 * MIN_TRAINING_JETS} or more.")
        given = Pool.open(jets)
        for part in given.parts:
            for view in variant.views:
                part.require_view(view)
            if variant.network:
                part.require(variant.network.collections)
            if source:
                source.check_readable(part)
        window = given.common_window({str(source.path): source.pt} if source else {})
        usable = given.within(window)
        if variant.network:
            usable = usable.select(usable[f"n_{variant.network.view}"] > 0)
        stages = cls(variant, source, given, window, usable, max_jets, all_splits, start)
        given.require_only(stages.task.classes, f"this {variant.name}")
        return stages

    @property
    def earlier(self) -> Tagger | None:
        return self.source or self.start

    @cached_property
    def seen(self) -> Seen:
        return self.earlier.seen if self.earlier else Seen()

    @property
    def task(self) -> Task:
        """That of the whole tagger. A BDT learns the main score alone."""
        if self.earlier:
            return Task(self.earlier.manifest.classes)
        return Task.of(self.given) if self.variant.network else Task()

    @property
    def definition(self) -> JetDefinition:
        """The tagger builds only the views that it reads, and takes jets of any rank."""
        jets = self.given.definition
        views = {jets.constituents, *self.variant.views}
        return jets.replace(
            pt=self.window,
            leading=False,
            views=list(views),
            pile_up=treatment(self.given.parts),
            track_resolution="file",
            impact_parameters=False,
        )

    def network_examples(self) -> tuple[Examples, Examples]:
        """Those of training and of validation."""
        self.given.require_known_splits(self.seen, with_test=False)
        splits = network_splits(self.all_splits)
        return (
            Examples.of(self.task, self.usable, splits, MIN_TRAINING_JETS, self.max_jets),
            Examples.of(
                self.task, self.usable, ("validation",), MIN_CALIBRATION_JETS, self.max_jets
            ),
        )

    def bdt_examples(self) -> Examples:
        """Those that the network, if there is one, has never seen."""
        self.given.require_known_splits(self.seen, with_test=True)
        known = any(self.seen.knows_events(part).any() for part in self.given.parts)
        splits = (
            ("stack",)
            if known or (self.variant.network and not self.source)
            else ("train", "stack")
        )
        return Examples.of(Task(), self.usable, splits, MIN_TRAINING_JETS, self.max_jets)

    def build(self, folder: Path, job: "NetworkJob | None", threads: int | None) -> None:
        # All that can be refused is checked before the long work starts.
        definition = self.definition
        bdt_examples = self.bdt_examples() if self.variant.bdt else None
        validation = self.given.select(self.given.in_split("validation")).within(self.window)
        require_calibration_jets(validation)
        if self.variant.bdt:
            with needs_root("Training a BDT"):
                import toptag._core  # noqa: F401

        folder.mkdir()
        network: NetworkEntry | None = None
        provenance: dict[str, Any] = {}
        if job:
            examples = self.network_examples()
            network = job.write(job.fit(*examples), self.task, folder)
            provenance = job.provenance(examples[0])
            del examples  # They are large, and so is what follows.
        elif self.source:
            self.source.copy_files(folder, leaving=BDT_FILE)
            network = self.source.manifest.network
            provenance["network"] = self.source.manifest.provenance["network"]
        record_events(folder, self.seen, self.given, self.all_splits)
        fields = self.task.manifest_entries | {
            "jets": definition,
            "network": network,
            "rho": self.earlier and self.earlier.manifest.rho,
            "provenance": provenance,
        }

        bdt = None
        if self.variant.bdt and bdt_examples:
            pool = bdt_examples.pool
            columns = {name: pool[name] for name in self.variant.bdt.features}
            if self.variant.network:
                Manifest.new(name=self.variant.network.name, **fields).write(folder)
                columns[NETWORK_INPUT] = score_pool(pool, [Tagger(folder)], threads)[0].scores
            bdt = train_bdt(columns, bdt_examples, folder)
            provenance["bdt"] = bdt_examples.counts()
        Manifest.new(name=self.variant.name, bdt=bdt, **fields).write(folder)
        set_working_points(folder, validation, threads)

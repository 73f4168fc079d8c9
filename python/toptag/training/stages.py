"""Which jets each stage of a tagger learns from, and running the stages in turn."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toptag._base import NETWORK_INPUT, ONNX_FILE, QCD_FILE, SPLITS, Error, JetDefinition
from toptag.arguments import Window
from toptag.calibration.fitting import (
    MIN_CALIBRATION_JETS,
    fit_folder,
    require_calibration_jets,
    track_resolution,
)
from toptag.extensions import needs_root
from toptag.formats.manifest import WEIGHTS_FILE, Manifest
from toptag.formats.offers import BTAGS, EVERYTHING, TRACKS, Offer
from toptag.jets.pile_up import treatment
from toptag.jets.pool import JetSources, Pool
from toptag.jets.seen import NON_TEST, Seen
from toptag.nn.kinds import NetworkKind
from toptag.taggers.scored import score_pool
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import Variant
from toptag.training.bdt import train_bdt
from toptag.training.examples import Examples
from toptag.training.fine_tuning import compare
from toptag.training.task import Task

if TYPE_CHECKING:
    from toptag.training.network import NetworkJob

MIN_TRAINING_JETS = 50
ENOUGH_VALIDATION_JETS = 300_000
# Of each class, for the tables of a round that is not the last, which the next one fits anew.
ENOUGH_BETWEEN_ROUNDS = 30_000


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
    is_later_round: bool

    @classmethod
    def of(
        cls,
        variant: Variant,
        jets: JetSources,
        source: Tagger | None,
        max_jets: int | None,
        all_splits: bool = False,
        start: Tagger | None = None,
        is_later_round: bool = False,
    ) -> "Stages":
        if max_jets is not None and max_jets < 2 * MIN_TRAINING_JETS:
            raise Error(f"--max-jets {max_jets} is too few. Give {2 * MIN_TRAINING_JETS} or more.")
        given = Pool.open(jets)
        for part in given.parts:
            for view in variant.views:
                part.require_view(view)
            if variant.network:
                part.require(variant.network.collections(part.offer))
            if source:
                source.check_readable(part)
        window = given.common_window({str(source.path): source.pt} if source else {})
        usable = given.within(window)
        if variant.network:
            usable = usable.select(usable[f"n_{variant.network.view}"] > 0)
        stages = cls(
            variant, source, given, window, usable, max_jets, all_splits, start, is_later_round
        )
        given.report_uneven_offers(stages.readable)
        given.require_only(stages.task.classes, f"this {variant.name}")
        return stages

    @property
    def earlier(self) -> Tagger | None:
        return self.source or self.start

    @cached_property
    def seen(self) -> Seen:
        return self.earlier.trained_on if self.earlier else Seen()

    @property
    def task(self) -> Task:
        """That of the whole tagger. A BDT learns the main score alone."""
        if not self.kind:
            return Task()
        keeps_classes = self.earlier and (self.source or self.is_later_round)
        classes = (
            self.earlier.manifest.classes if self.earlier and keeps_classes else self.given.classes
        )
        return Task(classes, self.kind.class_weights)

    @property
    def kind(self) -> NetworkKind | None:
        return (self.earlier and self.earlier.network_kind) or self.variant.network

    @property
    def readable(self) -> Offer:
        """What its network could read of jets that offered it."""
        if self.source:
            return self.source.optional
        return EVERYTHING if self.kind and self.kind.is_adaptive else frozenset()

    @property
    def optional(self) -> Offer:
        return self.readable & self.given.offer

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
            track_resolution=track_resolution(self.given.parts, self.optional),
            impact_parameters=TRACKS in self.optional,
        )

    def network_examples(self) -> tuple[Examples, Examples]:
        """Those of training and of validation."""
        self.given.require_known_splits(self.seen, with_test=False)
        splits = network_splits(self.all_splits)
        return (
            Examples.of(self.task, self.usable, splits, MIN_TRAINING_JETS, self.max_jets),
            Examples.of(
                self.task,
                self.usable,
                ("validation",),
                MIN_CALIBRATION_JETS,
                self.max_jets or ENOUGH_VALIDATION_JETS,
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
        if job and job.settings.round < job.settings.rounds:
            validation = validation.thinned(dict.fromkeys(self.task.classes, ENOUGH_BETWEEN_ROUNDS))
        require_calibration_jets(validation)
        if self.variant.bdt:
            with needs_root("Training a BDT"):
                import toptag._core  # noqa: F401

        folder.mkdir()
        fields: dict[str, Any] = {
            "jets": definition,
            "rho": self.earlier and self.earlier.manifest.rho,
        }
        if job:
            fields |= self._train_network(job, folder, fields, threads)
        elif self.source:
            self.source.copy_files(folder, only=(ONNX_FILE, WEIGHTS_FILE))
            provenance = {"network": self.source.manifest.provenance["network"]}
            fields |= self._network_fields(self.source) | {"provenance": provenance}
        else:
            fields |= self.task.manifest_entries | {"provenance": {}}
        self.seen.write(folder, self.given.parts, SPLITS if self.all_splits else NON_TEST)

        bdt = None
        if self.variant.bdt and bdt_examples:
            pool = bdt_examples.pool
            columns = {name: pool[name] for name in self.variant.bdt.features}
            if self.variant.network:
                Manifest.new(name=self.variant.network.name, **fields).write(folder)
                columns[NETWORK_INPUT] = score_pool(pool, [Tagger(folder)], threads)[0].scores
            bdt = train_bdt(columns, bdt_examples, folder)
            fields["provenance"]["bdt"] = bdt_examples.counts()
        Manifest.new(name=self.variant.name, bdt=bdt, **fields).write(folder)
        fit_folder(
            folder, validation, threads, bool(self.kind and self.kind.is_adaptive and not bdt)
        )

    def _network_fields(self, tagger: Tagger) -> dict[str, Any]:
        """The manifest's entries for that tagger's network, on these jets."""
        manifest, optional = tagger.manifest, tagger.optional & self.given.offer
        assert manifest.network
        return {
            "classes": manifest.classes,
            "scores": manifest.scores,
            "network": manifest.network.model_copy(update={"optional": tuple(sorted(optional))}),
        }

    def _train_network(
        self, job: "NetworkJob", folder: Path, known: dict[str, Any], threads: int | None
    ) -> dict[str, Any]:
        training, validation = self.network_examples()
        network = job.write(job.fit(training, validation), training, folder)
        fields = self.task.manifest_entries | {
            "network": network.model_copy(update={"optional": tuple(sorted(self.optional))}),
            "provenance": job.provenance(training),
        }
        if not (self.start and job.settings.rounds == 1 and self._suits(self.start)):
            return fields
        Manifest.new(name=job.kind.name, **known, **fields).write(folder)
        fields["fine_tuning"] = outcome = compare(self.start, Tagger(folder), validation, threads)
        if outcome.is_kept:
            return fields
        warnings.warn(str(outcome), stacklevel=4)
        self.start.copy_files(folder, only=(ONNX_FILE, WEIGHTS_FILE))
        fields |= self._network_fields(self.start)
        if not (self.variant.bdt or self.start.manifest.bdt):
            self.start.copy_files(folder, only=(QCD_FILE,))
            fields |= {
                key: getattr(self.start.manifest, key) for key in ("qcd_tables", "working_points")
            }
        return fields

    def _suits(self, tagger: Tagger) -> bool:
        """Whether its network could serve for these jets as it is."""
        has_btags = BTAGS in self.given.offer
        return (
            tagger.radius == self.given.definition.radius
            and set(self.task.classes) <= set(tagger.manifest.classes)
            and (
                BTAGS in tagger.optional
                or has_btags == (tagger.manifest.jets.btag_branch != "none")
            )
        )

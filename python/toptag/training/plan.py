"""Which jets each stage of a tagger learns from, and running the stages in turn."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from toptag._kernels import Error
from toptag.arguments import Window
from toptag.arrays import Keys
from toptag.extensions import needs_root
from toptag.jets.pool import JetSources, Pool
from toptag.taggers.manifest import BDT_FILE, JetDefinition, Manifest, NetworkEntry
from toptag.taggers.scored import score_pool
from toptag.taggers.tagger import Tagger
from toptag.taggers.variants import NETWORK_INPUT, Variant
from toptag.training.bdt import train_bdt
from toptag.training.calibration import (
    MIN_CALIBRATION_JETS,
    record_events,
    require_calibration_jets,
    set_working_points,
)
from toptag.training.examples import Examples

if TYPE_CHECKING:
    from toptag.training.network import NetworkJob

MIN_TRAINING_JETS = 50


def network_splits(all_splits: bool) -> tuple[str, ...]:
    """Those that a network learns from."""
    return ("train", "stack", "test") if all_splits else ("train",)


@dataclass(frozen=True)
class Plan:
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
    ) -> "Plan":
        if max_jets is not None and max_jets < 2 * MIN_TRAINING_JETS:
            raise Error(f"--max-jets {max_jets} is too few. Give {2 * MIN_TRAINING_JETS} or more.")
        given = Pool.open(jets)
        for part in given.parts:
            for view in variant.views:
                part.require_view(view)
            if variant.network and variant.network.reads_bjets:
                part.require_bjets()
            if source:
                source.check_fit(part)
        window = given.common_window({str(source.path): source.pt} if source else {})
        usable = given.within(window)
        if variant.network:
            usable = usable.select(usable[f"n_{variant.network.view}"] > 0)
        return cls(variant, source, given, window, usable, max_jets, all_splits, start)

    @cached_property
    def earlier_events(self) -> Keys:
        earlier = self.source or self.start
        return earlier.seen_events if earlier else np.empty(0, np.uint64)

    def network_examples(self) -> tuple[Examples, Examples]:
        """Those of training and of validation."""
        splits = network_splits(self.all_splits)
        return (
            Examples.of(self.usable, splits, MIN_TRAINING_JETS, self.max_jets),
            Examples.of(self.usable, ("validation",), MIN_CALIBRATION_JETS, self.max_jets),
        )

    def bdt_examples(self) -> Examples:
        """Those that the network, if there is one, has never seen."""
        self.given.require_held_out(self.earlier_events)
        known = self.given.holds_any(self.earlier_events)
        splits = (
            ("stack",)
            if known or (self.variant.network and not self.source)
            else ("train", "stack")
        )
        return Examples.of(self.usable, splits, MIN_TRAINING_JETS, self.max_jets)

    def build(self, folder: Path, job: "NetworkJob | None", threads: int | None) -> None:
        # All that can be refused is checked before the long work starts.
        bdt_examples = self.bdt_examples() if self.variant.bdt else None
        inside = self.given.within(self.window)
        validation = inside.select(inside.in_split("validation"))
        require_calibration_jets(validation)
        if self.variant.bdt:
            with needs_root("Training a BDT"):
                import toptag._core  # noqa: F401

        folder.mkdir()
        network: NetworkEntry | None = None
        provenance: dict[str, Any] = {}
        if job:
            examples = self.network_examples()
            network = job.write(job.fit(*examples), folder)
            provenance["network"] = examples[0].counts()
            if self.start:
                provenance["fine_tuned_from"] = self.start.network_identity
        elif self.source:
            for name in self.source.manifest.files.keys() - {BDT_FILE}:
                shutil.copyfile(self.source.path / name, folder / name)
            network = self.source.manifest.network
            provenance["network"] = self.source.manifest.provenance["network"]
        record_events(folder, self.earlier_events, self.given, self.all_splits)
        definition = JetDefinition.of(self.given.parts[0].record, self.window)
        fields = {"jets": definition, "network": network, "provenance": provenance}

        bdt = None
        if self.variant.bdt and bdt_examples:
            columns = {name: bdt_examples.pool[name] for name in self.variant.bdt.features}
            if self.variant.network:
                Manifest.new(name=self.variant.network.name, **fields).write(folder)
                columns[NETWORK_INPUT] = score_pool(bdt_examples.pool, [Tagger(folder)], threads)[
                    0
                ].scores
            bdt = train_bdt(columns, bdt_examples, folder)
            provenance["bdt"] = bdt_examples.counts()
        Manifest.new(name=self.variant.name, bdt=bdt, **fields).write(folder)
        set_working_points(folder, validation, threads)

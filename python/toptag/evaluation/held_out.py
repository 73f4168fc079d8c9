"""The jets on which a set of taggers is compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toptag._base import SPLITS, Error
from toptag.evaluation.results import FileSummary, SampleSummary
from toptag.formats.classes import BACKGROUND, MAIN_CLASSES, SIGNAL
from toptag.jets.pool import JetSources, Pool
from toptag.jets.pool_checks import require_physical_weights
from toptag.jets.seen import Seen
from toptag.metrics.rates import WeightedScores
from toptag.taggers.tagger import Tagger


def short_names(paths: Sequence[Path]) -> list[str]:
    """The last parts of the paths, as many as tell them apart."""
    parts = [path.absolute().parts for path in paths]
    for depth in range(1, max(map(len, parts)) + 1):
        names = [str(Path(*each[-depth:])) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [f"{path.name} #{number}" for number, path in enumerate(paths, 1)]


@dataclass(frozen=True)
class HeldOutJets:
    """Jets in the range of every tagger, from events that none of them has seen."""

    pool: Pool
    summary: SampleSummary

    @classmethod
    def of(
        cls, sources: JetSources, taggers: Sequence[Tagger], is_mixture: bool = False
    ) -> "HeldOutJets":
        """A mixture's samples are meant to count by their numbers of jets."""
        given, unseen = _open(sources, taggers, is_mixture)
        ranges = {str(tagger.path): tagger.pt for tagger in taggers}
        window = given.common_window(ranges, MAIN_CLASSES)
        pool = unseen.within(window)
        where = f"from unseen events at {window[0]:g} to {window[1]:g} GeV"
        pool.require(pool.contained, 1, f"contained top jets {where}")
        pool.require(pool.matched, 1, f"matched top jets {where}")
        pool.require(pool.background, 1, f"background jets {where}")

        names = short_names([part.path for part in given.parts])
        files = {
            name: FileSummary(
                label=str(given.parts[i].record.label),
                jets=len(given.parts[i]),
                test_jets=len(pool.parts[i]),
                test_split_only=pool.factors[i] > 1.5,
                outside_range=len(unseen.parts[i]) - len(pool.parts[i]),
            )
            for i, name in enumerate(names)
        }
        mask = pool.background
        background = WeightedScores(
            np.zeros(mask.sum(), np.float32), pool.weights[mask], pool["key"][mask]
        )
        summary = SampleSummary(
            radius=taggers[0].radius,
            pt=window,
            contained=int(pool.contained.sum()),
            matched=int(pool.matched.sum()),
            background=int(mask.sum()),
            effective_background=background.effective_size,
            files=files,
        )
        return cls(pool, summary)

    def variation(self, sources: JetSources, taggers: Sequence[Tagger]) -> Pool:
        """Other top jets, QCD jets or both, selected as these are."""
        given, unseen = _open(sources, taggers)
        given.require_only(MAIN_CLASSES, "a variation")
        low, high = self.summary.pt
        pool = unseen.within(self.summary.pt)
        for label, mask in ((SIGNAL, pool.contained), (BACKGROUND, pool.background)):
            if not (records := given.records(label)):
                continue
            start, end = given.span(label)
            if start > low or end < high:
                raise Error(
                    f"{given.name}: the {label} jets do not span {low:g} to {high:g} GeV. "
                    "Extract them as the nominal ones."
                )
            if records[0].definition.leading != self.pool.records(label)[0].definition.leading:
                raise Error(
                    f"{given.name}: --leading differs from the nominal jets'. Extract both alike."
                )
            pool.require(mask, 1, f"usable {label} jets from unseen events")
        return pool


def _open(
    sources: JetSources, taggers: Sequence[Tagger], is_mixture: bool = False
) -> tuple[Pool, Pool]:
    """The jets as given, and those that the taggers have not seen."""
    given = Pool.open(sources)
    if not is_mixture:
        require_physical_weights(given.parts)
    for tagger in taggers:
        for part in given.parts:
            tagger.check_fit(part)
    seen = Seen.union(tagger.seen for tagger in taggers)
    return given, given.held_out(seen, ["test"], SPLITS)

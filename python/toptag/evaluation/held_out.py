"""The jets on which a set of taggers is compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from toptag._base import SPLITS, Error
from toptag.arguments import Window, checked_window
from toptag.evaluation import spectra
from toptag.evaluation.results import FileSummary, SampleSummary, Spectra
from toptag.formats.classes import BACKGROUND, CLASSES, SIGNAL, noun_of
from toptag.formats.offers import WORDS, Offer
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
class Question:
    """Which jets are to be compared."""

    signal: str = SIGNAL
    pt: Window | None = None
    match_pt: bool = False
    is_mixture: bool = False
    """A mixture's samples are meant to count by their numbers of jets."""

    def __post_init__(self) -> None:
        if self.signal == BACKGROUND or self.signal not in CLASSES:
            raise Error(
                f"{self.signal!r} is no signal. Choose from: {' '.join(list(CLASSES)[1:])}."
            )


@dataclass(frozen=True)
class HeldOutJets:
    """Jets in the range of every tagger, from events that none of them has seen."""

    pool: Pool
    summary: SampleSummary

    @classmethod
    def of(
        cls, sources: JetSources, taggers: Sequence[Tagger], question: Question
    ) -> "HeldOutJets":
        given, unseen = _open(sources, taggers, question)
        ranges = {str(tagger.path): tagger.pt for tagger in taggers}
        ranges |= {"--pt": checked_window(question.pt)} if question.pt else {}
        has_background = BACKGROUND in given.labels
        window = given.common_window(ranges, [BACKGROUND] * has_background + [question.signal])
        pool, medians = _usable(unseen, window), None
        if has_background and question.match_pt:
            pool = _usable(pool, window := spectra.overlap(pool, window))
        if has_background:
            before = spectra.median_pt(pool, pool.background)
            pool = spectra.matched(pool, pool, window) if question.match_pt else pool
            medians = Spectra(
                signal_median=spectra.median_pt(pool, pool.contained),
                background_median=before,
                weighted_median=spectra.median_pt(pool, pool.background)
                if question.match_pt
                else None,
            )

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
            signal=question.signal,
            radius=taggers[0].radius,
            pt=window,
            contained=int(pool.contained.sum()),
            matched=int(pool.matched.sum()),
            background=int(mask.sum()),
            background_events=background.event_count,
            effective_background=background.effective_size,
            spectra=medians,
            files=files,
        )
        return cls(pool, summary)

    def variation(self, sources: JetSources, taggers: Sequence[Tagger]) -> Pool:
        """Other signal jets, QCD jets or both, selected and weighted as these are."""
        signal = self.pool.signal
        given, unseen = _open(sources, taggers, Question(signal))
        given.require_only((BACKGROUND, signal), "a variation")
        if not self.summary.background:
            raise Error(f"{self.pool.name}: a variation needs a nominal background. Add QCD jets.")
        if uneven := (self.pool.offer ^ given.offer) & _optional(taggers):
            raise Error(
                f"{given.name}: these or the nominal jets have {WORDS[min(uneven)]}, but not both. "
                "Extract both alike."
            )
        low, high = self.summary.pt
        pool = unseen.within(self.summary.pt)
        for label, mask in ((signal, pool.contained), (BACKGROUND, pool.background)):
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
        if self.pool.background_factors and pool.background.any():
            return spectra.matched(pool, self.pool, self.summary.pt)
        return pool


def _optional(taggers: Sequence[Tagger]) -> Offer:
    return frozenset().union(*(tagger.optional for tagger in taggers))


def _usable(unseen: Pool, window: Window) -> Pool:
    pool, where = unseen.within(window), f"from unseen events at {window[0]:g} to {window[1]:g} GeV"
    pool.require(pool.contained, 1, f"contained {noun_of(pool.signal)} jets {where}")
    pool.require(pool.matched, 1, f"matched {noun_of(pool.signal)} jets {where}")
    if BACKGROUND in pool.labels:
        pool.require(pool.background, 1, f"background jets {where}")
    return pool


def _open(sources: JetSources, taggers: Sequence[Tagger], question: Question) -> tuple[Pool, Pool]:
    """The jets as given, and those that the taggers have not seen."""
    given = replace(Pool.open(sources), signal=question.signal)
    if not question.is_mixture:
        require_physical_weights(given.parts)
    given.report_uneven_offers(_optional(taggers))
    for tagger in taggers:
        tagger.column_of(question.signal)
        for part in given.parts:
            tagger.check_fit(part)
    seen = Seen.union(tagger.seen for tagger in taggers)
    return given, given.held_out(seen, ["test"], SPLITS)

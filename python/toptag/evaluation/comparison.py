"""Taggers side by side on the same held-out jets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toptag._base import Error
from toptag.evaluation.figures import measure
from toptag.evaluation.held_out import HeldOutJets, short_names
from toptag.evaluation.maps import RateMap, rate_maps
from toptag.evaluation.results import Results
from toptag.evaluation.variations import compare_samples, compare_taggers
from toptag.jets.pool import JetSources
from toptag.taggers.scored import ScoredJets, score_pool
from toptag.taggers.tagger import Tagger


@dataclass(frozen=True)
class Comparison:
    jets: HeldOutJets
    taggers: dict[str, Tagger]
    scored: dict[str, ScoredJets]
    maps: dict[str, dict[str, RateMap]]
    results: Results

    @classmethod
    def of(
        cls,
        taggers: Sequence[Tagger],
        sources: JetSources,
        variations: Mapping[str, JetSources],
        threads: int | None,
    ) -> "Comparison":
        if not taggers:
            raise Error("No tagger was given.")
        jets = HeldOutJets.of(sources, taggers)
        pools = {name: jets.variation(files, taggers) for name, files in variations.items()}
        named = dict(zip(short_names([tagger.path for tagger in taggers]), taggers, strict=True))
        scored = dict(zip(named, score_pool(jets.pool, taggers, threads), strict=True))
        figures = {name: measure(named[name], scored[name], jets) for name in named}
        maps = {name: rate_maps(scored[name], figures[name], jets.summary.pt) for name in named}
        varied = {
            name: dict(zip(named, score_pool(pool, taggers, threads), strict=True))
            for name, pool in pools.items()
        }
        results = Results(
            sample=jets.summary,
            taggers=figures,
            comparisons=compare_taggers(scored),
            variations={name: compare_samples(named, scored, varied[name]) for name in varied},
        )
        return cls(jets, named, scored, maps, results)

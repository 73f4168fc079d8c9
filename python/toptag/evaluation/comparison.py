"""Taggers side by side on the same held-out jets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toptag._base import Error
from toptag.evaluation.baseline import baseline_for
from toptag.evaluation.figures import measure
from toptag.evaluation.held_out import HeldOutJets, Question, short_names
from toptag.evaluation.maps import RateMap, rate_maps
from toptag.evaluation.results import EFFICIENCIES, BaselineResult, Results
from toptag.evaluation.sculpting import Sculpting
from toptag.evaluation.variations import compare_samples, compare_taggers
from toptag.jets.pool import JetSources
from toptag.metrics import roc
from toptag.taggers.scored import ScoredJets, score_pool
from toptag.taggers.tagger import Tagger


@dataclass(frozen=True)
class Comparison:
    jets: HeldOutJets
    taggers: dict[str, Tagger]
    scored: dict[str, ScoredJets]
    curves: dict[str, ScoredJets]
    """Those that have a ROC curve, with the baseline."""
    maps: dict[str, dict[str, RateMap]]
    sculpting: dict[str, Sculpting]
    results: Results

    @classmethod
    def of(
        cls,
        taggers: Sequence[Tagger],
        sources: JetSources,
        variations: Mapping[str, JetSources],
        question: Question,
        threads: int | None,
    ) -> "Comparison":
        if not taggers:
            raise Error("No tagger was given.")
        jets = HeldOutJets.of(sources, taggers, question)
        pools = {name: jets.variation(files, taggers) for name, files in variations.items()}
        named = dict(zip(short_names([tagger.path for tagger in taggers]), taggers, strict=True))
        scored = dict(zip(named, score_pool(jets.pool, taggers, threads), strict=True))
        curves = dict(scored) if jets.summary.background else {}
        sculpting = {name: Sculpting.of(named[name], scored[name]) for name in curves}
        figures = {n: measure(named[n], scored[n], jets, sculpting.get(n)) for n in named}
        maps = {name: rate_maps(scored[name], figures[name], jets.summary.pt) for name in named}
        varied = {
            name: dict(zip(named, score_pool(pool, taggers, threads), strict=True))
            for name, pool in pools.items()
        }
        comparisons, baseline = compare_taggers(curves), None
        if cut := baseline_for(jets.pool):
            curves[cut.name] = own = cut.scored(jets.pool)
            rejection = {
                str(e): roc.rejection(own.contained, own.background, e) for e in EFFICIENCIES
            }
            auc = roc.auc(own.contained, own.background)
            baseline = BaselineResult(name=cut.name, cut=str(cut), auc=auc, rejection=rejection)
        results = Results(
            sample=jets.summary,
            taggers=figures,
            baseline=baseline,
            comparisons=comparisons,
            variations={name: compare_samples(named, scored, varied[name]) for name in varied},
        )
        return cls(jets, named, scored, curves, maps, sculpting, results)

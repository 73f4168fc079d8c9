"""A pool of jets with one tagger's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from toptag.arrays import Floats, Keys, Mask, Scores
from toptag.formats.classes import CLASSES
from toptag.formats.manifest import PointRates
from toptag.jets.pool import Pool
from toptag.metrics.rates import WeightedScores
from toptag.taggers.tagger import Tagger

TARGET_EFFICIENCIES = {"tight": 0.5, "medium": 0.7, "loose": 0.8}


@dataclass(frozen=True)
class ScoredJets:
    pool: Pool
    scores: Scores
    network_output: Scores | None = None
    weights: Floats | None = None
    """In place of the pool's."""

    @cached_property
    def _keys(self) -> Keys:
        return self.pool["key"]

    @cached_property
    def _weights(self) -> Floats:
        return self.pool.weights if self.weights is None else self.weights

    def select(self, mask: Mask) -> "ScoredJets":
        return ScoredJets(self.pool.select(mask), self.scores[mask], weights=self._weights[mask])

    def sample(self, mask: Mask) -> WeightedScores:
        return WeightedScores(self.scores[mask], self._weights[mask], self._keys[mask])

    @cached_property
    def contained(self) -> WeightedScores:
        return self.sample(self.pool.contained)

    @cached_property
    def matched(self) -> WeightedScores:
        return self.sample(self.pool.matched)

    @cached_property
    def background(self) -> WeightedScores:
        return self.sample(self.pool.background)

    def target_cuts(self) -> dict[str, float]:
        """The cuts that give the working points' efficiencies on these jets."""
        lowest = float(np.nanmin(self.scores))
        return {
            name: max(self.contained.cut_for(efficiency), lowest)
            for name, efficiency in TARGET_EFFICIENCIES.items()
        }

    def cuts_of(self, tagger: Tagger) -> dict[str, float]:
        """Its working points or, until it is calibrated, those of these jets."""
        return tagger.cuts_on(CLASSES[self.pool.signal].score) or self.target_cuts()

    def rates(self, cut: float) -> PointRates:
        return PointRates(
            cut=cut,
            efficiency=self.contained.rate(cut),
            matched_efficiency=self.matched.rate(cut),
            mistag_rate=self.background.rate(cut),
        )


def score_pool(
    pool: Pool,
    taggers: Sequence[Tagger],
    threads: int | None,
    run_network: Callable[[Tagger, Pool, int | None], Scores] = Tagger.network_scores,
) -> list[ScoredJets]:
    """Each tagger's score for the pool's signal. A network that several share runs once."""
    outputs: dict[str | None, Scores | None] = {None: None}
    for tagger in taggers:
        if tagger.network_identity not in outputs:
            outputs[tagger.network_identity] = run_network(tagger, pool, threads)
    own = [outputs[tagger.network_identity] for tagger in taggers]
    return [
        ScoredJets(
            pool,
            tagger.final_scores(pool, output, threads)[:, tagger.column_of(pool.signal)],
            None if output is None else output[:, 0],
        )
        for tagger, output in zip(taggers, own, strict=True)
    ]

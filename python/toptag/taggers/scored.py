"""A pool of jets with one tagger's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from toptag._kernels import WORKING_POINTS
from toptag.arrays import Keys, Mask, Scores
from toptag.jets.pool import Pool
from toptag.metrics.rates import Sample
from toptag.taggers.manifest import WorkingPoint
from toptag.taggers.tagger import Tagger

TARGET_EFFICIENCIES = dict(zip(WORKING_POINTS, (0.5, 0.7, 0.8), strict=True))


@dataclass(frozen=True)
class ScoredJets:
    pool: Pool
    scores: Scores
    network_output: Scores | None = None

    @cached_property
    def _keys(self) -> Keys:
        return self.pool["key"]

    def select(self, mask: Mask) -> "ScoredJets":
        return ScoredJets(self.pool.select(mask), self.scores[mask])

    def sample(self, mask: Mask) -> Sample:
        return Sample(self.scores[mask], self.pool.weights[mask], self._keys[mask])

    @cached_property
    def contained(self) -> Sample:
        return self.sample(self.pool.contained)

    @cached_property
    def matched(self) -> Sample:
        return self.sample(self.pool.matched)

    @cached_property
    def background(self) -> Sample:
        return self.sample(self.pool.background)

    def target_cuts(self) -> dict[str, float]:
        """The cuts that give the working points' efficiencies on these jets."""
        lowest = float(np.nanmin(self.scores))
        return {
            name: max(self.contained.cut_for(efficiency), lowest)
            for name, efficiency in TARGET_EFFICIENCIES.items()
        }

    def working_point(self, cut: float) -> WorkingPoint:
        return WorkingPoint(
            cut=cut,
            efficiency=self.contained.rate(cut),
            matched_efficiency=self.matched.rate(cut),
            mistag_rate=self.background.rate(cut),
        )


def score_pool(
    pool: Pool,
    taggers: Sequence[Tagger],
    threads: int | None,
    run_network: Callable[[Tagger, Pool, int | None], Scores] = Tagger.network_output,
) -> list[ScoredJets]:
    """Score jets of any pT with each tagger. A network that several share runs once."""
    outputs: dict[str | None, Scores | None] = {None: None}
    for tagger in taggers:
        if tagger.network_identity not in outputs:
            outputs[tagger.network_identity] = run_network(tagger, pool, threads)
    own = [outputs[tagger.network_identity] for tagger in taggers]
    return [
        ScoredJets(pool, tagger.final_scores(pool, output, threads), output)
        for tagger, output in zip(taggers, own, strict=True)
    ]

"""A pool of jets with one tagger's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from toptag._kernels import WORKING_POINTS
from toptag.arrays import Keys, Mask, Scores
from toptag.jets.pool import Pool
from toptag.metrics.rates import Sample
from toptag.taggers.manifest import WEIGHTS_FILE, WorkingPoint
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


def score_pool(pool: Pool, taggers: Sequence[Tagger], threads: int | None) -> list[ScoredJets]:
    """Score jets of any pT with each tagger. A network that several share runs once."""
    outputs: dict[tuple[object, ...], list[Scores | None]] = {}
    scored = []
    for tagger in taggers:
        network = tagger.variant.network, tagger.manifest.files.get(WEIGHTS_FILE)
        if network not in outputs:
            outputs[network] = [tagger.network_output(part, threads) for part in pool.parts]
        pairs = zip(pool.parts, outputs[network], strict=True)
        scores = np.concatenate([tagger.final_scores(*pair, threads) for pair in pairs])
        known = [output for output in outputs[network] if output is not None]
        scored.append(ScoredJets(pool, scores, np.concatenate(known) if known else None))
    return scored

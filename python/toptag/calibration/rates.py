"""Measuring the rate maps that `export` writes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Self

import numpy as np

from toptag.arguments import Window
from toptag.arrays import Floats, Mask, Scores
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.formats.classes import BACKGROUND
from toptag.formats.offers import cases_within
from toptag.formats.rate_maps import RateCurve, RateMaps
from toptag.jets.pool import Pool
from toptag.metrics.binning import merged_edges
from toptag.metrics.rates import WeightedScores
from toptag.taggers.tagger import Tagger

BIN_RATIO = 1.35
LEAST_IN_A_BIN = {"signal": 100, BACKGROUND: 3000}
# A variation's ratio of fewer tags would be noise.
LEAST_VARIED_TAGS = 10


@dataclass(frozen=True)
class ScoredCases:
    """Jets with their final scores in each input case that they can stand for."""

    pool: Pool
    scores: Mapping[str, Scores]

    @classmethod
    def of(cls, tagger: Tagger, pool: Pool, threads: int | None) -> Self:
        cases = list(cases_within(pool.offer & tagger.optional).items())
        # A stack's BDT has learnt from the network's scores in one case alone.
        scores = {
            case: tagger.score_table(pool, offer | (pool.offer - tagger.optional), threads)
            for case, offer in cases[-1 if tagger.manifest.bdt else 0 :]
        }
        return cls(pool, scores)

    def select(self, mask: Mask) -> "ScoredCases":
        return ScoredCases(self.pool.select(mask), {c: s[mask] for c, s in self.scores.items()})

    def by_origin(self) -> dict[str, "ScoredCases"]:
        pool, masks = self.pool, {BACKGROUND: self.pool.background}
        for label in pool.classes[1:]:
            masks[label] = pool.labelled(label) & pool.holding(label)
            masks[f"{label}_contained"] = pool.containing(label)
        return {name: self.select(mask) for name, mask in masks.items() if mask.any()}


def measure_rates(
    tagger: Tagger, nominal: ScoredCases, varied: Mapping[str, ScoredCases]
) -> RateMaps:
    others = {name: each.by_origin() for name, each in varied.items()}
    curves = [
        curve
        for origin, jets in nominal.by_origin().items()
        for curve in _curves(
            tagger, origin, jets, {n: each[origin] for n, each in others.items() if origin in each}
        )
    ]
    return RateMaps(curves=curves)


class _Binned:
    def __init__(self, jets: ScoredCases, window: Window, edges: Floats) -> None:
        self.scores, self._keys = jets.scores, jets.pool["key"]
        self.weights = local_weights(jets.pool, pt_nodes(window, BIN_RATIO))
        self.bins = np.digitize(jets.pool["pt"], edges[1:-1])
        self._masks = [self.bins == place for place, _ in enumerate(pairwise(edges))]

    def samples(self, scores: Scores) -> list[WeightedScores]:
        return [WeightedScores(scores[m], self.weights[m], self._keys[m]) for m in self._masks]


def _curves(
    tagger: Tagger, origin: str, jets: ScoredCases, varied: Mapping[str, ScoredCases]
) -> Iterator[RateCurve]:
    nodes, least = (
        pt_nodes(tagger.pt, BIN_RATIO),
        LEAST_IN_A_BIN.get(origin, LEAST_IN_A_BIN["signal"]),
    )
    edges = merged_edges(nodes, jets.pool["pt"], local_weights(jets.pool, nodes), least)
    binned = _Binned(jets, tagger.pt, edges)
    others = {name: _Binned(each, tagger.pt, edges) for name, each in varied.items()}
    for case, (column, score) in product(jets.scores, enumerate(tagger.manifest.scores)):
        samples = binned.samples(jets.scores[case][:, column])
        for point, cut in tagger.cuts_on(score).items():
            estimates = [sample.rate(cut) for sample in samples]
            rates = np.array([each.value or 0 for each in estimates])
            ratios = {}
            for name, other in others.items():
                passed = other.scores.get(case, np.zeros((0, column + 1)))[:, column] >= np.float32(
                    cut
                )
                if passed.sum() >= LEAST_VARIED_TAGS and rates.any():
                    expected = other.weights @ rates[other.bins]
                    ratios[name] = _rounded(other.weights @ passed / expected)
            yield RateCurve(
                inputs=case,
                score=score,
                working_point=point,
                origin=origin,
                edges=[tagger.pt[0], *np.rint(edges[1:-1]), tagger.pt[1]],
                rates=list(map(_rounded, rates)),
                lows=[_rounded(each.low or 0) for each in estimates],
                highs=[_rounded(each.high or 1) for each in estimates],
                variations=ratios,
            )


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")

"""The taggers that the model card compares. Their scores are kept beside the jets."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

import toptag
from benchmarks.baselines.particlenet import OUTPUTS, ParticleNet
from benchmarks.default_tagger import WORK
from benchmarks.default_tagger.shards import RADII
from toptag._base import PendingOutput
from toptag.arguments import Window
from toptag.arrays import Scores
from toptag.evaluation import spectra
from toptag.evaluation.baseline import BASELINES
from toptag.formats.classes import BACKGROUND
from toptag.formats.offers import CASES, KINDS
from toptag.jets.pool import Pool
from toptag.studies.steps import digest
from toptag.taggers.scored import ScoredJets

FOLDER = WORK / "scores"
EARLIER = "default-0.3"
CASE_NAMES = {
    "both": "tracks and b-tags",
    "tracks": "tracks",
    "btags": "b-tags",
    "neither": "neither",
}
Contender = Callable[[Pool], ScoredJets]


def name_of(radius: float) -> str:
    return "default" if radius == RADII[0] else f"default-R{radius:.1f}"


@cache
def default(radius: float = RADII[0]) -> toptag.Tagger:
    return toptag.load(name_of(radius))


def _kept(pool: Pool, name: object, score: Callable[[toptag.Jets], Scores]) -> Scores:
    """Only for pools of whole files."""

    def of_file(jets: toptag.Jets) -> Scores:
        path = FOLDER / f"{digest(name, jets.path.parts[-2:], len(jets))}.npy"
        if not path.exists():
            FOLDER.mkdir(exist_ok=True)
            with PendingOutput(path) as pending:
                np.save(pending, score(jets))
        table: Scores = np.load(path)
        return table

    return np.concatenate(list(map(of_file, pool.parts)))


def score_table(tagger: toptag.Tagger, case: str, pool: Pool) -> Scores:
    offer = CASES[case] | {KINDS}
    score = partial(tagger.score_table, offer=offer, threads=1)
    return _kept(pool, (tagger.network_identity, case), score)


def _of_tagger(tagger: toptag.Tagger, case: str, pool: Pool) -> ScoredJets:
    return ScoredJets(pool, score_table(tagger, case, pool)[:, tagger.column_of(pool.signal)])


def ours(case: str) -> Contender:
    return lambda pool: _of_tagger(default(pool.definition.radius), case, pool)


def earlier(pool: Pool) -> ScoredJets:
    return _of_tagger(toptag.load(EARLIER), "btags", pool)


_particlenet = cache(ParticleNet)


def particlenet(name: str) -> Contender:
    def scored(pool: Pool) -> ScoredJets:
        logits = _kept(pool, name, lambda jets: _particlenet(name).logits(jets))
        return ScoredJets(pool, logits[:, OUTPUTS[pool.signal]] - logits[:, OUTPUTS[BACKGROUND]])

    return scored


def soft_drop(pool: Pool) -> ScoredJets:
    return BASELINES[pool.signal].scored(pool)


def against_qcd(pool: Pool, signal: str, window: Window) -> Pool:
    """With the QCD jets weighted to the signal's pT spectrum."""
    pool = replace(pool, signal=signal)
    return spectra.matched(pool, pool, window)

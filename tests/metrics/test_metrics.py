import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from toptag.metrics import roc
from toptag.metrics.estimate import Estimate
from toptag.metrics.rates import WeightedScores


def sample(scores, weights=None, keys=None):
    count = len(scores)
    return WeightedScores(
        np.float32(scores),
        np.ones(count) if weights is None else np.float64(weights),
        np.arange(count, dtype=np.uint64) if keys is None else keys,
    )


jets = st.lists(st.tuples(st.integers(-5, 5), st.floats(0.1, 10)), min_size=1, max_size=40)


@given(jets, jets, st.floats(0.05, 0.95))
def test_auc_and_rejection_equal_scikit_learn(signal, background, efficiency):
    scores, weights = np.array(signal + background).T
    labels = np.arange(len(scores)) < len(signal)
    pair = [sample(scores[side], weights[side]) for side in (labels, ~labels)]
    assert roc.auc(*pair).value == pytest.approx(
        roc_auc_score(labels, scores, sample_weight=weights)
    )
    mistags, efficiencies, _ = roc_curve(
        labels, scores, sample_weight=weights, drop_intermediate=False
    )
    mistag = mistags[np.searchsorted(efficiencies, efficiency - 1e-12)]
    found = roc.rejection(*pair, efficiency)
    if found.value is None:
        assert found.low * mistag <= 1 + 1e-9
    else:
        assert found.value == pytest.approx(1 / mistag)


@pytest.mark.parametrize("passing", [0, 3, 50])
def test_unweighted_rates_are_clopper_pearson(passing):
    found = sample(np.arange(50)).rate(49.5 - passing)
    expected = stats.binomtest(passing, 50).proportion_ci(0.68269)
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-6)


def test_repeated_events_add_no_precision():
    scores = np.arange(40)
    twice = sample(np.tile(scores, 2), keys=np.tile(scores, 2).astype(np.uint64)).rate(30)
    assert twice.model_dump() == pytest.approx(sample(scores).rate(30).model_dump())


@pytest.mark.parametrize("survivors", [1, 2, 3])
def test_one_or_two_survivors_give_a_limit(survivors):
    background = sample(np.r_[np.arange(3000 - survivors), [10_000] * survivors])
    found = roc.rejection(sample(np.arange(100) + 5000), background, 0.5)
    assert found.value == (pytest.approx(1000) if survivors == 3 else None)
    if survivors < 3:
        high = stats.binomtest(survivors, 3000, alternative="less").proportion_ci(0.95).high
        assert found.low == pytest.approx(1 / high)


def test_no_surviving_background_gives_a_limit():
    found = roc.rejection(sample(np.arange(100) + 1000), sample(np.arange(300)), 0.5)
    assert (found.value, found.high) == (None, None)
    assert found.low == pytest.approx(1 / (1 - 0.05 ** (1 / 300)))
    assert found.text() == "> 100"


def test_a_small_background_cannot_set_a_high_rejection():
    assert roc.efficiency_at(sample([1, 2]), sample(np.arange(999)), 1000) == Estimate()


def test_unscored_jets_pass_no_cut():
    assert sample([np.nan, 1, 2, np.nan]).rate(-1).value == 0.5


@pytest.mark.parametrize("weighting", ["none", "wide", "negative"])
def test_intervals_cover_the_truth(weighting):
    random = np.random.default_rng(5)
    truths = {
        "auc": stats.norm.cdf(2 / np.sqrt(2)),
        "accuracy": stats.norm.cdf(1),
        "rejection": 1 / stats.norm.sf(2),
        "efficiency": stats.norm.sf(stats.norm.isf(0.01) - 2),
    }

    def draw(mean, count):
        weights = {
            "none": np.ones(count),
            "wide": random.lognormal(0, 0.8, count),
            "negative": np.where(random.random(count) < 0.15, -1, 1),
        }
        return sample(random.normal(mean, 1, count), weights[weighting])

    covered = dict.fromkeys(truths, 0)
    for _ in range(400):
        pair = draw(2, 600), draw(0, 6000)
        found = [
            roc.auc(*pair),
            roc.accuracy(*pair, 1),
            roc.rejection(*pair, 0.5),
            roc.efficiency_at(*pair, 100),
        ]
        for name, estimate in zip(truths, found, strict=True):
            covered[name] += estimate.low <= truths[name] <= estimate.high
    for name, count in covered.items():
        assert 0.61 < count / 400 < 0.82, name


def coverage(draw, truth, cut):
    """With the median relative half-width."""
    found = [draw().rate(cut) for _ in range(300)]
    covered = np.mean([each.low <= truth <= each.high for each in found])
    return covered, np.median([(each.high - each.low) / 2 / truth for each in found])


def test_an_enriched_sample_keeps_its_coverage_and_shows_its_precision():
    """Showers are kept or reused by a noisy guess at their score, as `generate --enrich` does."""
    random, cut = np.random.default_rng(6), stats.norm.isf(1e-3)

    def draw():
        showers = random.normal(0, 0.9, 30_000)
        deserved = np.clip(10 * np.exp(2.5 * (showers - 2.5)), 0.02, 10)
        copies = np.where(deserved < 1, random.random(len(showers)) < deserved, deserved.round())
        keys = np.repeat(np.arange(len(showers)), copies.astype(int))
        scores = showers[keys] + random.normal(0, np.sqrt(1 - 0.9**2), len(keys))
        weights = 1 / np.where(deserved < 1, deserved, copies)[keys]
        return sample(scores, weights, keys.astype(np.uint64))

    covered, width = coverage(draw, 1e-3, cut)
    assert 0.65 < covered < 0.93
    assert draw().effective_size < 1000
    assert width < 0.25


def test_a_heavy_slice_without_a_passing_jet_still_widens_the_interval():
    random, weights = np.random.default_rng(7), np.repeat([100.0, 1.0], [100, 10_000])
    covered, _ = coverage(
        lambda: sample(random.normal(0, 1, len(weights)), weights), 1e-3, stats.norm.isf(1e-3)
    )
    assert covered > 0.68

import numpy as np
import pytest
from scipy import stats

from toptag.metrics import bootstrap
from toptag.metrics.bootstrap import log_shares, mistag_rate
from toptag.metrics.rates import WeightedScores

TOPS, QCD, TOYS = 300, 1000, 150


def sample(scores, weights=None):
    weights = np.ones(len(scores)) if weights is None else weights
    return WeightedScores(np.float32(scores), weights, np.arange(len(scores)))


def shares_above_zero(groups):
    return log_shares(
        groups,
        lambda replicas: {
            (name, index): each.share(0)
            for name, own in replicas.items()
            for index, each in enumerate(own)
        },
    )


def keeping(count, size=QCD):
    return sample(count - 0.5 - np.arange(size))


@pytest.mark.parametrize(("first", "second"), [(1, 1), (2, 7), (30, 20)])
def test_small_counts_get_the_exact_interval_of_a_poisson_ratio(monkeypatch, first, second):
    monkeypatch.setattr(bootstrap, "REPLICAS", 4000)
    shares = shares_above_zero({"a": [keeping(first)], "b": [keeping(second)]})
    found = (shares["a", 0] - shares["b", 0]).estimate()
    exact = np.array(stats.binomtest(first, first + second).proportion_ci(0.68269))
    assert found.value == pytest.approx(first / second)
    assert [found.low, found.high] == pytest.approx(exact / (1 - exact), rel=0.1)


@pytest.mark.parametrize("count", [1, 4, 50, QCD])
def test_keeping_the_same_jets_leaves_one_jet_s_worth_of_doubt(count):
    shares = shares_above_zero({"qcd": [keeping(count), keeping(count)]})
    found = (shares["qcd", 0] - shares["qcd", 1]).estimate()
    exact = stats.binomtest(count, count).proportion_ci(0.68269).low
    assert found.value == 1
    assert np.log([found.low, found.high]) == pytest.approx(np.log([exact, 1 / exact]), rel=0.25)


def one_tagger_keeps_a_rare_kind_too(random, cut, weights):
    top, qcd, rare = sample(random.normal(cut, 1, TOPS)), random.normal(0, 1, QCD), 0.3 / QCD
    own = weights()
    pair = [sample(qcd, own), sample(np.where(random.random(QCD) < rare, 9, qcd), own)]
    rate = stats.norm.sf(cut)
    return {"top": [top, top], "qcd": pair}, rate / (rate + rare * (1 - rate))


def the_signal_is_varied(random, cut, weights):
    old, new = (sample(random.normal(mean, 1, TOPS)) for mean in (cut, cut - 0.05))
    groups = {
        "top": [old],
        "other top": [new],
        "qcd": [sample(random.normal(0, 1, QCD), weights())],
    }
    return groups, stats.norm.sf(cut) / stats.norm.sf(cut - 0.05)


def the_background_is_varied(random, cut, weights):
    old, new = (sample(random.normal(mean, 1, QCD), weights()) for mean in (0, 0.2))
    groups = {"top": [sample(random.normal(cut, 1, TOPS))], "qcd": [old], "other qcd": [new]}
    return groups, stats.norm.sf(cut) / stats.norm.sf(cut - 0.2)


def both_mistag_rates(replicas):
    top, qcd = (replicas.get(f"other {name}", replicas[name])[-1] for name in ("top", "qcd"))
    return {
        "first": mistag_rate(replicas["top"][0], replicas["qcd"][0], 0.5),
        "second": mistag_rate(top, qcd, 0.5),
    }


@pytest.mark.parametrize(
    ("toy", "survivors", "spread_of_weights", "most"),
    [
        # With few jets, an interval that covers every ratio must cover some too often.
        (one_tagger_keeps_a_rare_kind_too, 3, 0, 1),
        (one_tagger_keeps_a_rare_kind_too, 20, 0.8, 1),
        (the_signal_is_varied, 5, 0.8, 1),
        (the_background_is_varied, 5, 0, 0.92),
        (the_background_is_varied, 100, 0.5, 0.8),
    ],
)
def test_intervals_cover_a_known_ratio(monkeypatch, toy, survivors, spread_of_weights, most):
    monkeypatch.setattr(bootstrap, "REPLICAS", 60)
    random, covered = np.random.default_rng(2), []
    cut = stats.norm.isf(survivors / QCD)
    for _ in range(TOYS):
        groups, truth = toy(random, cut, lambda: random.lognormal(0, spread_of_weights, QCD))
        rates = log_shares(groups, both_mistag_rates)
        found = (rates["first"] - rates["second"]).estimate()
        if found.value is not None:
            high = found.high or np.inf
            assert found.low < high
            covered.append(found.low <= truth <= high)
    assert len(covered) > 0.85 * TOYS
    assert 0.62 < np.mean(covered) <= most

"""Which jets `evaluate` compares, and what it says where they cannot tell."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import command
from toptag.metrics.estimate import Estimate


@pytest.fixture(scope="module")
def unlike(jets):
    """Hard tops, and QCD jets of which few are as hard."""
    top, qcd = jets
    keeps = np.random.default_rng(0).random(len(qcd)) < np.where(qcd["pt"] < 520, 1, 0.4)
    return top[top["pt"] > 520], qcd[keeps]


def test_the_background_gets_the_signal_s_spectrum(unlike):
    matched, given = (toptag.evaluate("default", unlike, match_pt=each) for each in (True, False))
    spectra = matched.sample.spectra
    assert spectra.weighted_median == pytest.approx(spectra.signal_median, rel=0.015)
    assert given.sample.spectra.background_median < 0.9 * spectra.signal_median
    assert given.sample.spectra.weighted_median is None

    top, qcd = unlike[0][unlike[0]["contained"]], unlike[1][unlike[1]["pt"] > 520]
    edges = np.quantile(top["pt"], np.linspace(0, 1, 7)[1:-1])
    bins = np.digitize(qcd["pt"], edges)
    weights = np.r_[np.ones(len(top)), 1 / np.bincount(bins)[bins]]
    scores = np.concatenate([toptag.load("default").score(each) for each in (top, qcd)])
    expected = roc_auc_score(np.arange(len(scores)) < len(top), scores, sample_weight=weights)
    assert 1 - matched.taggers["default"].classifier.auc.value == pytest.approx(
        1 - expected, rel=0.1
    )


def test_spectra_without_any_overlap_are_refused(jets):
    with pytest.raises(toptag.Error, match="no pT has jets of both"):
        toptag.evaluate("default", [jets[0][jets[0]["pt"] > 700], jets[1][jets[1]["pt"] < 500]])


def test_the_command_says_what_it_did_and_what_is_lacking(fresh_jets, tmp_path):
    paths = [part.path for part in fresh_jets]
    done = command("evaluate", "default", "--jets", *paths, "--pt", 500, 700, "-o", tmp_path / "r")
    text = " ".join(done.stdout.split())
    for words in (
        "500-700 GeV",
        "weighted to the signal's pT spectrum",
        "soft drop + tau32",
        "more of the same kind: at least",
    ):
        assert words in text, done.stdout + done.stderr
    assert (tmp_path / "r" / "plots" / "default_mass.pdf").exists()


def test_the_baseline_is_the_plain_cut(jets):
    results = toptag.evaluate("default", jets, match_pt=False)
    top, qcd = jets[0][jets[0]["contained"]], jets[1]
    ratios = [np.where(abs(j["softdrop_mass"] - 170) <= 40, j["tau32"], 9) for j in (top, qcd)]
    cut = np.quantile(ratios[0], 0.5, method="inverted_cdf")
    assert results.baseline.rejection["0.5"].value == pytest.approx(1 / np.mean(ratios[1] <= cut))
    rates = results.taggers["default"].working_points["loose"].mistag_rate_by_origin
    assert rates["QCD with b"].value > 2 * rates["QCD"].value > 2 * rates["QCD with neither"].value


def test_signal_alone_and_of_another_class(versatile, tracked_jets, tmp_path):
    w = tracked_jets["w"]
    alone = toptag.evaluate(versatile, w, signal="w", output=tmp_path / "r").taggers["versatile"]
    test = w[w.in_split("test") & w["contained"]]
    passed = versatile.scores(test)["score_w"] >= versatile.working_points["medium"]
    assert alone.working_points["medium"].efficiency.value == pytest.approx(
        np.average(passed, weights=test["weight"])
    )
    assert alone.classifier is None
    assert "contained W" not in (tmp_path / "r" / "roc.csv").read_text()

    results = toptag.evaluate(versatile, tracked_jets.values(), signal="w")
    assert results.baseline.name == "soft drop + tau21"
    assert results.taggers["versatile"].classifier.auc.value > 0.85
    assert {"hadronic top", "Z", "H"} < results.taggers["versatile"].working_points[
        "loose"
    ].mistag_rate_by_origin.keys()
    with pytest.raises(toptag.Error, match="no score for leptonic_top jets"):
        toptag.evaluate(versatile, w, signal="leptonic_top")


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(value=0, low=0, high=1 - 0.158655 ** (1 / 1000)), "< 0.0030"),
        (Estimate(value=1, low=0.158655 ** (1 / 1000), high=1), "> 0.997"),
        (Estimate(value=1, low=1, high=1), "1"),
        (Estimate(low=1234.5), "> 1,234"),
    ],
)
def test_what_a_sample_cannot_tell_is_a_limit(estimate, text):
    assert str(estimate) == text

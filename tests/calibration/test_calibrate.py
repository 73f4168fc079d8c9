import csv
import json

import awkward as ak
import correctionlib
import numpy as np
import pytest
from correctionlib.schemav2 import CorrectionSet
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logit

import toptag
from tests.support import WINDOW, command, friend
from toptag.evaluation.sculpting import MassSpectrum


@pytest.fixture(scope="module")
def of_default(jets, tmp_path_factory):
    """Its network has seen none of these jets, and its tables not their test split."""
    return toptag.calibrate("default", jets, output=tmp_path_factory.mktemp("c") / "t")


@pytest.fixture(scope="module")
def unseen_qcd(jets, fresh_jets):
    return [jets[1][jets[1].in_split("test")], fresh_jets[1]]


def applied(tagger, parts):
    columns = [tagger.apply(part) | {"mass": part["softdrop_mass"]} for part in parts]
    return {
        name: np.concatenate([c[name][np.isfinite(c["score"])] for c in columns])
        for name in columns[0]
    }


def test_p_values_are_uniform_at_any_mass(of_default, unseen_qcd):
    qcd = applied(of_default, unseen_qcd)
    for inside in (qcd["mass"] < 20, abs(qcd["mass"] - 60) < 40, qcd["mass"] > 100):
        assert inside.sum() > 100
        assert stats.kstest(qcd["pvalue"][inside], "uniform").pvalue > 0.001

    def divergence(passed):
        before, after = (
            MassSpectrum.of(m, np.ones(len(m))) for m in (qcd["mass"], qcd["mass"][passed])
        )
        return after.divergence(before)

    assert divergence(qcd["pvalue"] < 0.2) < 0.05
    assert divergence(qcd["score"] > np.quantile(qcd["score"], 0.8)) > 0.2


def test_a_p_value_still_tells_tops_from_qcd_of_their_mass(of_default, fresh_jets):
    tops = applied(of_default, [fresh_jets[0][fresh_jets[0]["contained"]]])
    assert np.mean(tops["pvalue"] < 0.1) > 0.5


def test_mistag_chances_add_up_to_the_tags(of_default, jets, unseen_qcd):
    fitted, unseen = (
        applied(of_default, [jets[1][~jets[1].in_split("test")]]),
        applied(of_default, unseen_qcd),
    )
    assert fitted["mistag_loose"].sum() == pytest.approx(fitted["loose"].sum(), rel=0.1)
    expected = unseen["mistag_loose"].sum()
    assert abs(unseen["loose"].sum() - expected) < 3.5 * expected**0.5
    at_top = abs(unseen["mass"] - 170) < 25
    assert (
        unseen["mistag_loose"][at_top].mean()
        > 10 * unseen["mistag_loose"][unseen["mass"] < 60].mean()
    )


def test_tag_keeps_all_events_that_were_calibrated_on(of_default, events, jets, tmp_path):
    summary = toptag.tag(events["top"], of_default, truth=False, output=tmp_path / "f.root")
    assert (summary.events, summary.withheld_events) == (2000, 0)
    assert ak.all(friend(tmp_path / "f.root").weight == 1)
    assert all(
        file.test_split_only for file in toptag.evaluate(of_default, jets).sample.files.values()
    )


def test_it_claims_only_the_pt_of_its_jets(fresh_events, tmp_path):
    tops = toptag.extract(fresh_events["top"], label="top", pt=(300, 3000), output=tmp_path / "j")
    low, high = toptag.calibrate("default", tops, output=tmp_path / "t").pt
    assert 300 <= low < 500 < 700 < high < 1100


def shifted(tagger, jets, refit):
    """How far the refit has moved these jets' logits."""
    return np.nanmedian(
        logit(refit.score(jets).astype(float)) - logit(tagger.score(jets).astype(float))
    )


def test_few_jets_move_the_cuts_little_and_many_fully(versatile, tracked_jets, tmp_path):
    """The jets are the worse half of some tops, as new events."""
    tops = tracked_jets["top"][tracked_jets["top"]["contained"]]
    scores = versatile.score(tops)
    worse = tops[scores < np.median(scores)]
    lists = {
        name: worse[f"eflow_{name}"]
        for name in ("eta", "phi", "charge", "kind", "d0", "dz", "d0_error", "dz_error")
    }
    new = toptag.Jets.from_arrays(
        worse["eflow_pt"] * 1.0001,
        **lists,
        bjets=(worse["bjet_eta"], worse["bjet_phi"]),
        label="top",
        pt_range=WINDOW,
    )
    few, many = (
        toptag.calibrate(versatile, new[:count], output=tmp_path / str(count))
        for count in (16, len(new))
    )
    assert few.working_points == many.working_points == versatile.working_points
    assert np.nanmean(many.apply(new)["tight"]) == pytest.approx(0.5, abs=0.06)
    assert 0.1 < shifted(versatile, new, few) / shifted(versatile, new, many) < 0.8

    # No QCD jet was given, so each keeps its rank, and its chance follows the new cuts.
    before, after = (
        applied(each, [tracked_jets["qcd"][abs(tracked_jets["qcd"]["pt"] - 600) < 60]])
        for each in (versatile, many)
    )
    assert np.quantile(abs(after["pvalue"] - before["pvalue"]), 0.95) < 0.02
    assert after["mistag_loose"].sum() > 1.2 * before["mistag_loose"].sum()
    np.testing.assert_allclose(after["score_w"], before["score_w"], rtol=1e-5)


def test_qcd_alone_refits_the_p_values_and_keeps_the_cuts(of_default, fresh_jets, tmp_path):
    refit = toptag.calibrate(of_default, fresh_jets[1], output=tmp_path / "t")
    assert refit.working_points == of_default.working_points
    before, after = (
        each.apply(fresh_jets[1][abs(fresh_jets[1]["pt"] - 600) < 60])
        for each in (of_default, refit)
    )
    np.testing.assert_array_equal(after["score"], before["score"])
    assert 0 < np.mean(abs(after["pvalue"] - before["pvalue"])) < 0.06


def test_too_few_qcd_jets_give_no_p_values(trained, fresh_jets):
    assert trained("bdt-calo").apply(fresh_jets[1]).keys() == {"score", "tight", "medium", "loose"}


def test_a_bdt_gets_p_values_too(trained, versatile, store, tmp_path):
    qcd = toptag.Jets(store / "more_qcd.root")
    tagger = toptag.calibrate(trained("bdt-trck"), qcd, output=tmp_path / "t")
    pvalues = applied(tagger, [qcd[qcd.in_split("test")]])["pvalue"]
    assert stats.binomtest(int(np.sum(pvalues < 0.2)), len(pvalues), 0.2).pvalue > 0.001


def test_the_maps_are_the_rates_and_correctionlib_reads_them(jets, fresh_jets, tmp_path):
    """The variation is of tops that are all easy to tag."""
    tops = fresh_jets[0]
    easy = tops[toptag.load("default").score(tops) > 0.9]
    tagger = toptag.calibrate("default", jets, variations={"easy": easy}, output=tmp_path / "t")
    for name in ("maps.json", "maps.csv"):
        assert "rate maps" in command("export", tagger.path, "-o", tmp_path / name).stdout
    CorrectionSet.model_validate(json.loads((tmp_path / "maps.json").read_text()))
    rate = correctionlib.CorrectionSet.from_file(str(tmp_path / "maps.json"))["score"].evaluate
    with (tmp_path / "maps.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["working_point"] == "loose"]
    used = [part[~part.in_split("test")] for part in jets]
    selections = {
        "top_contained": used[0][used[0]["contained"]],
        "top": used[0][used[0]["matched"]],
        "qcd": used[1],
    }
    assert {row["origin"] for row in rows} == selections.keys()
    for row in rows:
        low, high, own = float(row["pt_low"]), float(row["pt_high"]), selections[row["origin"]]
        key = row["inputs"], "loose", row["origin"]
        nominal, up, down = (
            rate(*key, name, (low + high) / 2) for name in ("nominal", "stat_up", "stat_down")
        )
        assert down < nominal == float(row["nominal"]) < up
        passed = tagger.apply(own[(own["pt"] >= low) & (own["pt"] < high)])["loose"]
        assert nominal == pytest.approx(passed.mean(), rel=0.02)
        assert rate(*key, "nominal", 5000.0) == 0
        if row["origin"] == "qcd":
            assert row["easy_up"] == ""
        else:
            assert (
                rate(*key, "easy_down", low + 1) < 0.95 * nominal < nominal < float(row["easy_up"])
            )


@given(
    st.lists(st.lists(st.floats(0, 1, width=32) | st.just(np.nan), max_size=5), min_size=1),
    st.integers(0, 6),
)
def test_event_weights_are_those_of_independent_tags(events, tags):
    def exactly(chances, count):
        polynomial = np.ones(1)
        for chance in np.nan_to_num(chances):
            polynomial = np.convolve(polynomial, [1 - chance, chance])
        return polynomial[count:]

    np.testing.assert_allclose(
        toptag.weight_for_exactly(events, tags),
        [exactly(e, tags)[:1].sum() for e in events],
        atol=1e-12,
    )
    np.testing.assert_allclose(
        toptag.weight_for_at_least(events, tags),
        [exactly(e, tags).sum() for e in events],
        atol=1e-12,
    )


def test_event_weights_keep_small_chances_and_refuse_others():
    assert toptag.weight_for_at_least([[1e-9, 1e-9, None]], 2) == pytest.approx(
        1e-18, rel=1e-6, abs=0
    )
    for chances, tags, message in (
        ([[2.0]], 1, "no chance"),
        ([0.1], 1, "one list for each"),
        ([[0.1]], -1, "-1 tags"),
    ):
        with pytest.raises(toptag.Error, match=message):
            toptag.weight_for_exactly(chances, tags)

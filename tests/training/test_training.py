import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import WINDOW
from toptag.training.weights import training_weights


@given(st.integers(0, 1000), st.floats(2, 6))
def test_weights_hide_the_class_from_pt(seed, steepness):
    random = np.random.default_rng(seed)
    is_signal = np.arange(9000) < 3000
    pt = 500 * 2 ** random.beta(1, np.where(is_signal, 1, steepness))
    weights = training_weights(
        pt, is_signal * 1, random.lognormal(0, 0.5, 9000) * np.where(is_signal, 1e-3, 50)
    )
    assert roc_auc_score(is_signal, pt) > 0.6
    assert roc_auc_score(is_signal, pt, sample_weight=weights) == pytest.approx(0.5, abs=0.005)
    assert weights[is_signal].sum() == pytest.approx(weights[~is_signal].sum())


def test_working_points_hold_on_the_validation_jets(trained, jets):
    tagger = trained("bdt-trck")
    scores = tagger.score(jets[0][jets[0].in_split("validation") & jets[0]["contained"]])
    assert list(tagger.working_points) == ["tight", "medium", "loose"]
    for cut, target in zip(tagger.working_points.values(), (0.5, 0.7, 0.8), strict=True):
        assert np.mean(scores > cut) < target <= np.mean(scores >= cut)
    assert next(iter(tagger.manifest.bdt.ranking)) == "mass"


def test_the_test_split_has_no_part_in_training(trained, jets, tmp_path):
    toptag.train("bdt-calo", [part[~part.in_split("test")] for part in jets], output=tmp_path / "t")
    for name in ("bdt.xml", "events.u64", "jets.u64", "tagger.json"):
        assert (tmp_path / "t" / name).read_bytes() == (
            trained("bdt-calo").path / name
        ).read_bytes()


def test_matched_jets_are_never_background(jets, fresh_events, trained, tmp_path):
    tops = toptag.extract(fresh_events["top"], label="qcd", pt=WINDOW, output=tmp_path / "j.root")
    tagger = toptag.train("bdt-calo", [*jets, tops], output=tmp_path / "t")
    added = (
        tagger.manifest.provenance["bdt"]["qcd"]
        - trained("bdt-calo").manifest.provenance["bdt"]["qcd"]
    )
    assert added == np.count_nonzero(~tops["matched"] & tops.in_split("train", "stack"))


def test_a_constant_feature_is_left_out(events, tmp_path):
    jets = [
        toptag.extract(
            path, label=label, pt=(550, 650), btag_branch="none", output=tmp_path / label
        )
        for label, path in events.items()
    ]
    tagger = toptag.train("bdt-calo", jets, output=tmp_path / "t")
    assert tagger.manifest.bdt.inputs == ("mass", "tau21", "tau32", "tau43")


def test_calibration_moves_only_the_cuts(trained, fresh_jets, tmp_path):
    original, top = trained("bdt-calo"), fresh_jets[0]
    calibrated = toptag.calibrate(original, top, output=tmp_path / "c")
    np.testing.assert_array_equal(calibrated.score(top), original.score(top))
    scores = calibrated.score(top[top["contained"] & ~top.in_split("test")])
    cut = calibrated.working_points["medium"]
    assert np.mean(scores > cut) < 0.7 <= np.mean(scores >= cut)
    assert calibrated.manifest.working_points["medium"].mistag_rate.value is None
    np.testing.assert_array_equal(
        np.isin(top["key"], calibrated.seen_events), ~top.in_split("test")
    )


def test_calibrating_on_the_training_files_uses_their_validation_split(trained, jets, tmp_path):
    again = toptag.calibrate(trained("bdt-calo"), jets, output=tmp_path / "c")
    assert again.working_points == trained("bdt-calo").working_points


def test_unusable_samples_are_refused(jets, fresh_events, tmp_path):
    def qcd(name, **options):
        return toptag.extract(
            fresh_events["qcd"], label="qcd", output=tmp_path / name, **{"pt": WINDOW} | options
        )

    for name, files, options, message in [
        ("bdt-calo", jets[:1], {}, "there are no qcd jets"),
        ("bdt-calo", [*jets, jets[0].path], {}, "given twice"),
        ("bdt-calo", [jets[0][:30], jets[1]], {}, "at least 50 are needed"),
        ("bdt-calo", [jets[0], qcd("a", radius=1.2)], {}, "differ in --radius"),
        ("bdt-calo", [jets[0], qcd("b", pt=(200, 400))], {}, "share no pT range"),
        ("bdt-calo", [*jets, qcd("c", xsec=2)], {}, "only one has a cross section"),
        ("gnn-calo", [jets[0], qcd("d", constituents="eflow")], {}, "no tower constituents"),
        ("bdt-calo", jets, {"epochs": 3}, "--epochs has no effect"),
        ("gnn-calo", jets, {"rate": -1}, "rate cannot be -1"),
        ("gnn-calo", jets, {"device": "tpu"}, "Unknown device"),
        ("bdt", jets, {}, "Choose from: bdt-calo"),
    ]:
        with pytest.raises(toptag.Error, match=message):
            toptag.train(name, files, output=tmp_path / "t", **options)
        assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c", "d"]

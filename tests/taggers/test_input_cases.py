"""A swift reads what a file offers, and has a score for each class."""

import subprocess

import awkward as ak
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import ROOT, command, flat, friend
from toptag.formats.offers import cases_within

CASES = {
    "both": {"track_resolution": "cms"},
    "tracks": {"track_resolution": "cms", "btag_branch": "none"},
    "btags": {"track_resolution": "file"},
    "neither": {"track_resolution": "none", "btag_branch": "none"},
}


@pytest.mark.parametrize("case", CASES)
def test_tag_and_python_agree(versatile, fresh_events, tmp_path, case):
    options = CASES[case]
    summary = toptag.tag(fresh_events["top"], versatile, output=tmp_path / "f.root", **options)
    assert summary.read_tracks == [case in ("both", "tracks")]
    assert summary.read_btags == [case in ("both", "btags")]
    jets = toptag.extract(
        fresh_events["top"], label="top", pt=versatile.pt, output=tmp_path / "j.root", **options
    )
    found, expected = friend(tmp_path / "f.root"), versatile.apply(jets)
    assert {"score_w", "score_h", "pvalue", "pvalue_z", "mistag_loose", "medium"} < expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(
            flat(found[name][found.scored]), values, 1e-3, 1e-6, err_msg=name
        )
    np.testing.assert_array_equal(
        expected["medium"], versatile.score(jets) >= versatile.working_points["medium"]
    )
    assert np.isnan(flat(found.pvalue[~found.scored])).all()


def test_the_command_says_what_it_used(versatile, fresh_events, tmp_path):
    """The tagger smears tracks as they were for its training."""
    done = command(
        "tag", fresh_events["top"], "--tagger", versatile.path, "-o", tmp_path / "f.root"
    )
    assert "used impact parameters and b-tags" in " ".join(done.stdout.split())


def test_a_file_without_small_jets_is_tagged_without_b_tags(versatile, fresh_events, tmp_path):
    bare = tmp_path / "bare.root"
    call = f'{ROOT}/tests/reference/drop_branches.C("{fresh_events["top"]}", "{bare}", {{"Jet*"}})'
    subprocess.run(["root", "-l", "-b", "-q", call], check=True)
    with pytest.warns(match="differ in whether they have impact parameters or b-tags"):
        summary = toptag.tag([bare, fresh_events["qcd"]], versatile, output=tmp_path / "auto")
    assert summary.read_btags == [False, True]
    toptag.tag(fresh_events["top"], versatile, btag_branch="none", output=tmp_path / "f.root")
    assert ak.array_equal(
        friend(summary.outputs[0]).score, friend(tmp_path / "f.root").score, equal_nan=True
    )


def test_a_card_without_b_tagging_needs_no_option(versatile, shared, tmp_path):
    summary = toptag.tag(shared / "cases" / "no_btags.root", versatile, output=tmp_path / "f.root")
    assert (summary.read_tracks, summary.read_btags) == ([True], [False])


def test_perfect_tracks_are_never_read(versatile, fresh_events, tmp_path):
    for choice in ("file", "none"):
        toptag.tag(
            fresh_events["top"], versatile, track_resolution=choice, output=tmp_path / choice
        )
    assert ak.array_equal(
        friend(tmp_path / "file").score, friend(tmp_path / "none").score, equal_nan=True
    )


def test_tracks_and_each_class_s_score_tell(versatile, tracked_jets):
    test = {
        label: jets[jets.in_split("test") & (jets["contained"] | (label == "qcd"))]
        for label, jets in tracked_jets.items()
    }

    def auc(label, offer):
        column = versatile.column_of(label)
        scores = [
            versatile.score_table(test[each], frozenset(offer), 1)[:, column]
            for each in (label, "qcd")
        ]
        return roc_auc_score(
            np.arange(sum(map(len, scores))) < len(scores[0]), np.concatenate(scores)
        )

    assert min(auc(label, ["kinds"]) for label in ("top", "w", "z", "h")) > 0.85
    assert 1 - auc("top", ["kinds", "tracks"]) < 0.7 * (1 - auc("top", ["kinds"]))


def test_the_cuts_hold_in_every_case_and_at_every_pt(versatile, tracked_jets):
    """On the validation split, to which they were fitted, and on the others together."""
    jets = tracked_jets["top"]
    tops = jets[jets["contained"] & jets.in_split("validation", "test", "stack")]
    fitted, is_hard = tops.in_split("validation"), tops["pt"] > np.median(tops["pt"])
    for offer in cases_within(versatile.optional).values():
        scores = versatile.score_table(tops, offer, 1)[:, 0]
        for cut, share in zip(versatile.working_points.values(), (0.5, 0.7, 0.8), strict=True):
            assert np.mean(scores[fitted] >= cut) == pytest.approx(share, abs=0.02)
            for half in (is_hard, ~is_hard):
                assert np.mean(scores[half] >= cut) == pytest.approx(share, abs=0.15)


def test_what_only_some_files_offer_is_left_out(versatile, tracked_jets, jets, tmp_path):
    """A network would tell the classes apart by it."""
    uneven = [tracked_jets["top"], jets[1]]
    with pytest.warns(match="has impact parameters, but .* has none"):
        tagger = toptag.train("swift", uneven, epochs=1, max_jets=100, output=tmp_path / "t")
    assert tagger.optional == {"btags", "kinds"}
    np.testing.assert_array_equal(
        tagger.score(tracked_jets["top"][:50]), tagger.score(jets[0][:50])
    )
    with pytest.raises(toptag.Error, match="reads no impact parameters"):
        toptag.tag(
            jets[0].record.inputs[0].path, tagger, track_resolution="cms", output=tmp_path / "f"
        )
    with pytest.warns(match="has impact parameters, but"):
        results = toptag.evaluate(versatile, uneven)
    assert results.taggers == toptag.evaluate(versatile, jets).taggers


def test_fine_tuning_takes_the_classes_that_it_is_given(versatile, tracked_jets, tmp_path):
    from toptag.nn.network import build

    network, small = (
        versatile.torch_network().eval(),
        build(versatile.network_kind, classes=3).eval(),
    )
    small.take_over(network, {0: 0, 1: 1, 2: 4})
    batch = tracked_jets["h"][:8].batch(versatile.request(versatile.optional))
    inputs = network.inputs(batch)
    np.testing.assert_allclose(
        small(*inputs).detach(), network(*inputs).detach()[:, [0, 1, 4]], atol=1e-5
    )


def test_harmful_fine_tuning_keeps_the_starting_weights(versatile, tracked_jets, tmp_path):
    given = [tracked_jets[label] for label in ("top", "qcd")]
    with pytest.warns(match=r"validation loss by .* starting weights are kept"):
        tuned = toptag.train(
            "swift", given, start=versatile, epochs=2, rate=0.2, max_jets=400, output=tmp_path / "t"
        )
    assert tuned.manifest.fine_tuning.loss_ratio.value > 1
    assert tuned.folder.file("model.onnx") == versatile.folder.file("model.onnx")
    assert tuned.apply(given[1][:5]).keys() == versatile.apply(given[1][:5]).keys()


def test_useful_fine_tuning_is_kept_and_reported(jets, tmp_path):
    weak = toptag.train("swift", jets, epochs=1, max_jets=100, rate=1e-5, output=tmp_path / "weak")
    paths = [part.path for part in jets]
    done = command(
        "train",
        "swift",
        *paths,
        "--start",
        weak.path,
        "--epochs",
        1,
        "--rate",
        0.003,
        "--batch-size",
        64,
        "-o",
        tmp_path / "t",
    )
    outcome = toptag.load(tmp_path / "t").manifest.fine_tuning
    assert outcome.is_kept
    assert outcome.loss_ratio.high < 0.8
    assert outcome.rejection_ratio.low > 1.5
    assert str(outcome) in " ".join(done.stdout.split())

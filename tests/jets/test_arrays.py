import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.support import WINDOW, as_arrays

FIELDS = ("pt", "eta", "phi", "charge")


def rebuilt(jets, convert=lambda lists: lists, **options):
    lists = (convert(jets[f"eflow_{field}"]) for field in FIELDS)
    return toptag.Jets.from_arrays(*lists, btag=jets["btag"], pt_range=WINDOW, **options)


def padded_and_reversed(lists):
    return ak.to_numpy(ak.fill_none(ak.pad_none(lists, 300), 0))[:, ::-1]


@pytest.mark.parametrize("convert", [lambda lists: lists, padded_and_reversed])
def test_arrays_give_the_jets_and_scores_of_the_file(fresh_jets, trained, convert):
    original = fresh_jets[0][:60]
    jets = rebuilt(original, convert)
    for name in ("pt", "eta", "phi", "n_eflow", *toptag.FEATURES):
        np.testing.assert_allclose(jets[name], original[name], 1e-5, 1e-6, err_msg=name)
    for name in ("bdt-trck", "gnn-trck", "cnn-trck"):
        np.testing.assert_allclose(
            trained(name).score(jets), trained(name).score(original), atol=1e-4
        )


def test_training_on_arrays_keeps_events_together_and_out_of_the_test(jets, tmp_path):
    samples = [
        rebuilt(part, label=part.record.label, event=part["entry"], contained=part["contained"])
        for part in jets
    ]
    for sample, part in zip(samples, jets, strict=True):
        assert (
            len(set(sample["key"]))
            == len(set(zip(sample["key"], part["entry"], strict=True)))
            == len(set(part["entry"]))
        )
    tagger = toptag.train("bdt-calo", samples, output=tmp_path / "t")
    results = toptag.evaluate(tagger, samples)
    assert results.sample.background == samples[1].in_split("test").sum()
    assert results.taggers["t"].classifier.auc.value > 0.97


@pytest.mark.parametrize("padding", [0.0, None, np.nan, "masked"])
def test_padding_makes_no_b_jets(fresh_jets, padding):
    original = fresh_jets[1]
    bjets = [ak.pad_none(original[f"bjet_{field}"], 4, clip=True) for field in ("eta", "phi")]
    if padding == "masked":
        bjets = list(map(ak.to_numpy, bjets))
    elif padding is not None:
        bjets = [ak.fill_none(each, padding) for each in bjets]
    jets = as_arrays(original, bjets=bjets)
    assert (np.hypot(original["eta"], original["phi"]) < 0.8).sum() > 5
    for name in ("btag", "n_bjet"):
        np.testing.assert_array_equal(jets[name], original[name])


def test_jets_that_no_tagger_knows_get_no_score_and_say_so():
    def jet(pt, eta):
        rows = [[0.6 * pt, 0.4 * pt]], [[eta, eta + 0.2]], [[0.1, 0.3]], [[1, 0]]
        return toptag.Jets.from_arrays(*rows, bjets=([[]], [[]]))

    tagger = toptag.load("default")
    assert np.isfinite(tagger.score(jet(600, 1.8))).all()
    with pytest.warns(match=r"1 of the jets lie beyond \|eta\| = 2"):
        assert np.isnan(tagger.score(jet(600, 4), extrapolate=True)).all()
    with pytest.warns(match="no jet lies in the tagger's range"):
        assert np.isnan(tagger.score(jet(0.6, 1))).all()


def test_uproot_s_numpy_lists(fresh_jets):
    with uproot.open(fresh_jets[0].path) as file:
        read = file["jets"].arrays(library="np")
    lists = (read[f"eflow_{field}"] for field in FIELDS)
    jets = toptag.Jets.from_arrays(*lists, bjets=(read["bjet_eta"], read["bjet_phi"]))
    tagger = toptag.load("default")
    np.testing.assert_allclose(tagger.score(jets), tagger.score(fresh_jets[0]), atol=1e-5)


@pytest.mark.parametrize("spelling", [(1, 0), (True, False), (1.0, -1.0), ("top", "qcd")])
def test_a_label_for_each_jet(fresh_jets, spelling):
    names = [f"eflow_{field}" for field in FIELDS] + ["bjet_eta", "bjet_phi"]
    both = {name: ak.concatenate([part[name] for part in fresh_jets]) for name in names}
    labels = np.repeat(spelling, list(map(len, fresh_jets)))
    mixed = as_arrays(both, label=labels, pt_range=WINDOW)
    apart = [as_arrays(part, label=part.record.label, pt_range=WINDOW) for part in fresh_jets]
    found, expected = (
        toptag.evaluate("default", jets).taggers["default"] for jets in (mixed, apart)
    )
    assert found.classifier.auc.value == pytest.approx(expected.classifier.auc.value, abs=1e-4)
    assert found.classifier.auc.value > 0.9


def test_towers_need_no_charge(fresh_jets):
    original = fresh_jets[1]
    jets = toptag.Jets.from_arrays(
        *(original[f"tower_{field}"] for field in FIELDS[:3]), view="tower"
    )
    np.testing.assert_allclose(jets.images("tower"), original.images("tower"), atol=1e-6)


TWO_JETS = {
    "pt": [[10.0, 300, 0, 20], [400, 5]],
    "eta": [[0.0, 0.1, 0, 0.2], [0, 0.1]],
    "phi": [[0.0, 0.2, 0, 0.1], [0, 0.1]],
    "charge": [[1, 0, 0, -1], [-1, 0]],
}


@pytest.mark.parametrize(
    "kinds",
    [
        {"kind": [["muon", "photon", "", "charged hadron"], ["electron", "neutral hadron"]]},
        {"kind": [["muon", "photon", None, "charged hadron"], ["electron", "neutral hadron"]]},
        {"kind": [[5, 3, 0, 1], [4, 2]]},
        {"pid": [[-13, 22, 0, -321], [11, 130]]},
        {"pid": [[13.0, 22, None, 3112], [-11, 0]]},
    ],
)
def test_kinds_follow_their_constituents(kinds):
    jets = toptag.Jets.from_arrays(**TWO_JETS, **kinds)
    names = [[jets.record.kinds[code] for code in jet] for jet in jets["eflow_kind"]]
    assert names == [["photon", "charged hadron", "muon"], ["electron", "neutral hadron"]]


def test_only_measured_impact_parameters_are_stored():
    values, errors = [[0.5, None, 0, -2], [1, 7]], [[0.25, np.nan, 0, 0.125], [0, 1]]
    given = {"d0": values, "dz": values, "d0_error": errors, "dz_error": errors}
    jets = toptag.Jets.from_arrays(**TWO_JETS, **given)
    assert jets.record.impact_parameters
    assert jets["eflow_dz"].tolist() == [[0, -2, 0.5], [0, 0]]
    assert jets["eflow_d0_error"].tolist() == [[0, 0.125, 0.25], [0, 0]]
    with pytest.warns(match="No track has errors"):
        perfect = toptag.Jets.from_arrays(**TWO_JETS, **given | {"d0_error": [[0] * 4, [0] * 2]})
    assert not perfect.record.impact_parameters
    assert perfect.columns == toptag.Jets.from_arrays(**TWO_JETS).columns


@pytest.mark.parametrize(("collection", "field"), [("eflow", "kind"), ("small_jet", "tags")])
def test_what_is_not_given_is_absent(collection, field):
    jets = toptag.Jets.from_arrays(**TWO_JETS)
    assert field not in jets.record.collections.get(collection, ())
    with pytest.raises(toptag.Error, match=f"no column {collection}_{field}"):
        jets.require({collection: [field]})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pt": [300.0, 200]}, "one list of numbers for each jet"),
        ({"eta": [[0.0], [0]]}, "eta and pt differ in shape"),
        ({"phi": [[0.0, np.nan], [0]]}, "Jet 0 cannot be built.*phi nan"),
        ({"pt": [[300.0, 1], [0]]}, "Jet 1 cannot be built.*no constituents"),
        ({"charge": None}, "need a charge"),
        ({"charge": [[211, 0], [0]]}, "whole numbers"),
        ({"kind": [[211, 22], [22]]}, "Give PDG ids as pid"),
        ({"kind": [["pion", "photon"], ["photon"]]}, "kind must be one of 'charged hadron'"),
        ({"kind": [[3, 1], [2]]}, "kind and charge disagree"),
        ({"pid": [[0.5, 22], [22]]}, "whole numbers"),
        ({"pid": [[211, 22], [22]], "charge": None, "view": "tower"}, "Towers have no pid"),
        ({"d0": [[0.1, 0], [0]], "dz": [[0.1, 0], [0]]}, "lack d0_error and dz_error"),
        ({"weight": [1, 2, 3]}, "each of the 2 jets"),
        ({"weight": [1, None]}, "None, NaN"),
        ({"eta": [[0.0, None], [0]]}, "eta is None where pt is not"),
        ({"label": "signal"}, "Unknown label 'signal'"),
        ({"label": [0, 2]}, "Unknown label"),
        ({"pt": [[3e5, 2e5], [4e5]]}, "as if in MeV"),
        ({"phi": [[0.0, 15.0], [0]]}, "phi in radians"),
        ({"bjets": ([[0.1], [None]], [[0.1], [0.2]])}, "only one of eta and phi"),
    ],
)
def test_bad_arrays(changes, message):
    good = {
        "pt": [[300.0, 200], [400]],
        "eta": [[0.0, 0.1], [0]],
        "phi": [[0.0, 0.2], [0]],
        "charge": [[1, 0], [0]],
    }
    with pytest.raises(toptag.Error, match=message):
        toptag.Jets.from_arrays(**good | changes)


def test_conversions(fresh_jets):
    jets = fresh_jets[0][5:15]
    frame, records = jets.to_pandas(), jets.to_awkward()
    assert set(toptag.FEATURES) < set(frame.columns) < set(records.fields) == set(jets.columns)
    np.testing.assert_array_equal(frame["tau32"], jets["tau32"])
    assert records[3].eflow_pt.tolist() == fresh_jets[0]["eflow_pt"][8].tolist()

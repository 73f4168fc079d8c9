import awkward as ak
import numpy as np
import pytest

import toptag
from tests.support import WINDOW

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


def test_towers_need_no_charge(fresh_jets):
    original = fresh_jets[1]
    jets = toptag.Jets.from_arrays(
        *(original[f"tower_{field}"] for field in FIELDS[:3]), view="tower"
    )
    np.testing.assert_allclose(jets.images("tower"), original.images("tower"), atol=1e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pt": [300.0, 200]}, "one list of numbers for each jet"),
        ({"eta": [[0.0], [0]]}, "eta and pt differ in shape"),
        ({"phi": [[0.0, np.nan], [0]]}, "Jet 0 cannot be built.*phi nan"),
        ({"pt": [[300.0, 1], [0]]}, "Jet 1 cannot be built.*no constituents"),
        ({"charge": None}, "need a charge"),
        ({"charge": [[211, 0], [0]]}, "whole numbers"),
        ({"weight": [1, 2, 3]}, "each of the 2 jets"),
        ({"label": "signal"}, "label"),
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

import json
import re

import awkward as ak
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import toptag
from tests.support import WINDOW, as_arrays, assert_same_jets, command, flat
from toptag.jets import saving


@pytest.fixture(scope="module")
def both(fresh_jets):
    """The columns of the top and QCD jets, end to end."""
    return ak.concatenate([part.to_awkward() for part in fresh_jets])


def test_a_saved_file_holds_what_the_arrays_did(fresh_jets, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "ROWS_BETWEEN_SIGNALS", 100)
    top = fresh_jets[0]
    weights = np.linspace(-1, 3, len(top))
    jets = as_arrays(top, label="top", weight=weights, event=top["entry"], pt_range=WINDOW)
    saved = jets.save(tmp_path / "top.root")
    assert_same_jets(saved, jets)
    assert saved.record.model_copy(update={"checksums": {}}) == jets.record
    assert all(flat(saved[name]).dtype == flat(top[name]).dtype for name in saved.columns)
    assert all(re.search("small_jet|tower|kind", n) for n in {*top.columns} - {*saved.columns})
    assert {name: len(values) for name, values in saved.tops.items()} == dict.fromkeys(top.tops, 0)
    tagger = toptag.load("default")
    np.testing.assert_array_equal(tagger.score(saved), tagger.score(jets))
    assert json.loads(command("info", "--json", saved.path).stdout)["label"] == "top"
    with pytest.raises(toptag.Error, match="exists"):
        jets.save(saved.path)
    assert list(tmp_path.iterdir()) == [saved.path]


def test_one_file_can_hold_several_labels(both, tmp_path):
    jets = as_arrays(both, label=both.label, contained=both.contained, pt_range=WINDOW)
    path = jets.save(tmp_path / "both.root").path
    found, expected = (toptag.evaluate("default", each) for each in (path, jets))
    assert found.taggers["default"].classifier == expected.taggers["default"].classifier
    assert list(found.sample.files) == ["both.root (qcd)", "both.root (top)"]
    assert jets[jets["label"] == 0].save(tmp_path / "qcd.root").record.label == "qcd"


def test_a_file_without_a_label_can_only_be_scored(fresh_jets, tmp_path):
    path = as_arrays(fresh_jets[0][:20]).save(tmp_path / "data.root").path
    assert np.isfinite(toptag.load("default").score(path)).all()
    with pytest.raises(toptag.Error, match=r"data\.root: jets without a label can only be scored"):
        toptag.evaluate("default", path)


@settings(max_examples=4, phases=[Phase.generate])
@given(st.lists(st.integers(0, 200), min_size=1, max_size=8))
def test_any_selection_of_a_file_is_saved_as_it_is(fresh_jets, tmp_path_factory, rows):
    top = fresh_jets[0]
    saved = top[rows].save(tmp_path_factory.mktemp("saved") / "jets.root")
    assert_same_jets(saved, top[rows])
    np.testing.assert_array_equal(saved.tops["pt"], top.tops["pt"])
    assert saved.record.sum_of_weights == top.record.sum_of_weights
    assert saved.record.cut_flow.contained == top["contained"][rows].sum()


def test_a_saved_selection_is_evaluated_as_the_selection(fresh_jets, tmp_path):
    heavy = [part[part["mass"] > 60] for part in fresh_jets]
    saved = [part.save(tmp_path / part.path.name).path for part in heavy]
    assert toptag.evaluate("default", saved).taggers == toptag.evaluate("default", heavy).taggers


def test_selections_that_cannot_be_saved(fresh_events, stock_events, tmp_path):
    inputs = fresh_events["top"], stock_events
    jets = toptag.extract(inputs, label="top", pt=WINDOW, output=tmp_path / "top.root")
    assert len(jets[::-2].save(tmp_path / "half.root")) == (len(jets) + 1) // 2
    with pytest.raises(toptag.Error, match="unequal shares of the input files"):
        jets[:200].save(tmp_path / "first.root")
    with pytest.raises(toptag.Error, match="holds no jets"):
        jets[:0].save(tmp_path / "none.root")

import shutil

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.support import WINDOW, flat
from tests.support import friend as read


@pytest.mark.parametrize(
    "name", ["bdt-trck", "gnn-calo", "cnn-trck", "gnn-trck", "cnn-calo+bdt-trck", "swift+bdt-trck"]
)
def test_the_friend_has_the_scores_of_the_jet_file(
    trained, fresh_events, fresh_jets, tmp_path, name
):
    tagger, jets = trained(name), fresh_jets[0]
    summary = toptag.tag(fresh_events["top"], tagger, output=tmp_path / "f.root", threads=2)
    friend = read(tmp_path / "f.root")
    with uproot.open(fresh_events["top"]) as file:
        np.testing.assert_array_equal(friend.number, flat(file["Delphes"]["Event.Number"].array()))
    np.testing.assert_array_equal(
        ak.sum(friend.scored, axis=1), np.bincount(jets["entry"], minlength=200)
    )
    for column in ("pt", "eta", "phi", "mass"):
        np.testing.assert_array_equal(flat(friend[column][friend.scored]), jets[column])
    # swift's rounding depends on a jet's place in its batch, which can carry it over a BDT's cut.
    apart = abs(flat(friend.score[friend.scored]) - tagger.score(jets))
    assert np.count_nonzero(apart) <= (2 if name.startswith("swift") else 0)
    assert np.isnan(flat(friend.score[~friend.scored])).all()
    assert summary.out_of_range == ak.sum(~friend.scored) > 0
    for count, (point, cut) in zip(summary.passed, tagger.working_points.items(), strict=True):
        np.testing.assert_array_equal(flat(friend[point]), flat(friend.score) >= cut)
        assert count == ak.sum(friend[point])


def test_extrapolation_is_opt_in(trained, fresh_events, tmp_path):
    toptag.tag(
        fresh_events["qcd"],
        trained("bdt-calo"),
        output=tmp_path / "f.root",
        extrapolate=True,
        min_pt=100,
    )
    friend = read(tmp_path / "f.root")
    assert ak.all(friend.scored)
    assert 100 <= ak.min(friend.pt) < 200


def test_taggers_share_the_pt_axis(events, fresh_events, trained, tmp_path):
    taggers = []
    for low, high in ((450, 550), (550, 800)):
        jets = [
            toptag.extract(path, label=label, pt=(low, high), output=tmp_path / f"{label}{low}")
            for label, path in events.items()
        ]
        taggers.append(toptag.train("bdt-calo", jets, output=tmp_path / f"t{low}"))
    scores = []
    for index, chosen in enumerate([taggers, taggers[0], taggers[1]]):
        toptag.tag(fresh_events["top"], chosen, output=tmp_path / f"{index}.root")
        scores.append(flat(read(tmp_path / f"{index}.root").score))
    np.testing.assert_array_equal(scores[0], np.fmax(scores[1], scores[2]))
    with pytest.raises(toptag.Error, match="ranges overlap"):
        toptag.tag(
            fresh_events["top"], [taggers[0], trained("bdt-calo")], output=tmp_path / "x.root"
        )


def test_each_input_gets_its_friend(trained, fresh_events, rewritten, tmp_path):
    sources = {
        "run_1": fresh_events["top"],
        "run_2": rewritten("no_events"),
        "run_3": rewritten("skimmed"),
    }
    for name, source in sources.items():
        (tmp_path / name).mkdir()
        shutil.copy(source, tmp_path / name / "events.root")
    summary = toptag.tag(
        tmp_path / "run_*/events.root", trained("bdt-calo"), output=tmp_path / "out"
    )
    assert summary.outputs == [tmp_path / "out" / name / "events.toptag.root" for name in sources]
    whole, empty, skimmed = map(read, summary.outputs)
    assert len(empty) == 0
    assert skimmed.pt.tolist() == whole.pt[::3].tolist()


def test_training_events_are_refused_or_held_out(trained, events, jets, tmp_path):
    tagger = trained("bdt-calo")
    with pytest.raises(toptag.Error, match=r"top_events\.root: the tagger was trained.*--held-out"):
        toptag.tag(events["top"], tagger, output=tmp_path / "f.root")
    assert not list(tmp_path.iterdir())
    toptag.tag(events["top"], tagger, output=tmp_path / "f.root", held_out=True)
    friend = read(tmp_path / "f.root")
    assert ak.sum(friend.weight) == pytest.approx(2000)
    np.testing.assert_array_equal(
        flat(friend.pt[friend.scored]), jets[0]["pt"][jets[0].in_split("test")]
    )
    assert not ak.any(friend.scored[friend.weight == 0])


def test_another_card_s_btag(trained, fresh_events, rewritten, tmp_path):
    toptag.tag(fresh_events["top"], trained("bdt-calo"), output=tmp_path / "a.root")
    toptag.tag(rewritten("bit_3"), trained("bdt-calo"), output=tmp_path / "b.root", btag_bit=3)
    assert ak.array_equal(read(tmp_path / "a.root"), read(tmp_path / "b.root"), equal_nan=True)
    assert toptag.info(tmp_path / "b.root")["definition"]["btag_bit"] == 3


def test_jets_without_towers_are_counted(trained, rewritten, tmp_path):
    source = rewritten("no_towers_in_event")
    summary = toptag.tag(source, trained("gnn-calo"), output=tmp_path / "f.root")
    jets = toptag.extract(source, label="top", pt=WINDOW, output=tmp_path / "j.root")
    assert summary.without_view == jets.record.cut_flow.without_towers > 0

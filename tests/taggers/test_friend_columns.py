import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.reference.delphes_pythia8 import run_delphes_pythia8
from tests.support import flat, friend
from toptag.simulation.detector import stock_card

LEPTONS_AND_PHOTONS = """\
Main:numberOfEvents = 150
Beams:eCM = 14000
PartonLevel:MPI = off
PhaseSpace:pTHatMin = 500
"""


@pytest.fixture(scope="module")
def tagged(stock_events, tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged") / "f.root"
    toptag.tag(stock_events, output=path)
    return friend(path)


def test_the_friend_has_the_columns_of_the_jet_file(tagged, stock_events, tmp_path):
    jets = toptag.extract(stock_events, label="top", pt=(200, 9000), output=tmp_path / "j.root")
    for name in ("softdrop_mass", "tau21", "tau32", "btag", "origin"):
        np.testing.assert_array_equal(flat(tagged[name]), jets[name], err_msg=name)
    np.testing.assert_array_equal(flat(tagged.contained & (tagged.origin == 0)), jets["contained"])
    assert 0.3 < jets["contained"].mean() < 0.9


def test_truth_can_be_left_out(tagged, stock_events, tmp_path):
    toptag.tag(stock_events, truth=False, output=tmp_path / "f.root")
    blind = friend(tmp_path / "f.root")
    assert set(flat(blind.origin)) == {6}
    assert not ak.any(blind.contained)
    np.testing.assert_array_equal(flat(blind.score), flat(tagged.score))


def test_fat_jet_is_the_place_in_the_card_s_branch(fresh_events, tmp_path):
    events = toptag.generate(
        "top", pt=(550, 650), events=60, seed=1, card=stock_card("CMS"), output=tmp_path / "e.root"
    )
    tagged = friend(toptag.tag(events, output=tmp_path / "cms.root").outputs[0])
    with uproot.open(events.path) as file:
        own = file["Delphes"].arrays(["FatJet.PT", "FatJet.Eta"])
    found = tagged.fat_jet >= 0
    assert ak.mean(found[tagged.pt > 300]) > 0.98
    places = tagged.fat_jet[found]
    assert set(flat(places)) >= {0, 1}
    assert ak.mean(abs(own["FatJet.Eta"][places] - tagged.eta[found]) < 0.1) > 0.9
    toptag.tag(fresh_events["top"], output=tmp_path / "f.root")  # That card writes none.
    assert set(flat(friend(tmp_path / "f.root").fat_jet)) == {-1}


@pytest.mark.parametrize(
    ("process", "branches"),
    [
        ("PromptPhoton:qg2qgamma = on\n", ["Photon"]),
        (
            "WeakSingleBoson:ffbar2gmZ = on\n"
            "PhaseSpace:mHatMin = 1500\n23:onMode = off\n23:onIfAny = 11 13\n",
            ["Electron", "Muon"],
        ),
    ],
)
def test_isolated_leptons_and_photons_are_no_fat_jets(tmp_path, process, branches):
    """The reference is Delphes' own isolated objects."""
    events = run_delphes_pythia8(LEPTONS_AND_PHOTONS + process, "CMS", tmp_path / "e.root")
    summary = toptag.tag(events, output=tmp_path / "f.root")
    jets = toptag.extract(events, label="qcd", pt=(200, 9000), output=tmp_path / "j.root")
    with uproot.open(events) as file:
        pt, eta, phi = (
            ak.concatenate([file["Delphes"][f"{b}.{m}"].array() for b in branches], axis=1)[
                jets["entry"]
            ]
            for m in ("PT", "Eta", "Phi")
        )
    near = (abs(eta - jets["eta"]) < 0.2) & (np.cos(phi - jets["phi"]) > 0.98)
    is_object = ak.to_numpy(ak.any(near & (pt > 0.85 * jets["pt"]), axis=1))
    listed = np.isin(jets["pt"], flat(friend(tmp_path / "f.root").pt))
    assert is_object.sum() > 80
    assert listed[is_object].mean() < 0.03
    assert summary.leptons_and_photons == (~listed).sum()
    assert listed[jets["eflow_pt"][:, 0].to_numpy() < 0.4 * jets["pt"]].all()
    assert ak.to_numpy(ak.any(near, axis=1))[~listed].mean() > 0.7  # Delphes misses some.


def test_ordinary_jets_are_all_listed(fresh_events, tmp_path):
    summary = toptag.tag(list(fresh_events.values()), output=tmp_path / "friends")
    assert summary.leptons_and_photons <= 0.002 * summary.jets

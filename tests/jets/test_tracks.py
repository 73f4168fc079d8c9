import re

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.support import WINDOW, assert_same_jets, flat
from toptag.simulation.detector import stock_card

FIELDS = ("d0", "dz", "d0_error", "dz_error")


def extract(events, output, **options):
    return toptag.extract(events, label="top", pt=WINDOW, output=output, **options)


def tracks_of(jets, events, *members):
    """For each stored track, its stored fields and these members in the Delphes file."""
    with uproot.open(events) as file:
        given = file["Delphes"].arrays([f"EFlowTrack.{m}" for m in ("Eta", "Phi", *members)])
    columns = [flat(given[field]) for field in given.fields]
    places = {direction: i for i, direction in enumerate(zip(*columns[:2], strict=True))}
    names = [name for name in jets.columns if re.fullmatch("eflow_(?!subjet).*", name)]
    stored = {name[6:]: flat(jets[name][jets["eflow_charge"] != 0]) for name in names}
    rows = [places[direction] for direction in zip(stored["eta"], stored["phi"], strict=True)]
    return stored | {m: column[rows] for m, column in zip(members, columns[2:], strict=True)}


def test_kinds_are_those_that_a_detector_tells_apart(stock_events, tmp_path):
    jets = extract(stock_events, tmp_path / "j.root")
    tracks = tracks_of(jets, stock_events, "PID")
    names = np.array(jets.record.kinds)
    pid = abs(tracks["PID"])
    expected = np.select([pid == 11, pid == 13], ["electron", "muon"], "charged hadron")
    np.testing.assert_array_equal(names[tracks["kind"]], expected)
    assert set(expected) == {"electron", "muon", "charged hadron"}
    with uproot.open(stock_events) as file:
        eta, phi = (flat(file["Delphes"][f"EFlowPhoton.{m}"].array()) for m in ("Eta", "Phi"))
    neutral = flat(jets["eflow_charge"]) == 0
    expected = np.where(
        np.isin(flat(jets["eflow_eta"]) + 1j * flat(jets["eflow_phi"]), eta + 1j * phi),
        "photon",
        "neutral hadron",
    )
    np.testing.assert_array_equal(names[flat(jets["eflow_kind"])][neutral], expected[neutral])


def test_small_jets_keep_their_flavour_and_tags(stock_events, tmp_path):
    jets = extract(stock_events, tmp_path / "j.root")
    with uproot.open(stock_events) as file:
        given = file["Delphes"].arrays(filter_name="Jet.*")[jets["entry"]]
    apart = np.hypot(
        given["Jet.Eta"] - jets["eta"],
        (given["Jet.Phi"] - jets["phi"] + np.pi) % (2 * np.pi) - np.pi,
    )
    assert ak.all(ak.sum(apart < 1.1, axis=1) <= jets["n_small_jet"])
    assert ak.all(ak.sum(apart < 1.3, axis=1) >= jets["n_small_jet"])
    stored = ak.any(given["Jet.PT"][:, :, None] == jets["small_jet_pt"][:, None], axis=2)
    assert given["Jet.Flavor"][stored].tolist() == jets["small_jet_flavour"].tolist()
    assert given["Jet.BTag"][stored].tolist() == jets["small_jet_tags"].tolist()
    assert jets["small_jet_pt"][jets["small_jet_tags"] & 1 > 0].tolist() == jets["bjet_pt"].tolist()


def test_perfect_impact_parameters_are_not_stored(fresh_jets):
    assert not fresh_jets[0].record.impact_parameters
    assert not {f"eflow_{field}" for field in FIELDS} & set(fresh_jets[0].columns)


def delphes_resolution(detector, name, pt, eta):
    text = stock_card("CMS").with_name(f"trackResolution{detector.upper()}.tcl").read_text()
    formula = re.search(name + r"ResolutionFormula\s*\{(.*?)\}", text, re.DOTALL)[1]
    widths = np.zeros(len(pt))
    for line in formula.strip().splitlines():
        low, high, *pts, width = map(float, re.findall(r"[\d.]+", line))
        inside = (low < abs(eta)) & (abs(eta) <= high) & (pts[0] < pt) & (pt <= [*pts, np.inf][1])
        widths[inside] = width
    return widths


@pytest.mark.parametrize("detector", ["cms", "atlas"])
def test_smearing_has_the_resolution_of_delphes_tables(fresh_events, tmp_path, detector):
    events = fresh_events["top"]
    jets = extract(events, tmp_path / "j.root", track_resolution=detector)
    tracks = tracks_of(jets, events, "D0", "DZ")
    pulls = []
    for field in ("d0", "dz"):
        table = delphes_resolution(detector, field.upper(), tracks["pt"], tracks["eta"])
        known = table > 0
        ratio = tracks[f"{field}_error"][known] / table[known]
        assert np.mean(ratio) == pytest.approx(1, abs=0.05)
        assert np.std(ratio) < 0.12
        pulls.append(
            (tracks[field] - tracks[field.upper()])[known] / tracks[f"{field}_error"][known]
        )
        # The vertex is found from the tracks too, which moves dz a little.
        assert np.median(abs(pulls[-1])) == pytest.approx(0.6745, rel=0.1)
    assert abs(np.corrcoef(np.sign(pulls))[0, 1]) < 0.05
    assert not flat(jets["eflow_d0"][jets["eflow_charge"] == 0]).any()


def test_an_event_is_always_smeared_alike(fresh_events, rewritten, tmp_path):
    whole = extract(fresh_events["top"], tmp_path / "a.root", track_resolution="cms", threads=2)
    skim = extract(rewritten("skimmed"), tmp_path / "b.root", track_resolution="cms")
    assert_same_jets(whole[whole["entry"] % 3 == 0], skim, ignoring=["entry"])


def test_dz_is_from_the_primary_vertex(busy_events, tmp_path):
    jets = extract(busy_events[50], tmp_path / "j.root", track_resolution="cms")
    tracks = tracks_of(jets, busy_events[50], "DZ")
    assert np.median(abs(tracks["DZ"])) > 10
    assert np.median(abs(tracks["dz"] / tracks["dz_error"])) < 1.2


def test_a_card_s_own_smearing_is_kept(tmp_path):
    text = stock_card("CMS").read_text().replace("  TrackMerger\n", "TrackMerger\nSmearing\n", 1)
    text = text.replace("TrackInputArray TrackMerger/tracks", "TrackInputArray Smearing/tracks")
    widths = {"D0": "0.02 * (pt > 2)", "DZ": "0.05 * (pt > 2)", "P": 0, "CtgTheta": 0, "Phi": 0}
    formulas = "".join(f"set {name}ResolutionFormula {{{w}}}\n" for name, w in widths.items())
    (tmp_path / "card.tcl").write_text(
        f"{text}\nmodule TrackSmearing Smearing {{\nset InputArray TrackMerger/tracks\n"
        f"set OutputArray tracks\nset Bz 3.8\n{formulas}}}\n"
    )
    events = toptag.generate(
        "top", pt=(550, 650), events=20, seed=1, card=tmp_path / "card.tcl", output=tmp_path / "e"
    )
    tracks = tracks_of(extract(events, tmp_path / "j.root"), events.path, "D0", "ErrorD0")
    smeared = tracks["ErrorD0"] > 0
    assert 0.2 < smeared.mean() < 0.95
    np.testing.assert_array_equal(tracks["d0"][smeared], tracks["D0"][smeared])
    assert tracks["D0"][~smeared].any()
    assert not any(tracks[field][~smeared].any() for field in FIELDS)

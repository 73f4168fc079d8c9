import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from benchmarks.baselines import programs
from tests.support import as_arrays, assert_same_jets, command, flat, friend

WINDOW = (400, 1500)
KINEMATICS = {
    "EFlowTrack": ["PT", "Eta", "Phi", "Charge"],
    "EFlowPhoton": ["ET", "Eta", "Phi"],
    "EFlowNeutralHadron": ["ET", "Eta", "Phi"],
    "Jet": ["PT", "Eta", "Phi", "Mass", "BTag"],
    "Event": ["Number", "Weight"],
}


def extract(events, output, **options):
    return toptag.extract(events, label="top", pt=WINDOW, output=output, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pile-up")


@pytest.fixture(scope="module")
def clean(busy_events, folder):
    return extract(busy_events[0], folder / "clean.root")


@pytest.fixture(scope="module")
def cleaned(busy_events, folder):
    return extract(busy_events[50], folder / "cleaned.root")


@pytest.fixture(scope="module")
def kept(busy_events, folder):
    return extract(busy_events[50], folder / "kept.root", pile_up="keep")


def mass_shift(jets, clean):
    """The median over pairs of the same jet."""
    apart = np.hypot(*(jets[name][:, None] - clean[name] for name in ("eta", "phi")))
    ours, theirs = np.nonzero((apart < 0.15) & (jets["entry"][:, None] == clean["entry"]))
    assert len(ours) > 0.85 * len(clean)
    return np.median(jets["mass"][ours] - clean["mass"][theirs])


def skim(source, output, marked, entries=None):
    """A copy in which the `marked` tracks of other collisions are kept, dropped or hidden."""
    with uproot.open(source) as file:
        read = lambda name: file["Delphes"][name].array(entry_stop=entries)  # noqa: E731
        branches = {b: ak.zip({m: read(f"{b}.{m}") for m in ms}) for b, ms in KINEMATICS.items()}
        marks = read("EFlowTrack.IsRecoPU")
    if marked == "dropped":
        branches["EFlowTrack"] = branches["EFlowTrack"][marks == 0]
    if marked == "kept":
        branches["EFlowTrack"]["IsRecoPU"] = marks
    with uproot.recreate(output) as file:
        types = {name: each.type.content for name, each in branches.items()}
        file.mktree("Delphes", types, field_name=lambda a, b: f"{a}.{b}").extend(branches)
    return output


def test_the_top_mass_is_restored(clean, cleaned, kept):
    assert mass_shift(kept, clean) > 30
    assert abs(mass_shift(cleaned, clean)) < 5
    assert cleaned.record.cut_flow.events_with_pile_up == cleaned.record.cut_flow.events
    assert np.median(cleaned["pile_up"]) > 25 > 6 > np.median(cleaned["rho"])


def test_towers_are_cleaned_too(busy_events, clean, cleaned, tmp_path):
    towers = [
        extract(path, tmp_path / f"{count}.root", constituents="tower")
        for count, path in busy_events.items()
    ]
    assert abs(mass_shift(towers[1], towers[0])) < 12
    excess = ak.sum(cleaned["tower_pt"], axis=1) - cleaned["pt"]
    assert np.median(excess) == pytest.approx(
        np.median(ak.sum(clean["tower_pt"], axis=1) - clean["pt"]), abs=25
    )


def test_events_without_pile_up_stay_as_they_are(busy_events, clean, tmp_path):
    assert clean.record.cut_flow.events_with_pile_up == 0
    assert_same_jets(clean, extract(busy_events[0], tmp_path / "j.root", pile_up="keep"))


def test_the_jets_are_those_of_fjcontrib(busy_events, cleaned, tmp_path):
    arguments = [busy_events[50], tmp_path / "plain.root", "eflow", 0.8, *WINDOW, "subtract"]
    subprocess.run([*programs.plain_loop(), *map(str, arguments)], check=True, capture_output=True)
    with uproot.open(tmp_path / "plain.root") as file:
        for name in ("pt", "mass", "eflow_pt"):
            expected = flat(file["jets"][name].array())
            np.testing.assert_allclose(flat(cleaned[name]), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("marked", "tolerance"), [("dropped", 5), ("hidden", 10)])
def test_pile_up_is_seen_without_marks(busy_events, clean, tmp_path, marked, tolerance):
    jets = extract(skim(busy_events[50], tmp_path / "e.root", marked), tmp_path / "j.root")
    assert jets.record.cut_flow.events_with_pile_up >= 78
    assert abs(mass_shift(jets, clean)) < tolerance


def test_the_truth_of_pile_up_is_not_read(busy_events, cleaned, tmp_path):
    """The skim has IsRecoPU, but neither IsPU nor the generator's record."""
    jets = extract(skim(busy_events[50], tmp_path / "e.root", "kept"), tmp_path / "j.root")
    np.testing.assert_array_equal(flat(jets["eflow_pt"]), flat(cleaned["eflow_pt"]))


DEFINE_JETS = """
import sys, ROOT, toptag
toptag.declare_in_root()
frame = ROOT.toptag.define_jets(ROOT.toptag.delphes_frame(sys.argv[1]))
print(*frame.Define("kept", "fat_score[fat_pt >= 400]").Take["ROOT::RVecF"]("kept").GetValue()[0])
"""


def test_every_interface_removes_it(busy_events, clean, cleaned, tmp_path):
    tagger = toptag.load("default")
    passed = [
        np.mean(tagger.score(jets[jets["contained"]]) >= tagger.working_points["loose"])
        for jets in (clean, cleaned)
    ]
    assert passed[1] > passed[0] - 0.12 > 0.5
    done = command("tag", busy_events[50], "-o", tmp_path / "f.root", check=True)
    assert "cleaned of pile-up" in done.stdout
    found = friend(tmp_path / "f.root")
    scores = found.score[found.pt >= 400]
    np.testing.assert_allclose(flat(scores), tagger.score(cleaned), atol=1e-5)
    one_event = skim(busy_events[50], tmp_path / "one.root", "kept", entries=1)
    toptag.tag(one_event, output=tmp_path / "g.root")
    np.testing.assert_allclose(friend(tmp_path / "g.root").score[0], found.score[0], atol=1e-5)
    printed = subprocess.check_output([sys.executable, "-c", DEFINE_JETS, one_event], text=True)
    np.testing.assert_allclose(np.array(printed.split(), float), scores[0], atol=1e-5)


def test_jets_that_hold_it_are_refused(busy_events, clean, kept, tmp_path):
    tagger = toptag.load("default")
    for jets in (kept, kept[:6], as_arrays(kept), as_arrays(kept[:10])):
        with pytest.raises(toptag.Error, match=r"hold pile-up|median rho"):
            tagger.score(jets)
    for jets in (as_arrays(clean), *(as_arrays(clean[i : i + 6]) for i in range(0, 120, 6))):
        assert np.isfinite(tagger.score(jets)).all()
    few = skim(busy_events[50], tmp_path / "few.root", "kept", entries=3)
    with pytest.raises(toptag.Error, match=r"few\.root: it has pile-up that is not removed"):
        toptag.tag(few, pile_up="keep", output=tmp_path / "f.root")


def test_a_tagger_keeps_the_jets_that_it_learnt_from(busy_events, cleaned, kept, tmp_path):
    own = toptag.calibrate("default", kept, output=tmp_path / "own")
    assert own.manifest.jets.pile_up == "keep"
    assert own.working_points["medium"] < toptag.load("default").working_points["loose"]
    summary = toptag.tag(busy_events[50], own, held_out=True, output=tmp_path / "f.root")
    assert (summary.cleaned_events, summary.uncleaned_events) == (0, 80)
    assert np.isin(kept["pt"], flat(friend(tmp_path / "f.root").pt)).all()
    with pytest.raises(toptag.Error, match=r"busy0\.root: it has less pile-up"):
        toptag.tag(busy_events[0], own, output=tmp_path / "no.root")
    with pytest.raises(toptag.Error, match="--pile-up keep"):
        own.score(cleaned)
    with pytest.raises(toptag.Error, match="Extract both alike"):
        toptag.calibrate("default", [kept, cleaned], output=tmp_path / "mixed")
    again = toptag.calibrate("default", cleaned, output=tmp_path / "again")
    assert (again.manifest.jets.pile_up, again.manifest.rho) == ("auto", (0, 6))


def test_puppi_s_candidates_are_taken_where_the_file_has_them(busy_events, cleaned, tmp_path):
    """The candidates stand out here by being the clean events' constituents."""
    with uproot.open(busy_events[0]) as file:
        tracks = ak.zip(
            {m: file["Delphes"][f"EFlowTrack.{m}"].array() for m in KINEMATICS["EFlowTrack"]}
        )
    with uproot.open(skim(busy_events[50], tmp_path / "skim.root", "kept")) as file:
        columns = file["Delphes"].arrays(filter_name="*.*")
    branches = {
        branch: ak.zip(
            {n.partition(".")[2]: columns[n] for n in columns.fields if n.startswith(f"{branch}.")}
        )
        for branch in KINEMATICS
    }
    branches |= {"ParticleFlowCandidate": tracks, "JetPUPPI": branches["Jet"]}
    with uproot.recreate(tmp_path / "e.root") as file:
        types = {name: each.type.content for name, each in branches.items()}
        file.mktree("Delphes", types, field_name=lambda a, b: f"{a}.{b}").extend(branches)
    jets = {
        choice: extract(
            tmp_path / "e.root",
            tmp_path / f"{choice}.root",
            pile_up=choice,
            btag_branch="Jet",
            btag_bit=0,
        )
        for choice in ("auto", "puppi", "subtract")
    }
    assert_same_jets(jets["auto"], jets["puppi"])
    assert np.isin(flat(jets["puppi"]["eflow_pt"]), flat(tracks.PT)).all()
    np.testing.assert_array_equal(jets["subtract"]["mass"], cleaned["mass"])
    with pytest.raises(toptag.Error, match="ParticleFlowCandidate"):
        extract(busy_events[50], tmp_path / "no.root", pile_up="puppi")


@pytest.mark.parametrize("name", ["puppi_untagged_jet", "phase2_eflow_and_puppi"])
def test_real_puppi_files(shared, tmp_path, name):
    summary = toptag.tag(shared / "cases" / f"{name}.root", output=tmp_path / "f.root")
    found = friend(tmp_path / "f.root")
    tops = found.contained & (found.origin == 0) & found.scored
    assert summary.cleaned_events > 0.8 * summary.events
    assert ak.mean(found.loose[tops]) > 0.5
    assert np.median(flat(found.mass[tops])) == pytest.approx(170, abs=15)

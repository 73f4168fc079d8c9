"""Truth from every kind of record, and the classes besides top and QCD."""

import gzip
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from tests.reference.delphes_pythia8 import run_delphes_pythia8
from tests.support import ROOT, WINDOW, as_arrays
from toptag.jets.pool import Pool
from toptag.simulation.detector import stock_card
from toptag.training.task import UNUSED, Task

# The filter is set as in the Phase-II cards. The shortest record comes first, under the usual name.
RECORDS = """
add ExecutionPath Filter Records
module StatusPidFilter Filter { set PTMin 5.0 }
module TreeWriter Records {
  add Branch Filter/filteredParticles Particle GenParticle
  add Branch Delphes/stableParticles Stable GenParticle
  add Branch Delphes/partons Partons GenParticle
  add Branch Delphes/allParticles Whole GenParticle
}
"""
KEPT = {
    "filtered": ["Stable*", "Partons*", "Whole*"],
    "without links": ["Stable*", "Partons*", "Whole*", "Particle.M?", "Particle.D?"],
    "stable": ["Particle*", "Partons*", "Whole*"],
    "partons": ["Particle*", "Stable*", "Whole*"],
}
SAMPLES = {
    "top": ("top", {"events": 60}),
    "herwig": ("top", {"events": 30, "shower": "herwig"}),
    "herwig lhe": ("top", {"events": 20, "shower": "herwig"}),
    "w": ("w", {"events": 50}),
    "z": ("z", {"events": 50}),
    "h": ("higgs", {"events": 60}),
    "qcd": ("qcd", {"events": 20}),
}
WIDE = (200, 2000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("truth")


@pytest.fixture(scope="module")
def simulated(folder, lhe_file):
    """Each sample by name, with all four records, or by (name, way) with one of them."""
    card = folder / "card.tcl"
    card.write_text(
        stock_card("ATLAS").read_text() + (ROOT / "cards/lean_output.tcl").read_text() + RECORDS
    )
    files, calls = {}, ""
    for name, (process, options) in SAMPLES.items():
        source = {"lhe": lhe_file} if "lhe" in name else {"pt": (400, 700)}
        files[name] = folder / f"{name}.root"
        toptag.generate(
            process, seed=1, card=card, hard_range="paper", output=files[name], **source, **options
        )
        for way, dropped in KEPT.items():
            files[name, way] = folder / f"{name} {way}.root"
            patterns = ", ".join(f'"{pattern}"' for pattern in dropped)
            calls += f'drop_branches("{files[name]}", "{files[name, way]}", {{{patterns}}});'
    macro = ROOT / "tests/reference/drop_branches.C"
    subprocess.run(["root", "-l", "-b", "-q", "-e", f".L {macro}", "-e", calls], check=True)
    return files


@pytest.fixture(scope="module")
def extracted(simulated, folder):
    def extract(name, way=None, label=None, radius=0.8, pt=WIDE):
        events = simulated[(name, way) if way else name]
        label = label or ("top" if "herwig" in name else name)
        output = folder / f"jets {name} {way} {label} {radius} {pt[0]}.root"
        if not output.exists():
            toptag.extract(events, label=label, pt=pt, radius=radius, output=output)
        return toptag.Jets(output)

    return extract


def origins(jets):
    return np.array(jets.record.origins)[jets["origin"]]


def particles(events, branch):
    names = ("PID", "Status", "M1", "Rapidity", "Phi", "Mass")
    with uproot.open(events) as file:
        columns = [file["Delphes"][f"{branch}.{name}"].array(library="np") for name in names]
    return [dict(zip(names, event, strict=True)) for event in zip(*columns, strict=True)]


def holds(jets, radius, events, decays_of):
    """Whether each jet holds all the particles of one of the index lists of `decays_of(event)`."""
    pt, eta, mass = jets["pt"], jets["eta"], jets["mass"]
    rapidities = np.arcsinh(pt * np.sinh(eta) / np.hypot(pt, mass))
    found = []
    for entry, rapidity, phi in zip(jets["entry"], rapidities, jets["phi"], strict=True):
        event = events[entry]
        turn = np.angle(np.exp(1j * (event["Phi"] - phi)))
        inside = np.hypot(event["Rapidity"] - rapidity, turn) < radius
        found.append(any(inside[decay].all() for decay in decays_of(event)))
    return np.array(found)


def daughters(event, index):
    return list(np.flatnonzero(event["M1"] == index))


@pytest.mark.parametrize("way", ["filtered", "without links"])
@pytest.mark.parametrize("name", ["top", "herwig", "w", "z", "h"])
def test_a_filtered_record_gives_the_truth_of_the_whole(extracted, name, way):
    radius = 0.4 if name in ("w", "z") else 0.8  # About half the jets are then contained.
    whole, filtered = extracted(name, radius=radius), extracted(name, way, radius=radius)
    assert 0.1 < whole["contained"].mean() < 0.9
    for column in ("origin", "matched", "contained"):
        np.testing.assert_array_equal(filtered[column], whole[column], err_msg=column)
    np.testing.assert_allclose(np.sort(filtered.tops["pt"]), np.sort(whole.tops["pt"]), 1e-5)


@pytest.mark.parametrize(
    ("name", "way"),
    [
        *((name, "stable") for name in ("top", "herwig", "w", "qcd")),
        *((name, "partons") for name in ("top", "herwig", "w")),
        # Only the whole record has these quarks in their top's frame.
        ("herwig lhe", "filtered"),
        ("herwig lhe", "without links"),
    ],
)
def test_a_record_that_cannot_tell_gives_unknown(extracted, name, way):
    jets = extracted(name, way)
    assert set(origins(jets)) == {"unknown"}
    assert jets.record.cut_flow.unknown_truth == len(jets)
    assert extracted(name).record.cut_flow.unknown_truth == 0


def test_filtered_qcd_is_known_to_be_other(extracted):
    assert set(origins(extracted("qcd", "filtered"))) == {"other"}


@pytest.mark.parametrize("how", ["without_Particle", "skimmed_particles", "cyclic"])
def test_a_broken_record_stops_nothing(rewritten, fresh_jets, tmp_path, how):
    jets = toptag.extract(rewritten(how), label="top", pt=WINDOW, output=tmp_path / "j.root")
    known = origins(jets) != "unknown"
    assert known.mean() < 0.5
    for column in ("origin", "contained"):
        np.testing.assert_array_equal(jets[column][known], fresh_jets[0][column][known])


QUARKS_AS_TOWERS = """
set ExecutionPath TreeWriter
module TreeWriter TreeWriter {
  add Branch Delphes/allParticles Particle GenParticle
  add Branch Delphes/stableParticles Tower Tower
}
"""


def test_the_record_of_delphes_lhef(lhe_file, tmp_path):
    """It has mothers and no daughters."""
    events, card = tmp_path / "e.root", tmp_path / "card.tcl"
    card.write_text(QUARKS_AS_TOWERS)
    (tmp_path / "e.lhe").write_bytes(gzip.decompress(lhe_file.read_bytes()))
    subprocess.run(
        ["DelphesLHEF", card, events, tmp_path / "e.lhe"], check=True, capture_output=True
    )
    jets = toptag.extract(
        events, label="top", pt=WIDE, btag_branch="none", output=tmp_path / "j.root"
    )
    assert len(jets.tops["pt"]) == 240
    assert 0.1 < jets["contained"].mean() < 0.9

    def decays(event):
        for top in np.flatnonzero(abs(event["PID"]) == 6):
            w, b = sorted(daughters(event, top), key=lambda i: -abs(event["PID"][i]))
            yield [top, b, *daughters(event, w)]

    expected = holds(jets, 0.8, particles(events, "Particle"), decays)
    np.testing.assert_array_equal(jets["contained"], expected)


@pytest.mark.parametrize(("label", "pid", "mass"), [("w", 24, 80), ("z", 23, 91), ("h", 25, 125)])
def test_bosons_are_contained_and_have_their_mass(simulated, extracted, label, pid, mass):
    def decays(event):
        """Pythia gives the products of a decay the status 23."""
        for boson in np.unique(event["M1"][event["Status"] == 23]):
            if abs(event["PID"][boson]) == pid:
                yield [boson, *daughters(event, boson)]

    events = particles(simulated[label], "Whole")
    for radius in (0.4, 0.8):
        jets = extracted(label, radius=radius)
        np.testing.assert_array_equal(jets["contained"], holds(jets, radius, events, decays))
    np.testing.assert_array_equal(jets["matched"], origins(jets) == label.upper())
    assert jets.record.cut_flow.contained == jets["contained"].sum() > 30
    assert jets.record.cut_flow.matched == jets["matched"].sum()
    # The detector loses some of it, and so do the neutrinos of b decays.
    assert 0.8 < np.median(jets["mass"][jets["contained"]]) / mass < 1.1


def test_in_a_qcd_file_only_hadronic_tops_are_matched(extracted):
    jets = extracted("w", label="qcd")
    np.testing.assert_array_equal(jets["origin"], extracted("w")["origin"])
    assert not (jets["matched"] | jets["contained"]).any()


def test_the_w_in_a_hadron_s_decay_is_no_w(tmp_path):
    """The b quarks of slow tops make jets of their own."""
    made = toptag.generate(
        "top",
        pt=(50, 100),
        events=50,
        seed=1,
        shower="herwig",
        hard_range="paper",
        output=tmp_path / "e.root",
    )
    jets = toptag.extract(made, label="top", pt=(20, 500), radius=0.4, output=tmp_path / "j.root")
    events = particles(made.path, "Particle")

    def near_a_w(low, high):
        def bosons(event):
            mass = event["Mass"]
            return np.argwhere((abs(event["PID"]) == 24) & (mass > low) & (mass < high))

        return holds(jets, 0.4, events, bosons)

    found = origins(jets)[near_a_w(0, 6) & ~near_a_w(6, np.inf)]
    assert "other" in found
    assert "W" not in found


LEPTONIC = """\
Main:numberOfEvents = 40
PhaseSpace:pTHatMin = 400
PartonLevel:MPI = off
24:onMode = off
24:onIfAny = 11 13
"""


def test_a_leptonic_top_is_contained_with_its_b_quark_and_lepton(tmp_path):
    events = run_delphes_pythia8(LEPTONIC + "Top:gg2ttbar = on", "ATLAS", tmp_path / "e.root")
    jets = toptag.extract(events, label="leptonic_top", pt=(100, 2000), output=tmp_path / "j.root")

    def decays(event):
        pid, is_product = event["PID"], event["Status"] == 23
        for sign in (1, -1):
            [b] = np.flatnonzero(is_product & (pid == 5 * sign))
            from_w = pid[event["M1"]] == 24 * sign
            lepton = np.flatnonzero(from_w & np.isin(pid, [-11 * sign, -13 * sign]))[0]
            yield [event["M1"][b], b, lepton]

    assert 0.2 < jets["contained"].mean() < jets["matched"].mean()
    expected = holds(jets, 0.8, particles(events, "Particle"), decays)
    np.testing.assert_array_equal(jets["contained"], expected)


@pytest.mark.parametrize(
    ("label", "commands"),
    [
        ("w", "WeakDoubleBoson:ffbar2WW = on"),
        ("h", "HiggsSM:ffbar2HZ = on\n25:onMode = off\n25:onIfAny = 24\n24:onIfAny = 1 2 3 4"),
    ],
)
def test_leptonic_bosons_and_h_to_ww_are_named_but_never_contained(tmp_path, label, commands):
    commands = LEPTONIC.replace("Events = 40", "Events = 15") + commands
    events = run_delphes_pythia8(commands, "ATLAS", tmp_path / "e.root")
    jets = toptag.extract(events, label=label, pt=(100, 2000), output=tmp_path / "j.root")
    assert jets["matched"].sum() > 5
    assert not jets["contained"].any()


@pytest.mark.parametrize("name", ["skimmed_particle", "phase2_eflow_and_puppi"])
def test_the_records_of_other_cards(shared, tmp_path, name):
    events = shared / "cases" / f"{name}.root"
    jets = toptag.extract(events, label="top", pt=WIDE, btag_branch="none", output=tmp_path / "j")
    assert len(jets.tops["pt"]) == 2 * jets.record.cut_flow.events
    assert jets.record.cut_flow.unknown_truth == 0
    assert jets["contained"].sum() >= 5


@pytest.mark.parametrize("command", ["train", "calibrate", "evaluate"])
def test_signal_without_truth_is_refused(extracted, fresh_jets, tmp_path, command):
    jets = [extracted("top", "stable", pt=WINDOW), *fresh_jets]
    with pytest.raises(toptag.Error, match=r"top stable.*truth of .* unknown.*allParticles"):
        getattr(toptag, command)(
            "bdt-calo" if command == "train" else "default", jets, output=tmp_path / "out"
        )
    assert not list(tmp_path.iterdir())


def test_a_few_jets_without_truth_are_left_out(simulated, fresh_events, tmp_path):
    events = [fresh_events["top"], simulated["top", "stable"]]
    jets = toptag.extract(events, label="top", pt=WINDOW, output=tmp_path / "j.root")
    unknown = origins(jets) == "unknown"
    few = jets[~unknown | (np.cumsum(unknown) <= 2)]
    with pytest.warns(match="truth of 2 of its"):
        assert Pool.open(few).contained.sum() == jets["contained"].sum()


def test_each_class_is_learnt_from_its_own_contained_jets(extracted, fresh_jets):
    w, z = (extracted(name, pt=WINDOW) for name in "wz")
    as_qcd = extracted("w", "filtered", "qcd", pt=WINDOW)[:20]
    with pytest.warns(match="more than once"):
        pool = Pool.open([z, as_qcd, w, fresh_jets[0]])
    task = Task(pool.classes)
    assert list(task.manifest_entries["scores"]) == ["score", "score_w", "score_z"]
    expected = [
        np.where(z["contained"], 3, UNUSED),
        np.where(origins(as_qcd) == "W", UNUSED, 0),
        np.where(w["contained"], 2, UNUSED),
        np.where(fresh_jets[0]["contained"], 1, UNUSED),
    ]
    np.testing.assert_array_equal(task.targets(pool), np.concatenate(expected))


def test_other_classes_do_not_enter_top_against_qcd(extracted, fresh_jets, trained, tmp_path):
    w = extracted("w", pt=(500, 700))
    alone, beside = (toptag.evaluate("default", [*fresh_jets, *more]) for more in ([], [w]))
    ours, theirs = alone.taggers["default"], beside.taggers["default"]
    assert (ours.classifier, ours.top_tagging) == (theirs.classifier, theirs.top_tagging)
    assert theirs.working_points["medium"].tag_rate_by_origin["W"].value < 0.2

    for attempt in (
        lambda: toptag.train("bdt-calo", [*fresh_jets, w], output=tmp_path / "t"),
        lambda: toptag.train(
            "swift+bdt-calo", [*fresh_jets, w], network=trained("swift"), output=tmp_path / "t"
        ),
        lambda: toptag.calibrate("default", [*fresh_jets, w], output=tmp_path / "t"),
        lambda: toptag.evaluate("default", fresh_jets, variations={"other": w}),
    ):
        with pytest.raises(toptag.Error, match=r"its label is w, .* only top and qcd"):
            attempt()


def test_arrays_take_the_labels(extracted):
    w = extracted("w")
    jets = as_arrays(w, label="w", contained=w["contained"])
    assert jets["matched"].all()
    assert set(origins(jets)) == {"W"}
    np.testing.assert_array_equal(Pool.open(jets).containing("w"), w["contained"])

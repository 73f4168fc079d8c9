import numpy as np
import pytest

import toptag
from tests.support import command, leaf
from toptag.simulation.pythia_file import PythiaFile

OWN = """! A W' that decays to a top and a b
Main:numberOfEvents = 30   ! few
Beams:eCM 13000.
Random:setSeed = on
Random:seed = 7
/*
Top:all = on
*/
include = decays.cmnd
NewGaugeBoson:ffbar2Wprime = on
34:m0 = 1600
"""
DECAYS = "34:onMode = off\n34:onIfAny = 6\n24:onMode = off\n24:onIfAny = 1 2 3 4\n"


def test_a_zprime_has_its_mass_and_two_hadronic_tops(tmp_path):
    done = command(
        "generate", "zprime", "--mass", 1500, "--events", 40, "--seed", 1, "-o", tmp_path / "e.root"
    )
    assert done.returncode == 0, done.stderr
    pid, mass = (leaf(tmp_path / "e.root", f"Particle.{name}") for name in ("PID", "Mass"))
    assert np.median(mass[pid == 32]) == pytest.approx(1500, abs=30)
    jets = toptag.extract(tmp_path / "e.root", label="top", pt=(400, 900), output=tmp_path / "j")
    assert len(jets.tops["pt"]) == 80
    assert jets["contained"].sum() > 20


def test_leptonic_tops(tmp_path):
    made = toptag.generate("leptonic_top", pt=(550, 650), events=60, seed=1, output=tmp_path / "e")
    jets = toptag.extract(made, label="leptonic_top", pt=(300, 900), output=tmp_path / "j.root")
    assert len(jets.tops["pt"]) == 0
    has_lepton = np.array([any(kind >= 4) for kind in jets["eflow_kind"]])
    assert jets["contained"].sum() > 30
    assert has_lepton[jets["contained"]].mean() > 0.8


@pytest.mark.parametrize("b_quarks", [False, True])
def test_b_quarks_scatter_when_asked_to(tmp_path, b_quarks):
    options = {"pt": (250, 350), "events": 400 if b_quarks else 100, "seed": 1}
    made = toptag.generate("qcd", b_quarks=b_quarks, output=tmp_path / "e", threads=1, **options)
    share = np.mean(abs(np.r_[leaf(made.path, "Event.ID1"), leaf(made.path, "Event.ID2")]) == 5)
    assert 0.002 < share < 0.04 if b_quarks else share == 0


def test_a_user_s_process_as_saved_on_windows(tmp_path):
    (tmp_path / "my process.cmnd").write_text(OWN, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "decays.cmnd").write_text(DECAYS)
    done = command("generate", "--pythia", tmp_path / "my process.cmnd", "-o", tmp_path / "e.root")
    assert done.returncode == 0, done.stderr
    record = toptag.info(tmp_path / "e.root")["generation"]
    assert (record["events"], record["energy_tev"], record["process"]) == (30, 13, "own")
    assert record["pythia"] == "my process.cmnd"
    assert set(leaf(tmp_path / "e.root", "Event.ProcessID")) == {3021}
    assert set(leaf(tmp_path / "e.root", "Event.Weight")) == {1}
    jets = toptag.extract(tmp_path / "e.root", label="top", pt=(300, 900), output=tmp_path / "j")
    assert len(jets.tops["pt"]) == 30


def test_a_user_s_seed_does_not_repeat_in_the_shards(tmp_path):
    path = tmp_path / "own.cmnd"
    path.write_text("Random:seed = 7\nHardQCD:all = on\nPhaseSpace:pTHatMin = 300\n")
    made = toptag.generate(pythia=path, pt=(500, 700), events=110, seed=1, output=tmp_path / "e")
    assert len(set(leaf(made.path, "Event.X1"))) == 110
    assert np.median(leaf(made.path, "Event.Scale")) > 400


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("! nothing\n", {}, "no Pythia commands"),
        ("Top:all = on\nBeams:eCM = 13000", {"energy": 14}, "at 13 TeV, not 14"),
        ("Top:all = on\nBeams:eCM = high", {}, "Give a number"),
        ("Top:all = on\nPartonLevel:MPI = off", {"mpi": True}, "switches MPI off"),
        ("Beams:frameType = 4\nBeams:LHEF = a.lhe", {}, "with --lhe instead"),
        ("Beams:idA = 11\nBeams:idB = -11", {}, "not protons"),
        ("Merging:doKTMerging = on", {}, "cannot run Merging:doKTMerging"),
        ("include = own.cmnd", {}, "includes itself"),
        ("SLHA:file = lost.spc", {}, "lost.spc is neither in"),
        ("Top:all = on", {"shower": "herwig"}, "Pythia alone|Herwig"),
        ("Top:all = on", {"flat": True, "pt": (300, 900)}, "--flat suits only"),
        ("Top:al = on", {}, r"(?s)log.*Top:al\b"),
        ("Beams:eCM = 14000", {}, r"(?s)log.*no process switched on"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused(tmp_path, text, options, message):
    (tmp_path / "own.cmnd").write_text(text)
    with pytest.raises(toptag.Error, match=message):
        toptag.generate(pythia=tmp_path / "own.cmnd", events=5, output=tmp_path / "e", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["own.cmnd"]


def test_the_digest_ignores_comments_alone(tmp_path):
    digests = []
    for text in ("Top:all = on", "# pairs\nTop:all on\n\n", "Top:all = off"):
        (tmp_path / "own.cmnd").write_text(text)
        digests.append(PythiaFile.read(tmp_path / "own.cmnd").digest)
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("process", "options", "message"),
    [
        (None, {}, "Name a process"),
        ("top", {"enrich": True}, "--enrich suits only"),
        ("qcd", {"enrich": True, "shower": "herwig"}, "--enrich suits only"),
        ("qcd", {"enrich": True, "prongs": 4}, "Give 2 or 3"),
        ("qcd", {"enrich": True, "radius": 8}, "radius 8 is impossible"),
        ("qcd", {"radius": 1.2}, "what --enrich favours"),
        ("top", {"b_quarks": True}, "--b-quarks suits only"),
        ("top", {"mass": 2000}, "--mass suits only"),
        ("zprime", {"mass": 2}, "in GeV"),
        ("zprime", {"flat": True}, "--flat suits only"),
        ("qcd", {"flat": True, "hard_range": "paper"}, "--flat needs the wide"),
        ("qcd", {"hard_range": "narrow"}, "Choose wide, paper or window"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, process, options, message):
    with pytest.raises(toptag.Error, match=message):
        toptag.generate(process, pt=(550, 650), events=5, output=tmp_path / "e", **options)

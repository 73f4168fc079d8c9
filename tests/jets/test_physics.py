"""Jets, features and truth against FastJet and fjcontrib called directly."""

import os
import subprocess

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from benchmarks.baselines import columnar_truth, programs
from tests.reference.delphes_pythia8 import run_delphes_pythia8
from tests.support import INSTRUCTION_SETS, ROOT, TOP_JET_MASS, WINDOW, command, flat
from toptag._base import instruction_set
from toptag.simulation.detector import stock_card


def reference(events, folder, view, radius, window, program=None):
    output = folder / "reference.root"
    arguments = [events, output, view, *map(str, (radius, *window))]
    subprocess.run(
        [*(program or programs.plain_loop()), *arguments], check=True, capture_output=True, cwd=ROOT
    )
    with uproot.open(output) as file:
        return {name: tree.arrays(how=dict) for name, tree in file.items(cycle=False)}


def assert_agrees(jets, expected):
    assert set(toptag.FEATURES) < set(expected["jets"])
    for name in set(expected["jets"]) & set(jets.columns):
        # A nearly massless object's mass is the root of a rounding error.
        tolerance = 1e-4 if name.endswith("mass") else 1e-6
        np.testing.assert_allclose(
            flat(jets[name]).astype(float),
            flat(expected["jets"][name]),
            1e-6,
            tolerance,
            err_msg=name,
        )
    for name, values in (expected.get("tops") or {}).items():
        np.testing.assert_allclose(jets.tops[name], flat(values), 1e-6, err_msg=name)


@pytest.mark.parametrize(
    ("label", "view", "radius", "window"),
    [
        ("top", "eflow", 0.8, (200, 2000)),
        ("qcd", "eflow", 0.8, (550, 650)),
        ("qcd", "eflow", 1.6, (5, 2000)),
        ("top", "tower", 1.2, (300, 700)),
    ],
)
def test_columns_equal_the_plain_loop(events, tmp_path, label, view, radius, window):
    options = {"label": label, "pt": window, "radius": radius, "constituents": view}
    jets = toptag.extract(events[label], output=tmp_path / "j.root", **options)
    assert len(jets) > 500
    assert_agrees(jets, reference(events[label], tmp_path, view, radius, window))


def test_the_columnar_baseline_computes_the_same(fresh_events, tmp_path):
    jets = toptag.extract(
        fresh_events["top"], label="top", pt=(200, 900), output=tmp_path / "j.root"
    )
    assert_agrees(
        jets,
        reference(fresh_events["top"], tmp_path, "eflow", 0.8, (200, 900), programs.columnar()),
    )


@pytest.mark.parametrize("name", INSTRUCTION_SETS[: INSTRUCTION_SETS.index(instruction_set())])
def test_older_processors_agree(fresh_events, tmp_path, name):
    arguments = [
        fresh_events["top"],
        "--label",
        "top",
        "--pt",
        100,
        2000,
        "-o",
        tmp_path / "j.root",
    ]
    command("extract", *arguments, env=os.environ | {"TOPTAG_SIMD": name}, check=True)
    expected = reference(fresh_events["top"], tmp_path, "eflow", 0.8, (100, 2000))
    assert_agrees(toptag.Jets(tmp_path / "j.root"), expected)


def test_herwig_and_old_delphes_in_one_process(shared, fresh_events, tmp_path):
    # Herwig's 25 events are all hadronic. The Delphes 3.4 file has inclusive decays.
    for index, (path, tops) in enumerate(
        2
        * [
            (shared / "herwig_top.root", 50),
            (shared / "delphes34_top.root", 14),
            (fresh_events["top"], 400),
        ]
    ):
        jets = toptag.extract(path, label="top", pt=(20, 3000), output=tmp_path / f"{index}.root")
        assert len(jets.tops["pt"]) == tops
        assert jets["matched"].any()
        assert_agrees(jets, reference(path, tmp_path, "eflow", 0.8, (20, 3000)))


def test_leptonic_tops_of_old_delphes_are_named(shared, tmp_path):
    jets = toptag.extract(
        shared / "delphes34_top.root", label="top", pt=(20, 900), output=tmp_path / "j.root"
    )
    leptonic = jets["origin"] == jets.record.origins.index("leptonic top")
    assert leptonic.any()
    assert not jets["matched"][leptonic].any()


@pytest.fixture(scope="module")
def herwig_tops(tmp_path_factory):
    output = tmp_path_factory.mktemp("herwig") / "events.root"
    return toptag.generate(
        "top", pt=(550, 650), events=100, seed=1, shower="herwig", output=output
    ).path


@pytest.fixture(scope="module")
def herwig_lhe(lhe_file, tmp_path_factory):
    output = tmp_path_factory.mktemp("herwig") / "events.root"
    return toptag.generate("top", lhe=lhe_file, seed=1, shower="herwig", output=output).path


def particles_of(events):
    with uproot.open(events) as file:
        return file["Delphes"].arrays(columnar_truth.LEAVES)


def decays_as_written(events):
    """For each event, the rapidity and phi of each top and of the three quarks it decays to."""
    for event in particles_of(events):
        pid, d1, d2, px, py, pz, e = (flat(event[leaf]) for leaf in columnar_truth.LEAVES)
        decays = []
        for top in np.flatnonzero((abs(pid) == 6) & (d1 >= 0)):
            w, b = sorted((d1[top], d2[top]), key=lambda i: -abs(pid[i]))
            if abs(pid[w]) == 24:
                while pid[d1[w]] == pid[w]:
                    w = d1[w]
                decays.append([top, b, d1[w], d2[w]])
        yield np.arctanh(pz[decays] / e[decays]), np.arctan2(py[decays], px[decays])


@pytest.mark.parametrize("shower", ["pythia", "herwig"])
def test_the_shower_s_recoil_moves_no_quark_into_a_jet(fresh_events, herwig_tops, tmp_path, shower):
    events = {"pythia": fresh_events["top"], "herwig": herwig_tops}[shower]
    rapidities, phis = map(np.array, zip(*decays_as_written(events), strict=True))
    # A quark that is misplaced shows only where it crosses the jet's edge, so move the edge.
    for radius in (0.6, 0.8, 1.0):
        jets = toptag.extract(
            events, label="top", pt=(200, 2000), radius=radius, output=tmp_path / f"{radius}.root"
        )
        pt, eta, phi, mass = (jets[name][:, None, None] for name in ("pt", "eta", "phi", "mass"))
        apart = np.hypot(
            rapidities[jets["entry"]] - np.arcsinh(pt * np.sinh(eta) / np.hypot(pt, mass)),
            np.angle(np.exp(1j * (phis[jets["entry"]] - phi))),
        )
        assert jets["contained"].sum() > 10
        np.testing.assert_array_equal(jets["contained"], (apart < radius).all(2).any(1))


@pytest.mark.parametrize("program", [programs.plain_loop, programs.columnar])
def test_the_baselines_take_the_same_quarks_from_herwig(herwig_tops, herwig_lhe, tmp_path, program):
    for index, events in enumerate((herwig_tops, herwig_lhe)):
        jets = toptag.extract(
            events, label="top", pt=(200, 2000), radius=0.6, output=tmp_path / f"{index}.root"
        )
        assert_agrees(jets, reference(events, tmp_path, "eflow", 0.6, (200, 2000), program()))


def test_quarks_that_herwig_takes_from_an_lhe_file_are_in_their_top_s_frame(herwig_lhe):
    """As written, they miss it by 9% of its energy in the median, and by over 30% for a tenth."""
    _, tops = columnar_truth.heavy_particles(particles_of(herwig_lhe))
    missing = [
        flat(ak.sum(tops.quarks[axis], axis=2) - tops.p[axis]) for axis in ("px", "py", "pz")
    ]
    imbalance = np.linalg.norm(missing, axis=0) / flat(tops.p["E"])
    assert len(imbalance) == 240
    # What is left is the W's recoil against the b's radiation, which Pythia's quarks have too.
    assert np.median(imbalance) < 0.005
    assert imbalance.max() < 0.2


def test_the_default_tagger_finds_herwig_s_tops_as_pythia_s(herwig_tops, fresh_jets, tmp_path):
    herwig = toptag.extract(herwig_tops, label="top", pt=WINDOW, output=tmp_path / "j.root")
    default = toptag.load("default")
    ours, theirs = (
        np.mean(default.score(jets[jets["contained"]]) >= default.working_points["loose"])
        for jets in (fresh_jets[0], herwig)
    )
    assert theirs > 0.7
    assert theirs == pytest.approx(ours, abs=0.12)


SEMILEPTONIC = """\
Main:numberOfEvents = 40
Top:gg2ttbar = on
PhaseSpace:pTHatMin = 550
PartonLevel:MPI = off
24:onMode = off
24:onPosIfAny = 1 2 3 4 5
24:onNegIfAny = 11 13 15
"""


def test_leptonic_tops_are_named(tmp_path):
    """One top of each event decays to an electron, a muon or a tau, and the other to quarks."""
    events = run_delphes_pythia8(SEMILEPTONIC, "ATLAS", tmp_path / "e.root")
    jets = toptag.extract(events, label="top", pt=(100, 2000), output=tmp_path / "j.root")
    assert len(jets.tops["pt"]) == 40
    assert_agrees(jets, reference(events, tmp_path, "eflow", 0.8, (100, 2000)))

    # Pythia's status 62 marks the tops that decay.
    with uproot.open(events) as file:
        tops = file["Delphes"].arrays(
            ["Particle.PID", "Particle.Status", "Particle.Eta", "Particle.Phi"], how="zip"
        )["Particle"]
    for pid, origin in ((-6, "leptonic top"), (6, "hadronic top")):
        top = ak.flatten(tops[(tops["PID"] == pid) & (tops["Status"] == 62)])[jets["entry"]]
        turn = np.angle(np.exp(1j * (flat(top["Phi"]) - jets["phi"])))
        near = np.hypot(flat(top["Eta"]) - jets["eta"], turn) < 0.5
        assert near.sum() > 20
        assert (jets["origin"][near] == jets.record.origins.index(origin)).all()
        assert (jets["matched"][near] == (pid == 6)).all()


def test_tops_look_like_tops(jets):
    top = jets[0][(jets[0]["rank"] == 0) & (jets[0]["pt"] >= 550) & (jets[0]["pt"] < 650)]
    assert top["matched"].mean() > 0.97
    assert top["contained"].mean() == pytest.approx(0.65, abs=0.07)
    contained = top[top["contained"]]
    assert np.median(contained["mass"]) == pytest.approx(TOP_JET_MASS, abs=10)
    assert contained["btag"].mean() == pytest.approx(0.72, abs=0.08)
    assert jets[1]["btag"].mean() < 0.06


def test_the_tower_view_is_the_nearest_tower_jet(fresh_events, fresh_jets, tmp_path):
    towers = toptag.extract(
        fresh_events["top"],
        label="top",
        pt=(50, 3000),
        constituents="tower",
        output=tmp_path / "t.root",
    )
    both = fresh_jets[0][np.abs(fresh_jets[0]["eta"]) < 1.8]
    ours, theirs = both["tower_pt"], towers["tower_pt"]
    for row in range(len(both)):
        apart = np.hypot(
            towers["eta"] - both["eta"][row],
            np.angle(np.exp(1j * (towers["phi"] - both["phi"][row]))),
        )
        nearest = np.where(towers["entry"] == both["entry"][row], apart, np.inf).argmin()
        assert ours[row].tolist() == theirs[nearest].tolist()


@pytest.mark.parametrize("detector", ["ATLAS", "CMS", "HLLHC", "ILD"])
def test_stock_cards(tmp_path, detector):
    made = toptag.generate(
        "top",
        pt=(550, 650),
        events=15,
        seed=3,
        card=stock_card(detector),
        output=tmp_path / "e.root",
    )
    jets = toptag.extract(made, label="top", pt=(200, 2000), output=tmp_path / "j.root")
    assert jets.record.views == ("eflow", "tower")
    assert_agrees(jets, reference(made.path, tmp_path, "eflow", 0.8, (200, 2000)))


def test_particle_flow_candidates_stand_in_for_eflow(tmp_path):
    """As the stock ATLAS pile-up card writes them."""
    extra = "add Branch EFlowMerger/eflow ParticleFlowCandidate ParticleFlowCandidate"
    stock = stock_card("ATLAS").read_text()
    found = []
    for name, text in {
        "split": stock,
        "merged": stock.replace("add Branch HCal/eflowTracks EFlowTrack Track", extra),
    }.items():
        (tmp_path / f"{name}.tcl").write_text(text)
        made = toptag.generate(
            "top",
            pt=(550, 650),
            events=15,
            seed=3,
            card=tmp_path / f"{name}.tcl",
            output=tmp_path / f"{name}.root",
        )
        found.append(
            toptag.extract(made, label="top", pt=(200, 2000), output=tmp_path / f"{name}_j.root")
        )
    for name in ("key", "n_eflow", "pt", "tau32", "sub1_ntrk"):
        np.testing.assert_allclose(found[0][name], found[1][name], 1e-4)


ZPRIME = """\
Main:numberOfEvents = 100
Beams:eCM = 14000
NewGaugeBoson:ffbar2gmZZprime = on
Zprime:gmZmode = 3
32:m0 = 2000
32:onMode = off
32:onIfAny = 6
24:onMode = off
24:onPosIfAny = 1 2 3 4 5
24:onNegIfAny = 11 13
"""


def test_a_semileptonic_zprime_from_delphes_own_program(tmp_path):
    """With MPI, which is Pythia's default, and the stock CMS card."""
    events = run_delphes_pythia8(ZPRIME, "CMS", tmp_path / "e.root")
    jets = toptag.extract(events, label="top", pt=(500, 1500), output=tmp_path / "j")
    assert len(jets.tops["pt"]) == 100
    leptonic = jets["origin"] == jets.record.origins.index("leptonic top")
    assert leptonic.sum() > 20
    assert not jets["matched"][leptonic].any()
    default = toptag.load("default")
    tagged = default.score(jets) >= default.working_points["medium"]
    assert tagged[jets["contained"]].mean() > 0.5 > 0.3 > tagged[leptonic].mean()

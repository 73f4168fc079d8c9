"""Jets, features and truth against FastJet and fjcontrib called directly."""

import os
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from benchmarks.baselines import programs
from tests.support import INSTRUCTION_SETS, ROOT, TOP_JET_MASS, command, flat
from toptag._kernels import instruction_set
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


def test_leptonic_tops_are_named(shared, tmp_path):
    jets = toptag.extract(
        shared / "delphes34_top.root", label="top", pt=(20, 900), output=tmp_path / "j.root"
    )
    leptonic = jets["origin"] == jets.record.origins.index("leptonic top")
    assert leptonic.any()
    assert not jets["matched"][leptonic].any()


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


@pytest.mark.parametrize(
    ("process", "origin", "mass"), [("w", "W", 80), ("z", "Z", 91), ("higgs", "H", 125)]
)
def test_bosons_are_named_and_have_their_mass(tmp_path, process, origin, mass):
    made = toptag.generate(process, pt=(550, 650), events=100, seed=4, output=tmp_path / "e.root")
    jets = toptag.extract(made, label="qcd", pt=(400, 900), output=tmp_path / "j.root")
    bosons = jets["origin"] == jets.record.origins.index(origin)
    assert bosons.mean() > 0.7
    assert np.median(jets["mass"][bosons]) == pytest.approx(mass, rel=0.12)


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
    (tmp_path / "zprime.cmnd").write_text(ZPRIME)
    words = ["DelphesPythia8", stock_card("CMS"), "zprime.cmnd", "e.root"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    jets = toptag.extract(tmp_path / "e.root", label="top", pt=(500, 1500), output=tmp_path / "j")
    assert len(jets.tops["pt"]) == 100
    leptonic = jets["origin"] == jets.record.origins.index("leptonic top")
    assert leptonic.sum() > 20
    assert not jets["matched"][leptonic].any()
    default = toptag.load("default")
    tagged = default.score(jets) >= default.working_points["medium"]
    assert tagged[jets["contained"]].mean() > 0.5 > 0.3 > tagged[leptonic].mean()

import shutil
import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from benchmarks.default_tagger.samples import pile_up_card
from tests.support import ROOT, command, flat


def friend(path):
    with uproot.open(path) as file:
        return file["toptag"].arrays()


@pytest.mark.parametrize(("name", "radius"), [("default", 0.8), ("default-R1.2", 1.2)])
def test_tag_needs_no_tagger(fresh_events, tmp_path, name, radius):
    choice = ["--radius", radius] * (radius != 0.8)
    command("tag", fresh_events["top"], *choice, "-o", tmp_path / "f.root", check=True)
    tagger, found = toptag.load(name), friend(tmp_path / "f.root")
    assert (tagger.name, tagger.radius, tagger.pt) == ("swift", radius, (300, 3000))
    jets = toptag.extract(
        fresh_events["top"], label="top", pt=tagger.pt, radius=radius, output=tmp_path / "j.root"
    )
    np.testing.assert_allclose(flat(found.score[found.scored]), tagger.score(jets), atol=1e-6)
    assert flat(found.medium[found.scored])[jets["contained"]].mean() > 0.6


def test_it_beats_a_bdt_that_was_made_for_the_jets(jets, trained, tmp_path):
    results = toptag.evaluate(["default", trained("bdt-trck")], jets, output=tmp_path / "report")
    default, bdt = (each.classifier.auc.value for each in results.taggers.values())
    assert default > max(bdt, 0.985)


def test_the_working_points_are_those_of_the_model_card(jets):
    tagger = toptag.load("default")
    top, qcd = tagger.score(jets[0][jets[0]["contained"]]), tagger.score(jets[1])
    for (point, cut), efficiency in zip(
        tagger.working_points.items(), (0.5, 0.7, 0.8), strict=True
    ):
        assert efficiency < (top >= cut).mean() < efficiency + 0.17, point
    assert (qcd >= tagger.working_points["medium"]).mean() < 0.02


def test_it_works_on_herwig_and_old_delphes(shared, tmp_path):
    toptag.tag(shared / "herwig_top.root", output=tmp_path / "herwig.root", extrapolate=True)
    assert ak.mean(friend(tmp_path / "herwig.root").loose) > 0.3
    assert toptag.tag(shared / "delphes34_top.root", output=tmp_path / "old.root").events == 10


def test_the_b_jet_s_place_counts(jets):
    """A b-tag on the b raises a top's score more than one at the jet's edge."""
    tops = jets[0][jets[0]["contained"] & (jets[0]["n_bjet"] == 1) & (jets[0]["btag"] > 0)]
    lists = [tops[f"eflow_{name}"] for name in ("pt", "eta", "phi", "charge")]
    places = {
        "true": (tops["bjet_eta"], tops["bjet_phi"]),
        "mirrored": (2 * tops["eta"] - tops["bjet_eta"], 2 * tops["phi"] - tops["bjet_phi"]),
    }
    scores = {
        name: toptag.load("default").score(toptag.Jets.from_arrays(*lists, bjets=bjets))
        for name, bjets in places.items()
    }
    assert (scores["true"] > scores["mirrored"]).mean() > 0.7


def test_scoring_needs_no_torch(fresh_jets):
    code = "import sys, toptag; toptag.load('default').score(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, fresh_jets[0].path], text=True)
    assert "torch" not in modules.split()


def test_a_folder_of_the_user_s_keeps_its_name(trained, fresh_events, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained("bdt-calo").path, "default")
    assert toptag.load("default").name == toptag.info("default")["name"] == "bdt-calo"
    toptag.tag(fresh_events["top"], output="f.root")
    assert ak.nanmin(friend("f.root").score) >= 0  # A BDT's scores go down to -1.


def test_a_radius_without_a_default_is_refused(trained, fresh_events, tmp_path):
    with pytest.raises(toptag.Error, match=r"R = 0\.8 and 1\.2"):
        toptag.tag(fresh_events["top"], radius=1.0, output=tmp_path / "f.root")
    with pytest.raises(toptag.Error, match="Give only one"):
        toptag.tag(fresh_events["top"], trained("bdt-calo"), radius=1.2, output=tmp_path / "f.root")


def test_pile_up_is_refused_until_the_tagger_is_calibrated(tmp_path):
    options = {"pt": (700, 900), "events": 30, "seed": 1, "mpi": True}
    calm = toptag.generate("top", output=tmp_path / "mpi.root", **options)
    card = pile_up_card(tmp_path, events=100)
    busy = toptag.generate("top", card=card, output=tmp_path / "busy.root", **options)
    with pytest.raises(toptag.Error, match=r"busy\.root: it has pile-up"):
        toptag.tag([calm, busy], output=tmp_path / "friends")
    assert not (tmp_path / "friends").exists()

    tops = toptag.extract(busy, label="top", pt=(400, 2000), output=tmp_path / "tops.root")
    assert np.median(tops["mass"][tops["contained"]]) > 200
    own = toptag.calibrate("default", tops, output=tmp_path / "own")
    assert own.working_points["medium"] < toptag.load("default").working_points["loose"]
    assert toptag.tag(busy, own, held_out=True, output=tmp_path / "f.root").events == 30


def test_it_is_small_and_has_its_card(tmp_path):
    assert sum(path.stat().st_size for path in (ROOT / "pretrained").glob("*/*")) < 2_000_000
    steps = toptag.plan_study(ROOT / "benchmarks/studies/swift.toml", output=tmp_path / "study")
    assert {"300-3000_R0.8 swift", "300-3000_R1.2 swift"} < {step.name for step in steps}

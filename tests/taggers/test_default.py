import json
import re
import shutil
import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
from scipy import stats

import toptag
from tests.reference.delphes_pythia8 import run_delphes_pythia8
from tests.support import ROOT, command, flat, friend

MODEL_CARD = ROOT / "docs" / "default-tagger.md"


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


def card_row(header, first_cell):
    """A row of the model card, by column, from the table whose header matches `header`."""
    for table in re.findall(r"(?:^\|.*\n)+", MODEL_CARD.read_text(), re.MULTILINE):
        names, _, *rows = (
            [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        if tuple(names[:2]) == header:
            [row] = [row for row in rows if row[0] == first_cell]
            return dict(zip(names, row, strict=True))
    pytest.fail(f"the model card has no table that starts with {header}")


@pytest.mark.parametrize("name", ["default", "default-R1.2"])
def test_the_working_points_are_those_of_the_model_card(name):
    shipped = json.loads((ROOT / "pretrained" / name / "tagger.json").read_text())
    row, text = card_row(("Name", "R"), name), " ".join(MODEL_CARD.read_text().split())
    assert float(row["R"]) == shipped["jets"]["radius"]
    assert "jets of {:g}-{:g} GeV".format(*shipped["jets"]["pt"]) in text
    percents = re.search(r"The cuts pass (\d+), (\d+) and (\d+)%", text).groups()
    for (point, own), percent in zip(shipped["working_points"].items(), percents, strict=True):
        assert row[point] == f"{own['cut']:.4f}"
        assert own["efficiency"]["value"] == pytest.approx(int(percent) / 100, abs=0.001)
        assert toptag.load(name).working_points[point] == own["cut"]


FLATTENED = """\
Beams:eCM = 14000
PartonLevel:MPI = off
PhaseSpace:pTHatMin = 400
PhaseSpace:pTHatMax = 1950
PhaseSpace:bias2Selection = on
PhaseSpace:bias2SelectionPow = 5.5
"""
PROCESSES = {
    "top": "Top:gg2ttbar = on\nTop:qqbar2ttbar = on\n24:onMode = off\n24:onIfAny = 1 2 3 4 5\n",
    "QCD": "HardQCD:all = on\nPDFinProcess:nQuarkIn = 4\n",
}


@pytest.mark.parametrize("kind", PROCESSES)
def test_the_rates_are_those_of_the_model_card(tmp_path, kind):
    """On fresh events like those of its rows for the stock ATLAS card."""
    commands = f"Main:numberOfEvents = 400\n{FLATTENED}{PROCESSES[kind]}"
    events = run_delphes_pythia8(commands, "ATLAS", tmp_path / "events.root")
    for name in ("default", "default-R1.2"):
        tagger, row = toptag.load(name), card_row((name, "top, tight"), "stock ATLAS")
        jets = toptag.extract(
            events, label=kind.lower(), pt=(500, 1500), radius=tagger.radius, output=tmp_path / name
        )
        scores = tagger.score(jets[jets["contained"]] if kind == "top" else jets)
        assert len(scores) > 400
        for point, cut in tagger.working_points.items():
            stated = float(row[f"{kind}, {point}"].split()[0]) / 100
            measured = stats.binomtest(int(np.sum(scores >= cut)), len(scores), stated)
            assert measured.pvalue > 0.001, (name, point, stated, measured.statistic)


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


def test_it_is_small_and_has_its_card(tmp_path):
    assert sum(path.stat().st_size for path in (ROOT / "pretrained").glob("*/*")) < 2_000_000
    steps = toptag.plan_study(ROOT / "benchmarks/studies/swift.toml", output=tmp_path / "study")
    assert {"300-3000_R0.8 swift", "300-3000_R1.2 swift"} < {step.name for step in steps}

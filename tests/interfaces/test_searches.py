"""The two worked searches, on the few events that the other tests have."""

import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.support import ROOT, friend

LUMINOSITY = 10
XSEC = {"signal": 0.1, "top": 2, "qcd": 500}


@pytest.fixture(scope="module")
def samples(versatile, fresh_events, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    signal = toptag.generate(
        pythia=ROOT / "macros" / "tprime.cmnd", events=200, seed=5, output=folder / "e.root"
    )
    rows = ["role,events,scores,xsec"]
    for role, events in {"signal": signal.path, **fresh_events}.items():
        toptag.tag(events, versatile, output=folder / f"{role}.root")
        rows.append(f"{role},{events},{role}.root,{XSEC[role]}")
    (folder / "samples.csv").write_text("\n".join(rows) + "\n")
    return folder


def histograms(words, output):
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "two hard jets" in done.stdout
    assert (output / "mass.pdf").stat().st_size > 5000
    with uproot.open(output / "histograms.root") as file:
        return {
            name: file[name].values(flow=name.startswith("m")) for name in file.keys(cycle=False)
        }


def hard(samples, role, column):
    tags = friend(samples / f"{role}.root")
    return tags[column][tags.scored & (tags.pt > 500)]


def test_the_z_prime_search(samples, tmp_path):
    call = f'{ROOT}/macros/zprime.C("{samples}/samples.csv", "{tmp_path}/out", {LUMINOSITY})'
    found = histograms(["root", "-l", "-b", "-q", call], tmp_path / "out")
    for role, column in (("top", "medium"), ("qcd", "mistag_medium")):
        flow, chances = found[f"cut_flow_{role}"], 1.0 * hard(samples, role, column)
        assert flow[0] == pytest.approx(1000 * LUMINOSITY * XSEC[role])
        # The macro also drops the few jets near a lepton.
        assert flow[3] / flow[0] == pytest.approx(
            toptag.weight_for_at_least(chances, 2).mean(), rel=0.15
        )
        assert found[f"mtt_{role}"].sum() == pytest.approx(flow[3], rel=1e-5)
        assert flow[3] > 0


def test_the_top_and_boson_search(samples, tmp_path):
    script = ROOT / "macros" / "top_boson.py"
    found = histograms(
        [sys.executable, script, samples / "samples.csv", tmp_path / "out", str(LUMINOSITY)],
        tmp_path / "out",
    )
    kept = {role: found[f"cut_flow_{role}"] / (1000 * LUMINOSITY * XSEC[role]) for role in XSEC}
    for role, shares in kept.items():
        assert shares[:2] == pytest.approx([1, ak.mean(ak.num(hard(samples, role, "pt")) >= 2)])
        assert (np.diff(shares) < 0).all()
    assert kept["signal"][3] / kept["signal"][1] > 30 * kept["qcd"][3] / kept["qcd"][1] > 0
    centres = 750 + 100 * np.arange(22)
    assert np.average(centres, weights=found["mass_signal"]) == pytest.approx(1470, abs=120)

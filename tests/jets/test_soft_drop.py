"""`softdrop_mass` against fjcontrib, against Delphes' own, and on jets made by hand."""

import subprocess

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from benchmarks.baselines import programs
from tests.support import flat
from toptag.simulation.detector import stock_card


@pytest.mark.parametrize(
    ("label", "view", "radius"),
    [("top", "eflow", 0.8), ("qcd", "eflow", 1.6), ("top", "tower", 1.2)],
)
def test_it_equals_fjcontrib(fresh_events, tmp_path, label, view, radius):
    events, window = fresh_events[label], (5, 2000)
    options = {"label": label, "pt": window, "radius": radius, "constituents": view}
    jets = toptag.extract(events, output=tmp_path / "j.root", **options)
    arguments = map(str, (events, tmp_path / "plain.root", view, radius, *window))
    subprocess.run([*programs.plain_loop(), *arguments], check=True, capture_output=True)
    with uproot.open(tmp_path / "plain.root") as file:
        expected = flat(file["jets/softdrop_mass"].array())
    np.testing.assert_allclose(jets["softdrop_mass"], expected, rtol=1e-6, atol=1e-4)
    assert np.mean(expected < 0.8 * jets["mass"]) > 0.2


def test_it_is_close_to_that_of_delphes(tmp_path):
    events = toptag.generate(
        "top",
        pt=(550, 650),
        events=100,
        seed=31,
        card=stock_card("CMS"),
        output=tmp_path / "e.root",
    )
    jets = toptag.extract(events, label="top", pt=(300, 2000), output=tmp_path / "j.root")
    with uproot.open(events.path) as file:
        branch = file["Delphes/FatJet"]
        eta, phi, groomed = (
            branch[f"FatJet.{leaf}"].array()[jets["entry"]]
            for leaf in ("Eta", "Phi", "SoftDroppedP4[5]")
        )
    apart = np.hypot(eta - jets["eta"], (phi - jets["phi"] + np.pi) % (2 * np.pi) - np.pi)
    p = groomed[ak.argmin(apart, axis=1, keepdims=True)][:, 0, 0]
    theirs = np.ma.getdata(flat(np.sqrt(abs(p.fE**2 - p.fP.fX**2 - p.fP.fY**2 - p.fP.fZ**2))))
    # Delphes' tracks have masses, which make its jets about 1 GeV heavier. Rarely, they also tip a
    # splitting over the cut.
    excess = theirs - jets["softdrop_mass"]
    assert len(excess) > 150
    assert 0.3 < np.median(excess) < 1.5
    assert np.mean((excess > 0) & (excess < 5)) > 0.93
    groomed_much = jets["mass"] - jets["softdrop_mass"] > 20
    assert groomed_much.sum() > 15
    assert np.median(abs(excess[groomed_much])) < 3


def mass_of(rows):
    pt, eta, phi = np.array(rows, np.float32).astype(float).T
    p = np.sum(pt * [np.cosh(eta), np.cos(phi), np.sin(phi), np.sinh(eta)], axis=1)
    return np.sqrt(max(p[0] ** 2 - p[1:] @ p[1:], 0))


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        ([(500, 0, 0)], []),
        ([(450, 0, 0), (50.1, 0.5, 0)], []),
        ([(450, 0, 0)], [(49.9, 0.5, 0)]),
        # A soft particle stays if it is closer to a prong than the prongs are to each other.
        ([(300, 0, 3.1), (200, 0, -2.9), (1, 0.1, 3.1)], [(40, 0.7, 3.1)]),
        # Two soft particles pass together.
        ([(450, 0, 0), (30, 0.5, 0), (30, 0.6, 0)], []),
        ([(450, 0, 0)], [(30, 0.5, 0), (30, -0.6, 0)]),
    ],
)
def test_jets_made_by_hand(kept, dropped):
    pt, eta, phi = (ak.Array([column]) for column in np.array(kept + dropped, float).T.tolist())
    jets = toptag.Jets.from_arrays(pt, eta, phi, ak.zeros_like(pt, dtype=int))
    assert jets["softdrop_mass"][0] == pytest.approx(mass_of(kept), rel=1e-6, abs=1e-3)

"""swift's inputs, against FastJet's exclusive kT jets."""

import itertools

import awkward as ak
import fastjet
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toptag
from toptag._base import CLUSTER_MASS_UNIT

FIELDS = ("pt", "eta", "phi", "charge")


def exclusive_jets(jets, row, count):
    particles = [
        fastjet.PtYPhiM(*map(float, values))
        for values in zip(*(jets[f"eflow_{name}"][row] for name in FIELDS[:3]), strict=True)
    ]
    sequence = fastjet.ClusterSequence(particles, fastjet.JetDefinition(fastjet.kt_algorithm, 1000))
    found = fastjet.sorted_by_pt(sequence.exclusive_jets_up_to(count))
    return np.array([[jet.E(), jet.px(), jet.py(), jet.pz()] for jet in found])


def products(momenta):
    return momenta * [1, -1, -1, -1] @ momenta.T


def scaled_mass(squared):
    return 0.7 * np.log((np.sqrt(np.maximum(squared, 0)) + 3) / 43)


def rebuilt(jets, eta=lambda x: x, phi=lambda x: x):
    pt, etas, phis, charge = (jets[f"eflow_{name}"] for name in FIELDS)
    bjets = eta(jets["bjet_eta"]), phi(jets["bjet_phi"])
    return toptag.Jets.from_arrays(pt, eta(etas), phi(phis), charge, bjets=bjets)


def test_clusters_and_prongs_are_fastjet_s(fresh_jets):
    for jets in (part[:40] for part in fresh_jets):
        inputs = jets.clusters()
        for row in range(len(jets)):
            leaves, prongs = exclusive_jets(jets, row, 16), exclusive_jets(jets, row, 3)
            n, found = len(leaves), inputs["products"][row] * CLUSTER_MASS_UNIT**2
            np.testing.assert_allclose(found[:n, :n], products(leaves), rtol=1e-5, atol=1e-3)
            assert not found[n:].any()
            assert inputs["clusters"][row, :, 0].sum() == n
            pairs = [products(np.array(two)).sum() for two in itertools.combinations(prongs, 2)]
            np.testing.assert_allclose(
                inputs["jet"][row, [40, 42, 44]], scaled_mass(np.sort(pairs)), atol=1e-4
            )
        np.testing.assert_allclose(inputs["jet"][:, 1], scaled_mass(jets["mass"] ** 2), atol=1e-4)
        tracks = ak.sum(jets["eflow_charge"] != 0, axis=1)
        counted = ((inputs["clusters"][..., 7] + 1) * 2 * inputs["clusters"][..., 0]).sum(1)
        np.testing.assert_array_equal(counted, tracks)


def test_the_jet_s_direction_does_not_count(fresh_jets):
    jets = fresh_jets[0][:60]
    moved = rebuilt(jets, eta=lambda eta: 0.3 - eta, phi=lambda phi: 2.5 - phi)
    for name, values in jets.clusters().items():
        np.testing.assert_allclose(moved.clusters()[name], values, atol=2e-3, err_msg=name)


def test_bjets_give_the_btag(fresh_jets):
    np.testing.assert_array_equal(rebuilt(fresh_jets[0])["btag"], fresh_jets[0]["btag"])
    one = [[500.0]], [[0.0]], [[0.0]], [[1]]
    with pytest.raises(toptag.Error, match="bjets instead of btag"):
        toptag.Jets.from_arrays(*one, btag=[1]).clusters()
    with pytest.raises(toptag.Error, match="lists of eta and of phi that are alike"):
        toptag.Jets.from_arrays(*one, bjets=([[0.1]], [[]]))


@given(
    st.lists(
        st.tuples(
            st.floats(0.125, 1500), st.floats(-0.7, 0.7), st.floats(-0.7, 0.7), st.integers(-1, 1)
        ),
        min_size=1,
        max_size=30,
    )
)
def test_any_jet_has_finite_inputs_that_hold_its_mass(constituents):
    rows = ([list(column)] for column in zip(*constituents, strict=True))
    jet = toptag.Jets.from_arrays(*rows, radius=2)
    inputs = jet.clusters()
    assert all(np.isfinite(values).all() for values in inputs.values())
    mass = np.sqrt(inputs["products"].sum()) * CLUSTER_MASS_UNIT
    assert mass == pytest.approx(jet["mass"][0], rel=1e-4, abs=0.01)


def test_smearing_is_slight_and_follows_its_seed(fresh_jets):
    jets = fresh_jets[0].batch(fresh_jets[0].request("clusters", "eflow"))
    plain, first, again, other = (
        each.inputs("clusters", 1)["products"].sum((1, 2)) ** 0.5
        for each in (jets, jets.smeared(1), jets.smeared(1), jets.smeared(2))
    )
    np.testing.assert_array_equal(first, again)
    assert (first != other).all()
    assert np.median(first / plain) == pytest.approx(1, abs=0.02)
    assert 0.005 < np.median(abs(first / plain - 1)) < 0.05

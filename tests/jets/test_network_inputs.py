import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toptag
from tests.reference.plain_images import plain_image
from tests.support import views


@pytest.mark.parametrize("view", ["eflow", "tower"])
def test_images_equal_the_plain_ones(fresh_jets, view):
    compared = 0
    for jets in fresh_jets:
        charges = jets["eflow_charge"] if view == "eflow" else 0 * jets["tower_pt"]
        lists = [
            jets[f"{view}_{name}"] for name in ("pt", "eta", "phi", "subjet_eta", "subjet_phi")
        ]
        lists.insert(3, charges)
        for row, image in enumerate(jets.images(view)):
            expected = plain_image(*(ak.to_numpy(each[row]).astype(float) for each in lists), 0.8)
            if expected is not None:
                np.testing.assert_allclose(image, expected[-len(image) :], atol=1e-6)
                compared += 1
    assert compared > 300


@given(st.floats(-np.pi, np.pi), st.floats(-np.pi, np.pi), st.booleans())
def test_an_image_ignores_where_the_jet_points_and_how_it_is_turned(phi, turn, mirrored):
    offsets = np.array([0.011 + 0.013j, 0.31 + 0.212j, -0.113 + 0.33j, 0.17 - 0.26j, 0, 0.3 + 0.2j])

    def image(phi, points):
        wrapped = np.angle(np.exp(1j * (phi + points.imag)))
        rows = np.c_[[90, 40, 9, 5], points.real[:4], wrapped[:4], [1, 0, -1, 0]]
        return views((rows, np.c_[points.real[4:], wrapped[4:]])).images()

    moved = (offsets.conj() if mirrored else offsets) * np.exp(1j * turn)
    np.testing.assert_allclose(image(phi, moved), image(0, offsets), atol=1e-6)


def test_one_constituent_lands_in_the_centre():
    [image] = views(([[500, 0.3, np.pi, 1]], [[0.3, -np.pi]])).images()
    assert image[0, 32, 32] == image.sum() == 1


def test_graphs_hold_the_constituents(fresh_jets):
    jets = fresh_jets[0]
    momenta, charges, mask = jets.graphs()
    assert momenta.shape == (len(jets), 200, 4)
    np.testing.assert_array_equal(mask.sum(1), np.minimum(jets["n_eflow"], 200))
    np.testing.assert_array_equal(charges[mask], ak.flatten(jets["eflow_charge"][:, :200]))
    assert not momenta[~mask].any()
    energy, px, py, pz = momenta.astype(float).sum(1).T
    np.testing.assert_allclose(np.hypot(px, py), jets["pt"], 1e-3)
    np.testing.assert_allclose(np.sqrt(energy**2 - px**2 - py**2 - pz**2), jets["mass"], 1e-2)


def test_graphs_keep_the_hardest_200():
    rows = [[300 - index, 0, 0, 0] for index in range(250)]
    momenta, _, mask = views((rows, [])).graphs(200)
    assert mask.all()
    np.testing.assert_array_equal(momenta[0, :, 1], np.arange(300, 100, -1))


def test_a_missing_view_is_named(fresh_events, tmp_path):
    jets = toptag.extract(
        fresh_events["qcd"],
        label="qcd",
        pt=(500, 700),
        constituents="eflow",
        output=tmp_path / "j.root",
    )
    with pytest.raises(toptag.Error, match=r"j.root: it has no tower constituents"):
        jets.images("tower")

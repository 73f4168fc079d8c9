"""What swift reads of single constituents and tracks, and how a training draws them afresh."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import flat
from toptag._base import BTagRedraw
from toptag.jets.batches import Request

FIELDS = ("pt", "eta", "phi", "charge", "kind", "d0", "dz", "d0_error", "dz_error")
# Places among the inputs of a pair of tracks.
FIT, CHI2, FLIGHT = 1, 2, 3
FIELD_IN_TESLA = 3


def batch_of(jets):
    return jets.batch(jets.request("clusters", "eflow", 2))


def inputs(jets):
    return batch_of(jets).inputs("clusters", 2)


def rebuilt(jets, **changes):
    lists = {name: jets[f"eflow_{name}"] for name in FIELDS}
    return toptag.Jets.from_arrays(
        **lists | {"bjets": (jets["bjet_eta"], jets["bjet_phi"])} | changes
    )


def test_they_do_not_depend_on_the_azimuth_or_on_a_mirror(tracked_jets):
    jets = tracked_jets["top"][:60]
    phi, eta, turn = jets["eflow_phi"], jets["eflow_eta"], 2.5
    turned = rebuilt(
        jets,
        phi=(phi + turn + np.pi) % (2 * np.pi) - np.pi,
        bjets=(jets["bjet_eta"], jets["bjet_phi"] + turn),
    )
    flipped = rebuilt(
        jets, eta=-eta, dz=-jets["eflow_dz"], bjets=(-jets["bjet_eta"], jets["bjet_phi"])
    )
    expected = inputs(rebuilt(jets))
    for other in (turned, flipped):
        for name, values in inputs(other).items():
            assert np.mean(abs(values - expected[name]) > 0.02) < 1e-3, name


def helix_to_beam(vertex, pt, eta, phi, charge):
    """Delphes' direction and impact parameters for a track from this point, in mm."""
    radius = pt / (0.3 * FIELD_IN_TESLA * charge) * 1000
    centre = vertex[:2] + radius * np.array([np.sin(phi), -np.cos(phi)])
    nearest = centre * (1 - abs(radius) / np.hypot(*centre))
    direction = np.arctan2(np.sign(radius) * centre[0], -np.sign(radius) * centre[1])
    path = radius * np.angle(np.exp(1j * (direction - phi)))
    d0 = nearest[0] * np.sin(direction) - nearest[1] * np.cos(direction)
    return {"phi": direction, "d0": d0, "dz": vertex[2] - path * np.sinh(eta)}


@given(st.floats(2, 40), st.floats(-1.5, 1.5), st.floats(-3, 3), st.floats(0, 6.3))
def test_two_helices_cross_where_they_start(flight, eta, phi, angle):
    vertex = flight * np.array([np.cos(phi), np.sin(phi), np.sinh(eta)])
    tracks = [
        {
            "pt": pt,
            "eta": eta + step * np.cos(angle),
            "charge": charge,
            "d0_error": 0.01,
            "dz_error": 0.02,
        }
        | helix_to_beam(vertex, pt, eta + step * np.cos(angle), phi + step * np.sin(angle), charge)
        for pt, step, charge in ((12, 0.04, 1), (7, -0.05, -1))
    ]
    lists = {name: [[track[name] for track in tracks]] for name in tracks[0]}
    pair = inputs(toptag.Jets.from_arrays(**lists))["track_pairs"][0, 0, 1]
    assert np.expm1(pair[FLIGHT] / 0.6) == pytest.approx(flight, rel=0.02)
    assert 6 * np.exp(pair[CHI2] / 0.7) - 1 < 1


def test_delphes_b_hadrons_make_vertices(tracked_jets):
    """With the sign of Delphes' D0 mistaken, they would lie behind the beam."""
    top, qcd = tracked_jets["top"], tracked_jets["qcd"]
    top, light = (
        top[top["contained"]][:300],
        qcd[ak.to_numpy(ak.all(qcd["small_jet_flavour"] != 5, axis=1))][:300],
    )

    def auc(sign):
        fits = [
            inputs(rebuilt(j, d0=sign * j["eflow_d0"]))["track_pairs"][..., FIT].sum((1, 2))
            for j in (top, light)
        ]
        return roc_auc_score(np.arange(600) < 300, np.concatenate(fits))

    assert auc(1) > max(0.88, auc(-1) + 0.05)


def test_each_constituent_and_track_lies_in_one_cluster(tracked_jets):
    jets = tracked_jets["top"][:100]
    found, measured = inputs(jets), ak.sum(jets["eflow_d0_error"] > 0, axis=1)
    for name, counts in (("constituent_places", jets["n_eflow"]), ("track_places", measured)):
        room = found[name].shape[2]
        np.testing.assert_array_equal(
            found[name].sum(1), np.arange(room) < np.asarray(counts)[:, None]
        )


@pytest.mark.filterwarnings("ignore:No track has errors")
@given(
    st.lists(
        st.tuples(
            st.floats(1e-3, 1e3), st.sampled_from([0, 1e-7, 0.3]), st.sampled_from([0, 0.4]),
            st.integers(-1, 1), st.sampled_from([0, 1e-3, -900]), st.sampled_from([1e-6, 0.02, 50]),
        ),
        min_size=1,
        max_size=20,
    )
)  # fmt: skip
def test_odd_jets_give_finite_inputs(rows):
    pt, eta, phi, charge, offset, error = (np.array([column]) for column in zip(*rows, strict=True))
    offset, error = offset * abs(charge), error * abs(charge)
    jets = toptag.Jets.from_arrays(
        pt, eta, phi, charge, d0=offset, dz=offset, d0_error=error, dz_error=error
    )
    assert all(
        abs(values).max() < 1e4 for name, values in inputs(jets).items() if name != "products"
    )


def test_withholding_gives_the_inputs_of_a_poorer_file(tracked_jets):
    jets = tracked_jets["top"][:40]
    bare = toptag.Jets.from_arrays(*(jets[f"eflow_{name}"] for name in FIELDS[:4]))
    assert (jets.offer, bare.offer) == ({"tracks", "btags", "kinds"}, set())
    withheld = batch_of(jets).with_less(tracks=1, btags=1, kinds=1).inputs("clusters", 2)
    assert inputs(jets)["offered"].all()
    for name, values in inputs(bare).items():
        np.testing.assert_allclose(withheld[name], values, atol=1e-5, err_msg=name)


def test_smearing_keeps_vertices_and_b_jets_in_place(tracked_jets):
    """Half of the jets are mirrored, with all that belongs to them."""
    top = tracked_jets["top"]
    jets = batch_of(top[top["contained"] & (top["btag"] > 0)][:300])
    before, after = (each.inputs("clusters", 2) for each in (jets, jets.smeared(1)))
    fits = [each["track_pairs"][..., FIT].sum((1, 2)) for each in (before, after)]
    near_b = [each["clusters"][..., 13].max(1) for each in (before, after)]
    assert np.corrcoef(*fits)[0, 1] > 0.9
    assert fits[1].mean() == pytest.approx(fits[0].mean(), rel=0.15)
    assert np.corrcoef(*near_b)[0, 1] > 0.8


def test_b_tags_are_redrawn_at_the_file_s_own_rates(tracked_jets):
    collections = {
        "eflow": FIELDS[:4],
        "bjet": ("eta", "phi"),
        "small_jet": ("pt", "eta", "phi", "flavour"),
    }
    tagged = {}
    for label in ("top", "qcd"):
        batch = tracked_jets[label].batch(Request.of("eflow", collections))
        old, new = (
            b.inputs("clusters", 2)["jet"][:, 24] > 0 for b in (batch, BTagRedraw(batch)(batch, 1))
        )
        np.testing.assert_array_equal(old, flat(tracked_jets[label]["n_bjet"]) > 0)
        tagged[label] = old, new
    for (old, new), tolerance in zip(tagged.values(), (0.06, 0.35), strict=True):
        assert new.mean() == pytest.approx(old.mean(), rel=tolerance)
        assert new[old].mean() < 0.9

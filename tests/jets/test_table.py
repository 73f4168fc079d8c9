import shutil
import subprocess

import awkward as ak
import numpy as np
import pytest
import uproot
from hypothesis import given, settings
from hypothesis import strategies as st

import toptag
from tests.support import assert_same_jets
from toptag.jets.pool import Pool
from toptag.jets.storage import JetFile


def test_selections_compose(jets):
    top = jets[0]
    heavy = top[top["mass"] > 150][10:20][[3, 1]]
    rows = np.flatnonzero(top["mass"] > 150)[[13, 11]]
    assert len(heavy) == 2
    np.testing.assert_array_equal(heavy["pt"], top["pt"][rows])
    assert heavy["eflow_subjet_pt"].tolist() == top["eflow_subjet_pt"][rows].tolist()
    np.testing.assert_array_equal(heavy.images(), top[rows].images())
    assert top[:0].images().shape == (0, 2, 64, 64)


def test_an_unknown_column_lists_the_known(jets):
    with pytest.raises(KeyError, match="tau32"):
        jets[0]["tau_32"]


def test_other_files_are_refused(fresh_events, jets, tmp_path):
    with pytest.raises(toptag.Error, match="not a jet file"):
        toptag.Jets(fresh_events["top"])
    subprocess.run(
        ["hadd", tmp_path / "m.root", jets[0].path, jets[1].path], check=True, capture_output=True
    )
    with pytest.raises(toptag.Error, match="merging or skimming"):
        toptag.Jets(tmp_path / "m.root")


def test_a_newer_format_is_refused_by_name(fresh_jets, tmp_path):
    path = shutil.copy(fresh_jets[0].path, tmp_path / "new.root")
    with uproot.update(path) as file:
        file["toptag"] = '{"format": 99}'
    with pytest.raises(toptag.Error, match="a newer toptag wrote this jet file, in format 99"):
        toptag.Jets(path)


def test_damage_never_gives_wrong_numbers(fresh_jets, tmp_path):
    original = fresh_jets[1].path.read_bytes()
    refused = 0
    for position in np.random.default_rng(1).integers(300, len(original), 25):
        damaged = bytearray(original)
        damaged[position] ^= 0x10
        (tmp_path / "j.root").write_bytes(damaged)
        try:
            assert_same_jets(toptag.Jets(tmp_path / "j.root"), fresh_jets[1])
        except toptag.Error:
            refused += 1
    assert refused > 15


@pytest.fixture(scope="module")
def in_blocks(events, tmp_path_factory):
    """A file of several clusters of baskets."""
    path = tmp_path_factory.mktemp("blocks") / "jets.root"
    options = {"label": "top", "pt": (100, 2000), "radius": 1.5}
    subprocess.run(["hadd", "-ff", path.with_name("e.root"), *[events["top"]] * 3], check=True)
    jets = toptag.extract(path.with_name("e.root"), output=path, **options)
    assert len(JetFile(path).block_starts) > 3
    return jets.path


@settings(max_examples=8)
@given(st.lists(st.integers(0, 11_000), max_size=6))
def test_reading_by_blocks_gives_the_rows_asked_for(in_blocks, rows):
    jets = toptag.Jets(in_blocks)[np.array(rows, dtype=int)]
    with uproot.open(in_blocks) as file:
        pt = file["jets"]["eflow_pt"].array()[np.array(rows, dtype=int)]
    expected = ak.to_numpy(ak.fill_none(ak.pad_none(pt, 5, clip=True), 0))
    for _ in range(2):  # The second reading skips blocks.
        momenta = (
            Pool([jets, jets[::-1]], [1, 1]).batch(jets.request("graph", "eflow")).graphs(5)[0]
        )
        found = np.hypot(momenta[..., 1], momenta[..., 2])
        np.testing.assert_allclose(found, np.r_[expected, expected[::-1]], rtol=1e-6)


def test_a_file_that_changes_while_it_is_open_is_refused(in_blocks, tmp_path):
    path = tmp_path / "plain.root"
    subprocess.run(["hadd", "-f0", path, in_blocks], check=True)
    jets = toptag.Jets(path)[:1]
    Pool([jets], [1]).batch(jets.request("graph", "eflow"))
    lists = jets["eflow_eta"][0].to_numpy().astype(">f4")
    path.write_bytes(path.read_bytes().replace(lists.tobytes(), (-lists).astype(">f4").tobytes()))
    for opened in (jets, toptag.Jets(path)[-1:]):
        with pytest.raises(toptag.Error, match="eflow_eta has changed"):
            Pool([opened], [1]).batch(jets.request("graph", "eflow"))

import shutil
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from tests.support import assert_same_jets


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
    with pytest.raises(toptag.Error, match="format 99"):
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

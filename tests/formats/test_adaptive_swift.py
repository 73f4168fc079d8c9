"""adaptive_swift.tar.xz has a swift with tracks, bosons, p-values and rate maps, in format 2.

Beside it lie its maps, and its friend files of format 2's events. Never remake the archive.
"""

import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import toptag
from tests.support import flat, friend

CASES = {
    "both": {},
    "tracks": {"btag_branch": "none"},
    "btags": {"track_resolution": "none"},
    "neither": {"track_resolution": "none", "btag_branch": "none"},
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for name in ("format_2", "adaptive_swift"):
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
            archive.extractall(folder / name, filter="data")
    return folder


@pytest.mark.parametrize("case", CASES)
def test_it_tags_the_same(stored, tmp_path, case):
    events, own = stored / "format_2" / "events.root", stored / "adaptive_swift"
    toptag.tag(events, own / "swift", output=tmp_path / "f.root", **CASES[case])
    old, new = friend(own / f"{case}.root"), friend(tmp_path / "f.root")
    assert flat(old.scored).any()
    for name in old.fields:
        np.testing.assert_allclose(flat(new[name]), flat(old[name]), 2e-3, 1e-4, err_msg=name)


def test_it_exports_the_same_maps(stored, tmp_path):
    own = stored / "adaptive_swift"
    maps = toptag.export(own / "swift", output=tmp_path / "maps.csv")
    pd.testing.assert_frame_equal(pd.read_csv(maps), pd.read_csv(own / "maps.csv"))

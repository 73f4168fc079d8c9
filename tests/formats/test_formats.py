"""Files that earlier releases wrote. Never remake an archive: add one for each new format.

format_1.tar.xz holds a few simulated events, their jet file, a stack and a CNN with their scores,
and a finished study with its card. format_2.tar.xz has the same events, with a swift of three
classes and a BDT, a friend file, and a study of weighted events.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import uproot

import toptag
from tests.support import flat, friend


@pytest.fixture(
    scope="module", params=sorted(Path(__file__).parent.glob("format_*.xz")), ids=lambda p: p.name
)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_jet_files_and_taggers_score_the_same(stored, tmp_path):
    jets = toptag.Jets(stored / "jets.root")
    assert len(jets.to_awkward()) == len(jets) > 0
    for name, expected in json.loads((stored / "scores.json").read_text()).items():
        np.testing.assert_allclose(toptag.load(stored / name).score(jets), expected, atol=1e-4)
        toptag.tag(stored / "events.root", stored / name, output=tmp_path / name)
        with uproot.open(tmp_path / name) as file:
            scores = flat(file["toptag"]["score"].array())
        np.testing.assert_allclose(scores[~np.isnan(scores)], expected, atol=1e-4)


def test_events_keep_their_keys_and_splits(stored, tmp_path):
    old = toptag.Jets(stored / "jets.root")
    new = toptag.extract(
        stored / "events.root", label="top", pt=old.record.pt, output=tmp_path / "j.root"
    )
    np.testing.assert_array_equal(new["key"], old["key"])
    np.testing.assert_array_equal(old.in_split("test"), old["key"] % 10 >= 8)
    np.testing.assert_array_equal(old.in_split("validation"), old["key"] % 10 == 5)


@pytest.mark.filterwarnings("ignore:.*keeps the paper's hard range")
def test_a_study_finds_its_steps(stored):
    steps = toptag.plan_study(stored / "card.toml", output=stored / "study")
    assert [step.left for step in steps] == [0] * 3


@pytest.mark.parametrize("stored", [Path(__file__).with_name("format_1.tar.xz")], indirect=True)
def test_a_study_of_format_1_keeps_its_hard_range_until_the_card_names_one(stored):
    def left(line):
        text = (stored / "card.toml").read_text().replace("[simulation]", f"[simulation]\n{line}")
        (stored / "changed.toml").write_text(text)
        steps = toptag.plan_study(stored / "changed.toml", output=stored / "study")
        return [step.left > 0 for step in steps]

    with pytest.warns(match="keeps the paper's hard range"):
        assert not any(left(""))
    assert not any(left('hard_range = "paper"'))
    assert left('hard_range = "wide"') == [True, True, False]


def test_swift_s_inputs_stay_as_stored_networks_learnt_them(stored):
    """swift_inputs.npz has the inputs of the first jets of format 1's jet file."""
    with np.load(Path(__file__).parent / "swift_inputs.npz") as expected:
        for name, values in toptag.Jets(stored / "jets.root")[:3].clusters().items():
            np.testing.assert_allclose(values, expected[name], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", ["default", "default-R1.2"])
def test_the_shipped_taggers_write_the_friend_trees_of_0_3_0(stored, tmp_path, name):
    """friend_trees.npz has what 0.3.0 wrote for the events of format 1."""
    toptag.tag(stored / "events.root", name, min_pt=50, output=tmp_path / "f.root")
    with (
        np.load(Path(__file__).parent / "friend_trees.npz") as expected,
        uproot.open(tmp_path / "f.root") as file,
    ):
        for key in (key for key in expected if key.startswith(f"{name}/")):
            found = flat(file["toptag"][key.partition("/")[2]].array())
            assert found.dtype == expected[key].dtype
            np.testing.assert_allclose(found, expected[key], rtol=1e-6, atol=1e-5, err_msg=key)


def test_extraction_gives_the_stored_values(stored, tmp_path):
    old = toptag.Jets(stored / "jets.root")
    options = {"pt": old.record.pt, "track_resolution": old.record.track_resolution}
    new = toptag.extract(stored / "events.root", label="top", output=tmp_path / "j.root", **options)
    for name in old.columns:
        np.testing.assert_allclose(flat(new[name]), flat(old[name]), 1e-5, 1e-6, err_msg=name)
    for name in old.tops:
        np.testing.assert_allclose(new.tops[name], old.tops[name], 1e-6, err_msg=name)


@pytest.mark.parametrize("stored", [Path(__file__).with_name("format_2.tar.xz")], indirect=True)
def test_a_friend_file_describes_itself_and_is_written_again(stored, tmp_path):
    path = stored / "friend.root"
    assert toptag.info(path)["taggers"][0]["scores"].keys() == {"score", "score_w"}
    toptag.tag(stored / "events.root", stored / "swift", output=tmp_path / "f.root")
    old, new = friend(path), friend(tmp_path / "f.root")
    for name in old.fields:
        np.testing.assert_allclose(flat(new[name]), flat(old[name]), 1e-5, 1e-4, err_msg=name)

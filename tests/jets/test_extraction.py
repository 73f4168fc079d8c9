"""What `extract` stores, for files as users have them."""

import shutil
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from tests.support import WINDOW, assert_same_jets


@pytest.fixture
def extract(tmp_path):
    def run(events, **options):
        output = tmp_path / f"jets{len(list(tmp_path.iterdir()))}.root"
        return toptag.extract(events, **{"label": "top", "pt": WINDOW, "output": output} | options)

    return run


def test_any_thread_count_gives_the_same_bytes(events, fresh_events, extract):
    files = [events["top"], fresh_events["top"]]
    assert len({extract(files, threads=count).path.read_bytes() for count in (1, 2, 7)}) == 1


@pytest.mark.parametrize("how", ["lz4", "zstd", "lzma", "uncompressed", "autosaved", "cycles"])
def test_rewritten_files_give_the_same_jets(rewritten, fresh_jets, extract, how):
    assert_same_jets(extract(rewritten(how)), fresh_jets[0])


def test_hadd_equals_many_files_equals_a_glob(fresh_events, extract, tmp_path):
    for label, path in fresh_events.items():
        shutil.copy(path, tmp_path / f"part_{label}.root")
    parts = sorted(tmp_path.glob("part_*"))
    separate = extract(parts, label="qcd")
    assert_same_jets(extract(tmp_path / "part_*.root", label="qcd"), separate)
    order = list(zip(separate["file"], separate["entry"], separate["rank"], strict=True))
    assert order == sorted(order)
    assert set(separate["file"]) == {0, 1}

    subprocess.run(
        ["hadd", tmp_path / "twice.root", parts[1], parts[1]], check=True, capture_output=True
    )
    with pytest.warns(match="events repeat earlier ones"):
        twice, once = extract(tmp_path / "twice.root"), extract(parts[1])
    assert_same_jets(twice[len(once) :], once, ignoring=["entry"])
    assert twice.record.cut_flow.duplicate_events == len(set(once["key"]))
    assert once.record.cut_flow.duplicate_events == 0


def test_keys_survive_skimming_and_ignore_the_view(rewritten, fresh_jets, extract):
    original = fresh_jets[0]
    np.testing.assert_array_equal(
        extract(rewritten("skimmed"))["key"], original["key"][original["entry"] % 3 == 0]
    )
    keys = dict(zip(original["entry"], original["key"], strict=True))
    towers = extract(rewritten("without_EFlow"))
    assert towers.record.views == ("tower",)
    shared = [
        (keys[e], key) for e, key in zip(towers["entry"], towers["key"], strict=True) if e in keys
    ]
    assert len(shared) > 100
    assert all(first == second for first, second in shared)


def test_splits_have_their_shares(jets):
    shares = [
        np.mean([part.in_split(name).mean() for part in jets])
        for name in ("train", "validation", "stack", "test")
    ]
    assert shares == pytest.approx([0.5, 0.1, 0.2, 0.2], abs=0.03)


def test_weights_add_up_to_the_cross_section(rewritten, extract):
    weights = np.array([-0.5 if entry % 5 == 0 else 1 + entry % 3 for entry in range(200)])
    raw, scaled = extract(rewritten("weighted")), extract(rewritten("weighted"), xsec=3.5)
    np.testing.assert_array_equal(raw["weight"], weights[raw["entry"]])
    np.testing.assert_allclose(scaled["weight"], raw["weight"] * 3.5 / weights.sum())
    assert raw.record.sum_of_weights == weights.sum()
    assert scaled.record.sum_of_weights == pytest.approx(3.5)


def test_leading_keeps_rank_zero(fresh_events, fresh_jets, extract):
    leading = extract(fresh_events["top"], leading=True)
    assert_same_jets(leading, fresh_jets[0][fresh_jets[0]["rank"] == 0])
    assert leading.record.cut_flow.central == len(fresh_jets[0])


def test_btag_source_can_be_chosen(rewritten, fresh_jets, extract):
    assert_same_jets(extract(rewritten("bit_3"), btag_bit=3), fresh_jets[0], ["small_jet_tags"])
    assert not extract(rewritten("bit_3"), btag_branch="Jet", btag_bit=0)["btag"].any()
    assert_same_jets(
        extract(rewritten("renamed_jets"), btag_branch="SmallJet"), fresh_jets[0], ["key"]
    )
    assert not extract(rewritten("renamed_jets"), btag_branch="none")["btag"].any()


def test_empty_events_and_missing_tower_jets_are_counted(rewritten, fresh_jets, extract):
    even = fresh_jets[0]["entry"] % 2 == 0
    assert_same_jets(extract(rewritten("empty_events")), fresh_jets[0][even])
    partial = extract(rewritten("no_towers_in_event"))
    assert partial.record.cut_flow.without_towers == np.count_nonzero(~even)
    assert not partial["n_tower"][~even].any()


@pytest.mark.parametrize("name", ["a b 'c' \"d\"", "é#1?x=$HOME", "run:2 [a]", "~", "a::b.zip"])
def test_paths_are_taken_literally(fresh_events, fresh_jets, tmp_path, name):
    (tmp_path / name).mkdir()
    source = shutil.copy(fresh_events["top"], tmp_path / name / f"{name}.root")
    jets = toptag.extract(source, label="top", pt=WINDOW, output=tmp_path / name / f"{name}.jets")
    assert_same_jets(jets, fresh_jets[0])


def test_plain_uproot_reads_the_file(fresh_jets):
    with uproot.open(fresh_jets[0].path) as file:
        assert file["jets"].classname == "TTree"
        assert file["jets"]["eflow_pt"].array().tolist() == fresh_jets[0]["eflow_pt"].tolist()


@pytest.mark.parametrize(
    ("how", "options", "message"),
    [
        ("without_Tower", {"constituents": "both"}, "add Branch Calorimeter/towers Tower Tower"),
        ("without_EFlowPhoton", {}, "add Branch ECal/eflowPhotons EFlowPhoton Tower"),
        ("renamed_jets", {}, "--btag-branch SmallJet --btag-bit 0"),
        ("renamed_jets", {"btag_branch": "Jet"}, "one of: SmallJet, none"),
        ("bit_3", {}, "never set.*--btag-branch Jet --btag-bit 3"),
        ("unsplit", {}, "split level"),
        ("no_events", {}, "has no events"),
        ("nan_momentum", {"threads": 2}, "entry 7 .*pT nan"),
        ("nan_weight", {}, "entry 7 .*weight"),
        ("lz4", {"pt": (5000, 6000)}, "none of the 200 events has a jet"),
    ],
)
def test_bad_files_are_named(rewritten, extract, tmp_path, how, options, message):
    with pytest.raises(toptag.Error, match=f"(?s){how}.root: .*{message}"):
        extract(rewritten(how), **options)
    assert not list(tmp_path.iterdir())


def test_an_empty_skim_adds_nothing(rewritten, fresh_events, fresh_jets, extract):
    with pytest.warns(match=r"1 of the inputs have no events, such as .*no_events\.root"):
        jets = extract([rewritten("no_events"), fresh_events["top"]], xsec=200)
    assert_same_jets(jets, fresh_jets[0], ignoring=["file"])
    assert set(jets["file"]) == {1}


def test_a_later_file_is_checked_too(rewritten, extract):
    with pytest.raises(toptag.Error, match=r"without_Tower.root: no branch 'Tower'"):
        extract([rewritten("lz4"), rewritten("without_Tower")])


def test_a_file_given_twice_is_refused(fresh_events, extract, tmp_path):
    (tmp_path / "link.root").symlink_to(fresh_events["top"])
    with pytest.raises(toptag.Error, match="given twice"):
        extract([fresh_events["top"], tmp_path / "link.root"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pt": (650, 550)}, "pT window"),
        ({"radius": 0}, "radius"),
        ({"label": "gluino"}, "label"),
        ({"xsec": -1}, "cross section"),
        ({"constituents": "tracks"}, "constituents"),
        ({"btag_bit": 32}, "bit"),
        ({"threads": 0}, "threads"),
    ],
)
def test_impossible_settings(fresh_events, extract, options, message):
    with pytest.raises(toptag.Error, match=message):
        extract(fresh_events["top"], **options)


def test_damage_anywhere_is_refused_or_harmless(fresh_events, fresh_jets, extract, tmp_path):
    original = fresh_events["qcd"].read_bytes()
    random = np.random.default_rng(0)
    refused = 0
    for position in random.integers(200, len(original) - 30_000, 60):
        damaged = bytearray(original)
        damaged[position : position + 2000] = random.bytes(2000)
        (tmp_path / "damaged.root").write_bytes(damaged)
        try:
            assert_same_jets(extract(tmp_path / "damaged.root", label="qcd"), fresh_jets[1])
        except toptag.Error as problem:
            assert "damaged.root: the file is corrupt" in str(problem)
            refused += 1
    assert refused > 5

"""Skims by uproot and RDataFrame against the Delphes file that they were made from."""

import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.reference.skims import FORMS, each_event, read_columns, skim, write
from tests.support import flat, friend

KINDS = ["TTree", "RNTuple"]


@pytest.fixture
def assert_original(fresh_jets):
    def check(jets, events=30, ignoring=()):
        original = fresh_jets[0]
        rows = original["entry"] < events
        assert jets.columns == original.columns
        for name in set(jets.columns) - set(ignoring):
            np.testing.assert_array_equal(flat(jets[name]), flat(original[name][rows]), name)

    return check


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", FORMS)
def test_a_skim_gives_the_same_jets(columns, extract, assert_original, tmp_path, form, kind):
    assert_original(extract(skim(tmp_path / "s.root", FORMS[form](columns), kind)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("compression", [uproot.ZLIB(0), uproot.LZ4(1), uproot.ZSTD(1)])
def test_in_several_parts(columns, extract, assert_original, tmp_path, kind, compression):
    path = skim(tmp_path / "s.root", FORMS["records"](columns), kind, compression, cuts=(1, 17))
    assert_original(extract(path))


@pytest.mark.parametrize("kind", KINDS)
def test_chosen_events_keep_their_scores(fresh_events, columns, tmp_path, kind):
    chosen = np.flatnonzero(ak.sum(columns["Jet.BTag"], axis=1) > 1)
    skim(tmp_path / "s.root", {name: values[chosen] for name, values in columns.items()}, kind)
    toptag.tag(fresh_events["top"], output=tmp_path / "all.root")
    toptag.tag(tmp_path / "s.root", output=tmp_path / "some.root")
    whole, part = friend(tmp_path / "all.root")[chosen], friend(tmp_path / "some.root")
    assert 5 < len(part) < 30
    for name in whole.fields:
        np.testing.assert_allclose(flat(part[name]), flat(whole[name]), atol=1e-5, err_msg=name)


@pytest.mark.filterwarnings("ignore:.*repeat earlier ones")
def test_threads_share_a_large_basket(fresh_events, fresh_jets, extract, tmp_path):
    read = read_columns(fresh_events["top"])
    repeats = 1 + (5 << 20) // (8 * ak.count(read["Tower.ET"]))
    rows = np.tile(np.arange(200), repeats)
    wide = FORMS["wide"]({k: v[rows] for k, v in read.items() if k.startswith(("Tower", "Jet"))})
    jets = extract(skim(tmp_path / "s.root", wide, compression=uproot.ZLIB(0)), threads=3)
    once = extract(fresh_events["top"], constituents="tower")
    np.testing.assert_array_equal(flat(jets["tower_pt"]), np.tile(flat(once["tower_pt"]), repeats))


@pytest.mark.parametrize("kind", KINDS)
def test_weights_and_numbers(columns, extract, tmp_path, kind):
    def check(events, numbers, weights):
        jets = extract(skim(tmp_path / "s.root", events, kind))
        output = jets.path.with_suffix(".friend.root")
        toptag.tag(tmp_path / "s.root", output=output)
        np.testing.assert_array_equal(friend(output).number, numbers)
        np.testing.assert_array_equal(jets["weight"], weights[jets["entry"]])

    bare = {name: values for name, values in columns.items() if not name.startswith("Event")}
    check(bare, np.arange(30), np.ones(30))
    weights, numbers = np.linspace(-2, 12.5, 30), np.arange(30) + 2**40
    check(bare | {"Event_Weight": weights, "Event_Number": numbers}, numbers, weights)
    with pytest.raises(toptag.Error, match="'genWeight' may or may not be the event's weight"):
        check(bare | {"genWeight": weights}, numbers, weights)


def test_an_optional_weight(columns, extract, assert_original, tmp_path):
    assert_original(extract(skim(tmp_path / "s.root", each_event(columns, ak.firsts))))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("EFlowTrack.Charge", lambda c: c["EFlowTrack.Charge"] / 2, r"Charge is -?0\.5 in entry 0"),
        ("Jet.BTag", lambda c: c["Jet.BTag"] * 0.0 - 1, "BTag is -1 in entry 0"),
        ("Jet.PT", lambda c: ak.pad_none(c["Jet.PT"], 9), r"Jet\.PT is not a plain list"),
        ("Jet_PT", lambda c: c["Jet.PT"], "could be Delphes' Jet.PT"),
        ("Tower.ET", lambda c: c["Tower.ET"][:, 1:], "entry 0 .*wrong number of values"),
    ],
)
def test_a_doubtful_column_is_named(columns, extract, tmp_path, name, change, message):
    with pytest.raises(toptag.Error, match=f"s.root: .*{message}"):
        extract(skim(tmp_path / "s.root", columns | {name: change(columns)}))


@pytest.mark.parametrize("kind", KINDS)
def test_the_tree_is_found_or_chosen(columns, extract, assert_original, tmp_path, kind):
    path, few = tmp_path / "s.root", {name: values[:9] for name, values in columns.items()}
    with uproot.recreate(path) as file:
        write(file, {"sum_of_weights": np.ones(1)}, kind, "counts")
        write(file, {"Jet.PT": columns["Jet.PT"]}, kind, "small")
        write(file, columns, kind, "skims/loose/events")
    assert_original(extract(path))
    assert toptag.info(path)["tree"] == "skims/loose/events"

    with uproot.update(path) as file:
        write(file, few, kind, "tight")
    with pytest.raises(toptag.Error, match=r"events: tight, skims/loose/events. Choose one"):
        extract(path)
    with pytest.raises(toptag.Error, match=r"no tree 'gone'. Its trees are: counts, small, tight"):
        extract(f"{path}:gone")
    assert_original(extract(f"{tmp_path}/s*.root:tight"), events=9)
    assert toptag.info(f"{path}:/skims/loose/events")["events"] == 30
    outputs = toptag.tag([f"{path}:tight", f"{path}:skims/loose/events"], output=tmp_path / "f")
    assert [(each.name, len(friend(each))) for each in outputs.outputs] == [
        ("s.tight.toptag.root", 9),
        ("s.skims.loose.events.toptag.root", 30),
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_the_newest_cycle_is_read(columns, extract, assert_original, tmp_path, kind):
    with uproot.recreate(tmp_path / "s.root") as file:
        write(file, {name: values[:9] for name, values in columns.items()}, kind)
        write(file, columns, kind)
    assert_original(extract(tmp_path / "s.root"))
    assert_original(extract(f"{tmp_path}/s.root:Delphes;1"), events=9)
    with pytest.raises(toptag.Error, match="given twice"):
        extract([tmp_path / "s.root", f"{tmp_path}/s.root:Delphes"])


SNAPSHOTS = """
import sys, ROOT, toptag
toptag.declare_in_root()
source, wide, *names = sys.argv[1:]
frame = ROOT.toptag.delphes_frame(source).Range(30)
frame.Snapshot("events", "TTree.root", names)
options = ROOT.RDF.RSnapshotOptions()
options.fOutputFormat = ROOT.RDF.ESnapshotOutputFormat.kRNTuple
frame.Snapshot("events", "RNTuple.root", names, options)
for path in ([source], [wide, source], ["TTree.root"], ["RNTuple.root"]):
    tagged = ROOT.toptag.define_jets(ROOT.toptag.delphes_frame(path)).Range(30)
    sums = tagged.Sum["ROOT::RVecF"]("fat_score"), tagged.Sum["int"]("Jet_size")
    print(*(each.GetValue() for each in sums))
"""


def test_data_frames_write_and_read_skims(
    fresh_events, columns, extract, assert_original, tmp_path
):
    unflagged = {name: values for name, values in columns.items() if "IsRecoPU" not in name}
    wide = skim(tmp_path / "wide.root", FORMS["records"](FORMS["wide"](unflagged)))
    words = [sys.executable, "-c", SNAPSHOTS, fresh_events["top"], wide, *columns]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    first, *others = done.stdout.splitlines()
    assert others == [first] * 3
    assert int(first.split()[1]) == ak.count(columns["Jet.PT"])
    for kind in KINDS:
        with uproot.open(tmp_path / f"{kind}.root") as file:
            assert file.classname_of("events").endswith(kind)
        assert_original(extract(tmp_path / f"{kind}.root"))

    data = bytearray((tmp_path / "RNTuple.root").read_bytes())
    for at in range(len(data) // 4, len(data) * 3 // 4, 500):
        data[at] ^= 1
    (tmp_path / "damaged.root").write_bytes(data)
    with pytest.raises(toptag.Error, match=r"corrupt \(the page at byte"):
        extract(tmp_path / "damaged.root")

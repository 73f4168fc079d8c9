import os
import pickle
import shutil
import signal
import subprocess
import sys
import tracemalloc

import awkward as ak
import h5py
import numpy as np
import pytest
import uproot

import toptag
from tests.reference import public_sets as sets
from tests.support import ROOT, WINDOW, assert_same_jets, command, flat
from toptag.formats.classes import CLASSES
from toptag.jets.readers import tables
from toptag.jets.readers.recognition import is_jet_table
from toptag.progress import Bar

PT = (520, 640)
pytestmark = pytest.mark.filterwarnings("ignore:serializing objects with pickle")


@pytest.fixture(scope="module")
def mixed(fresh_jets):
    return sets.shuffled(*fresh_jets)


@pytest.fixture(scope="module")
def files(mixed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    return {
        "reference": sets.write_reference_set(folder / "train.h5", mixed),
        "jetclass": sets.write_tree(folder / "jetclass.root", sets.jetclass_columns(mixed)),
    }


@pytest.fixture
def extract(tmp_path):
    outputs = (tmp_path / f"jets{number}.root" for number in range(100))

    def run(paths, **options):
        return toptag.extract(
            paths, **{"label": "top", "pt": PT, "output": next(outputs)} | options
        )

    return run


@pytest.mark.parametrize(("name", "view"), [("reference", "tower"), ("jetclass", "eflow")])
@pytest.mark.parametrize("label", ["top", "qcd"])
def test_the_jets_are_those_that_went_in(files, mixed, extract, name, view, label):
    jets = extract(files[name], label=label)
    of_class = ak.to_numpy(mixed.is_top) == (label == "top")
    entries = np.flatnonzero(of_class & (mixed.pt >= PT[0]) & (mixed.pt < PT[1]))
    assert 50 < len(entries) < of_class.sum()
    np.testing.assert_array_equal(jets["entry"], entries)
    for column in ("pt", "eta", "phi", "mass"):
        np.testing.assert_allclose(jets[column], mixed[column][entries], 1e-4, 1e-5)
    for field in jets.record.collections[view]:
        expected = flat(mixed[f"eflow_{field}"][entries])
        np.testing.assert_allclose(flat(jets[f"{view}_{field}"]), expected, 1e-6, 1e-6, True, field)
    assert len(jets.record.collections[view]) == {"tower": 3, "eflow": 9}[view]
    assert jets.record.impact_parameters == (name == "jetclass")
    assert (jets["contained"] == (label == "top")).all()
    flow = jets.record.cut_flow
    assert (flow.events, flow.selected, flow.duplicate_events) == (of_class.sum(), len(entries), 0)


def test_the_forms_of_the_reference_set(files, mixed, extract, tmp_path):
    frame = sets.reference_frame(mixed)
    frame[frame.columns[::-1]].to_hdf(tmp_path / "fixed", key="jets")
    sets.write_reference_set(tmp_path / "queried", mixed, data_columns=["is_signal_new"])
    with h5py.File(shutil.copy(files["reference"], tmp_path / "python2"), "r+") as file:
        names = "(lp1\nS'ttv'\np2\naS'is_signal_new'\np3\na."  # As Python 2 pickles them.
        file["table/table"].attrs["values_block_1_kind"] = np.bytes_(names)
    frame.to_parquet(tmp_path / "wide")
    ak.to_parquet(sets.converted_reference_set(mixed), tmp_path / "lists", compression="LZ4")
    expected = extract(files["reference"])
    for name in ("fixed", "queried", "python2", "wide", "lists"):
        assert_same_jets(extract(tmp_path / name), expected)


def test_the_forms_of_jetclass(files, mixed, extract, tmp_path):
    columns = sets.jetclass_columns(mixed)
    with uproot.recreate(tmp_path / "rntuple") as file:
        file.mkrntuple("tree", ak.Array(columns))
    ak.to_parquet(ak.Array(columns), tmp_path / "parquet")
    script = ROOT / "tests" / "reference" / "as_vectors.C"
    call = f'{script}("{files["jetclass"]}", "{tmp_path}/vectors")'
    subprocess.run(["root", "-l", "-b", "-q", call], check=True)
    assert uproot.open(tmp_path / "vectors")["tree"]["part_px"].typename == "std::vector<float>"
    expected = extract(files["jetclass"])
    for name in ("rntuple", "parquet", "vectors", "vectors:tree"):
        assert_same_jets(extract(tmp_path / name), expected)


@pytest.mark.parametrize("label", list(CLASSES)[1:])
def test_each_class_is_found_among_the_files(mixed, extract, tmp_path, label):
    names = {"top": "Tbqq", "leptonic_top": "Tbl", "w": "Wqq", "z": "Zqq", "h": "Hbb"}
    tops = mixed[mixed.is_top == 1]
    classes = ["Hcc", *names.values()]
    for i, name in enumerate(classes):
        columns = sets.jetclass_columns(tops[10 * i : 10 * i + 10], name)
        sets.write_tree(tmp_path / f"class{i}.root", columns)
    jets = extract(tmp_path / "class*.root", label=label, pt=WINDOW)
    own = classes.index(names[label])
    assert jets["file"].tolist() == [own] * 10
    np.testing.assert_allclose(jets["pt"], tops.pt[10 * own : 10 * own + 10], 1e-5)
    assert {jets.record.origins[code] for code in jets["origin"]} == {CLASSES[label].origin}


def test_what_a_skim_lacks_is_absent(files, mixed, extract, tmp_path):
    columns = sets.jetclass_columns(mixed)
    del columns["part_isMuon"]
    columns["part_d0err"] = columns["part_dzerr"] = columns["part_d0err"] * 0
    skim = sets.write_tree(tmp_path / "skim.root", columns)
    jets = extract(skim)
    assert jets.record.collections["eflow"] == ("pt", "eta", "phi", "charge")
    assert not jets.record.impact_parameters
    with pytest.raises(toptag.Error, match="only one gives the constituents' d0"):
        extract([files["jetclass"], skim])


@pytest.mark.parametrize("name", ["reference", "jetclass"])
def test_blocks_and_threads_change_nothing(files, extract, monkeypatch, name):
    whole = extract(files[name])
    monkeypatch.setattr(tables, "BLOCK_ROWS", 37)
    assert_same_jets(extract(files[name], threads=3), whole)


def test_memory_does_not_grow_with_the_file(mixed, extract, monkeypatch, tmp_path):
    """Even the smaller file has more blocks than can be under way at once."""
    monkeypatch.setattr(tables, "BLOCK_ROWS", 128)
    peaks = {}
    for run, copies in enumerate((2, 2, 8)):  # The first run also pays for imports.
        path = sets.write_reference_set(tmp_path / f"{run}.h5", ak.concatenate([mixed] * copies))
        tracemalloc.start()
        with pytest.warns(match="repeat earlier ones"):
            extract(path, threads=1)
        peaks[copies] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peaks[8] < 2 * peaks[2]


def test_ctrl_c_leaves_no_file(files, extract, monkeypatch, tmp_path):
    steps = []

    def advance(_, rows):
        steps.append(rows)
        if len(steps) == 4:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(tables, "BLOCK_ROWS", 20)
    monkeypatch.setattr(Bar, "advance", advance)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            extract(files["jetclass"], threads=2)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert steps == [20] * 4
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("reference", {"radius": 1.2}, "R = 0.8. Leave out --radius"),
        ("reference", {"leading": True}, "Leave out --leading"),
        ("reference", {"constituents": "eflow"}, "has no charges"),
        ("reference", {"xsec": 1.0}, "Leave out --xsec"),
        ("reference", {"pt": (1000, 1200)}, r"none of the \d+ top jets has 1000 <= pT"),
        ("jetclass", {"constituents": "both"}, "has no towers"),
        ("jetclass", {"btag_branch": "Jet"}, "no b-tags. Leave out --btag-branch"),
        ("jetclass", {"btag_bit": 0}, "Leave out --btag-bit"),
        ("jetclass", {"pile_up": "puppi"}, "Leave out --pile-up"),
        ("jetclass", {"track_resolution": "cms"}, "Leave out --track-resolution"),
        ("jetclass", {"label": "Tbqq"}, "Unknown label 'Tbqq'"),
    ],
)
def test_options_that_cannot_apply(files, extract, tmp_path, name, options, message):
    with pytest.raises(toptag.Error, match=message):
        extract(files[name], **options)
    assert not list(tmp_path.iterdir())


def test_inputs_that_do_not_go_together(files, fresh_events, extract, tmp_path):
    for inputs, message in (
        ([fresh_events["top"], files["jetclass"]], r"already clustered, but .*top_fresh.root does"),
        ([files["reference"], files["jetclass"]], "Extract each set by itself"),
        ([files["reference"]] * 2, "given twice"),
        ([files["reference"], tmp_path / "val.h5"], "val.h5: no such file"),
    ):
        with pytest.raises(toptag.Error, match=message):
            extract(inputs)


def test_bad_files(files, mixed, extract, tmp_path):
    for name, path in files.items():
        (tmp_path / name).write_bytes(path.read_bytes()[:-5000])
    with h5py.File(tmp_path / "plain", "w") as file:
        file["jets"] = np.zeros((3, 4))
    converted = sets.converted_reference_set(mixed)
    ak.to_parquet(ak.with_field(converted, mixed.eflow_charge, "part_charge"), tmp_path / "quarks")
    ak.to_parquet(ak.with_field(converted, np.arange(len(mixed)), "label"), tmp_path / "classes")
    ak.to_parquet(converted[converted.label == 0], tmp_path / "qcd")
    frame = sets.reference_frame(mixed)
    entry = np.flatnonzero(frame["is_signal_new"])[40]
    frame.loc[entry, "PZ_3"] = np.nan
    frame.to_parquet(tmp_path / "nan")
    for name, message in {
        "reference": "this HDF5 file cannot be read .*truncated",
        "jetclass": "the file is truncated",
        "plain": "this HDF5 file has no pandas frame",
        "quarks": "its columns are those of neither",
        "classes": "label holds other values than 0 and 1",
        "qcd": "there is no top jet",
        "nan": f"Jet {entry} cannot be built",
    }.items():
        with pytest.raises(toptag.Error, match=f"{name}: {message}"):
            extract(tmp_path / name)
    assert not list(tmp_path.glob("*jets*"))


def test_another_ntuple_of_that_name_is_left_to_the_delphes_reader(tmp_path):
    with uproot.recreate(tmp_path / "skim.root") as file:
        file.mkrntuple("tree", ak.Array({"Tower_ET": [[1.0], []]}))
    assert not is_jet_table(str(tmp_path / "skim.root"))


def test_no_pickled_code_runs(files, extract, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = shutil.copy(files["reference"], tmp_path)
    with h5py.File(path, "r+") as file:
        file["table/table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(MakesFolder(), 0))
    with pytest.raises(toptag.Error, match="not plain text"):
        extract(path)
    assert not (tmp_path / "ran").exists()


def test_a_missing_package_is_named(files, extract, monkeypatch):
    monkeypatch.setitem(sys.modules, "hdf5plugin", None)
    with pytest.raises(toptag.Error, match=r"hdf5plugin.*pip install '.\[datasets\]'"):
        extract(files["reference"])


def test_the_command_line(files, fresh_events, tmp_path):
    def imported(path, output):
        options = ["--label", "top", "--pt", *PT, "--threads", 1, "-o", tmp_path / output]
        done = command("extract", path, *options, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0, done.stderr[-2000:]
        assert f"Stored {len(toptag.Jets(tmp_path / output))} jets" in done.stdout
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "h5py" in imported(files["reference"], "a.root")
    assert not imported(fresh_events["top"], "b.root") & {"numpy", "uproot", "pandas", "h5py"}


@pytest.mark.parametrize(
    ("name", "tagger", "unsuited", "lacking"),
    [("reference", "bdt-calo", "swift", "charges"), ("jetclass", "bdt-trck", "cnn-calo", "towers")],
)
def test_training_and_evaluation(jets, files, extract, tmp_path, name, tagger, unsuited, lacking):
    mixed = sets.shuffled(jets[0][:1500], jets[1][:1000])
    if name == "reference":
        path = sets.write_reference_set(tmp_path / "train", mixed)
    else:
        path = sets.write_tree(tmp_path / "train", sets.jetclass_columns(mixed))
    train, test = (
        [extract(each, label=label, pt=WINDOW).path for label in ("top", "qcd")]
        for each in (path, files[name])
    )
    results = toptag.evaluate(toptag.train(tagger, train, output=tmp_path / "t"), test)
    assert results.sample.background == len(toptag.Jets(test[1]))
    assert results.taggers["t"].classifier.auc.value > 0.94
    if name == "reference":
        for use in (
            lambda: toptag.load(tmp_path / "t").score(
                extract(jets[0].record.inputs[0].path, constituents="tower")
            ),
            lambda: toptag.tag(
                jets[0].record.inputs[0].path, tmp_path / "t", output=tmp_path / "f"
            ),
        ):
            with pytest.raises(toptag.Error, match="learnt from the reference set"):
                use()
    with pytest.raises(toptag.Error, match=f"the tagger reads {lacking}, which these jets of"):
        toptag.train(unsuited, train, output=tmp_path / "u")
    with pytest.raises(toptag.Error, match=r"b-tags, which these jets of .* lack. Train"):
        toptag.evaluate("default", test)

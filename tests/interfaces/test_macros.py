import os
import shutil
import subprocess

import numpy as np
import pytest
import uproot

import toptag
from tests.support import ROOT, WINDOW, assert_same_jets, command, flat

LOAD_DELPHES = ["-e", 'gSystem->Load("libDelphes");']


def call(name, *arguments):
    words = [str(a) if isinstance(a, int | float) else f'"{a}"' for a in arguments]
    return f"{ROOT / 'macros' / name}.C({', '.join(words)})"


def root(*arguments, cwd):
    return subprocess.run(
        ["root", "-l", "-b", "-q", *arguments], cwd=cwd, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def delphes_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("delphes") / "libclusters.so"
    source = ROOT / "tests" / "reference" / "delphes_clusters.cpp"
    flags = ["-std=c++23", "-shared", "-fPIC", "-lDelphes", "-lPhysics", "-lCore"]
    subprocess.run([os.environ["CXX"], source, *flags, "-o", library], check=True)
    return library


@pytest.mark.parametrize("delphes_first", [True, False])
def test_the_chain_beside_libdelphes(
    events, fresh_events, jets, trained, delphes_library, tmp_path, delphes_first
):
    stack = trained("gnn-trck+bdt-calo")
    done = root(
        *(LOAD_DELPHES if delphes_first else []),
        call("extract", events["top"], "top", *WINDOW, "top.root"),
        *([] if delphes_first else LOAD_DELPHES),
        call("train_bdt", "bdt-calo", "top.root", jets[1].path, "tagger"),
        call("tag", fresh_events["top"], "tagger", "bdt.root"),
        *("-e", f'tag("{fresh_events["top"]}", "{stack.path}", "stack.root")'),
        *("-e", f'gSystem->Load("{delphes_library}");'),
        *("-e", '((int (*)())gSystem->DynFindSymbol("*", "delphes_clusters"))()'),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert "Delphes clustered 2 jets" in done.stdout
    assert_same_jets(toptag.Jets(tmp_path / "top.root"), jets[0])
    for name, tagger in (("bdt", trained("bdt-calo")), ("stack", stack)):
        command(
            "tag",
            fresh_events["top"],
            "--tagger",
            tagger.path,
            "-o",
            tmp_path / f"{name}_cli.root",
            check=True,
        )
        assert (tmp_path / f"{name}.root").read_bytes() == (
            tmp_path / f"{name}_cli.root"
        ).read_bytes()


def test_bad_input_is_a_message_and_a_status(trained, tmp_path):
    done = root(call("tag", "gone.root", trained("bdt-calo").path, "out.root"), cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("toptag: error: gone.root: cannot be opened")
    assert not list(tmp_path.iterdir())


def test_plot_roc_draws_the_report_s_curves(trained, jets, tmp_path):
    results = toptag.evaluate(trained("bdt-calo"), jets, output=tmp_path / "report")
    check = (
        'TFile f("roc.root"); auto* all = f.Get<TCanvas>("toptag_roc")->GetPrimitive("roc");'
        "std::cout << ((TGraph*)((TMultiGraph*)all)->GetListOfGraphs()->At(0))->Eval(0.7);"
    )
    done = root(call("plot_roc", "report", "roc.root", "matched"), "-e", check, cwd=tmp_path)
    expected = results.taggers["bdt-calo"].top_tagging.rejection["0.7"].value
    assert float(done.stdout.split()[-1]) == pytest.approx(expected, rel=1e-4), done.stderr


def test_the_example_analysis(trained, stock_events, rewritten, tmp_path):
    toptag.tag(stock_events, trained("bdt-trck"), output=tmp_path / "scores.root")
    done = root(call("zprime", stock_events, "scores.root", "out.root"), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    with uproot.open(tmp_path / "scores.root") as scores, uproot.open(tmp_path / "out.root") as out:
        pairs = sum(tags.sum() >= 2 for tags in scores["toptag"]["medium"].array(library="np"))
        assert 0 < pairs - 3 <= out["mtt"].values().sum() <= pairs
        assert not out["mtt"].values()[:9].any()

    # As many events with the same numbers, but other ones.
    other = toptag.generate(
        "top", pt=(550, 650), events=150, seed=31, output=tmp_path / "other.root"
    )
    toptag.tag(other, trained("bdt-trck"), output=tmp_path / "wrong.root")
    done = root(
        *LOAD_DELPHES, call("zprime", stock_events, "wrong.root", "out2.root"), cwd=tmp_path
    )
    assert done.returncode == 1
    assert "wrong.root: not the friend of" in done.stderr


PYROOT = """
import sys, ROOT, toptag, numpy
toptag.declare_in_root()
ROOT.gSystem.Load("libDelphes")
events, folder = sys.argv[1:]
ROOT.EnableImplicitMT(2)
frame = ROOT.RDF.AsRNode(ROOT.RDataFrame("Delphes", events))
frame = ROOT.toptag.define_jets(frame, ROOT.toptag.Tagger(folder))
frame = frame.Define("kept", "fat_score[fat_scored]").Define("n", "Sum(fat_medium)")
columns = frame.AsNumpy(["kept", "n"])
scores = numpy.concatenate([list(each) for each in columns["kept"]])
numpy.savez("found.npz", scores=scores, medium=columns["n"].sum())
try:
    ROOT.toptag.Tagger("nowhere")
except Exception as problem:
    print(problem)
"""


@pytest.mark.parametrize("name", ["bdt-trck", "gnn-calo"])
def test_a_data_frame_gets_the_same_scores(trained, fresh_events, tmp_path, name):
    done = subprocess.run(
        ["python", "-c", PYROOT, fresh_events["top"], trained(name).path],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "nowhere: not a tagger" in done.stdout, done.stderr
    summary = toptag.tag(fresh_events["top"], trained(name), output=tmp_path / "friend.root")
    with uproot.open(tmp_path / "friend.root") as file, np.load(tmp_path / "found.npz") as found:
        expected = flat(file["toptag"]["score"].array())
        np.testing.assert_array_equal(
            np.sort(found["scores"]), np.sort(expected[~np.isnan(expected)])
        )
        assert found["medium"] == summary.passed[1]


CHAIN = """
R__LOAD_LIBRARY(libDelphes)
#include <toptag/dataframe.hpp>
void chain(std::string first, std::string second) {
  auto frame = toptag::define_jets(ROOT::RDataFrame("Delphes", {first, second}));
  auto count = [](const std::vector<toptag::TaggedJet>& jets) { return int(jets.size()); };
  std::cout << *frame.Define("n", count, {"fat"}).Sum<int>("n") << std::endl;
}
"""


def test_root_s_chain_may_have_the_truth_in_its_first_file_alone(fresh_events, tmp_path):
    (tmp_path / "chain.C").write_text(CHAIN)
    done = root('chain.C("{top}", "{qcd}")'.format(**fresh_events), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    summary = toptag.tag(list(fresh_events.values()), output=tmp_path / "friends")
    assert int(done.stdout.split()[-1]) == summary.jets


def test_a_damaged_network_is_an_exception(trained, fresh_events, tmp_path):
    folder = shutil.copytree(trained("gnn-calo").path, tmp_path / "t")
    (folder / "model.onnx").write_bytes(b"nonsense")
    with pytest.raises(toptag.Error, match=r"model\.onnx is missing or has changed"):
        toptag.tag(fresh_events["top"], folder, output=tmp_path / "f.root")
    trained("gnn-calo").manifest.write(folder)
    with pytest.raises(toptag.Error, match="the tagger is damaged"):
        toptag.tag(fresh_events["top"], folder, output=tmp_path / "f.root")

"""`toptag::delphes_frame` against uproot, in a process without libDelphes."""

import pickle
import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from tests.support import flat, friend

COLUMNS = ["Event.Number", "EFlowTrack.PT", "EFlowTrack.Charge", "Jet.BTag", "Jet.Tau", "Jet_size"]
PROGRAM = f"""
import pickle, sys, ROOT, toptag
toptag.declare_in_root()
threads, *files = sys.argv[1:]
if int(threads) > 1:
    ROOT.EnableImplicitMT(int(threads))
def table(frame, names):
    found = frame.Define("row", "rdfentry_").AsNumpy(["row", *names])
    order = found.pop("row").argsort()
    return {{k: [list(x) if v.dtype == object else x for x in v[order]] for k, v in found.items()}}
def message(action):
    try:
        action()
    except Exception as problem:
        return str(problem)
frame = ROOT.toptag.delphes_frame(files)
results = table(frame, {COLUMNS})
last = frame.DefinePerSample("last", f'rdfsampleinfo_.Contains("{{files[-1]}}")')
tagged = ROOT.toptag.define_jets(last).Define("sum", "Sum(EFlowTrack.PT)")
results |= table(tagged, ["last", "sum", "fat_score", "fat_medium", "fat_origin"])
results["lacking"] = message(lambda: frame.Sum("Tower.ET").GetValue())
results["gone"] = message(lambda: ROOT.toptag.delphes_frame("gone.root"))
assert "libDelphes" not in open("/proc/self/maps").read()
pickle.dump(results, open("results", "wb"))
"""


def check(files, threads, folder):
    words = [sys.executable, "-c", PROGRAM, str(threads), *files]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = pickle.loads((folder / "results").read_bytes())
    trees = [uproot.open(path)["Delphes"] for path in files]
    for name in COLUMNS:
        stored = {"Jet.Tau": "Jet.Tau[5]", "Jet_size": "Jet.PT"}.get(name, name)
        expected = ak.concatenate([tree[stored].array() for tree in trees])
        expected = ak.num(expected) if name == "Jet_size" else expected
        np.testing.assert_array_equal(flat(ak.Array(found[name])), flat(expected), err_msg=name)
    np.testing.assert_allclose(found["sum"], list(map(sum, found["EFlowTrack.PT"])), rtol=1e-5)
    counts = [tree.num_entries for tree in trees]
    assert found["last"] == [False] * sum(counts[:-1]) + [True] * counts[-1]
    tagged = ak.concatenate(list(map(friend, toptag.tag(files, output=folder / "out").outputs)))
    np.testing.assert_allclose(flat(ak.Array(found["fat_score"])), flat(tagged.score), atol=1e-5)
    assert found["fat_origin"] == tagged.origin.tolist()
    assert list(map(sum, found["fat_medium"])) == ak.sum(tagged.medium, axis=1).tolist()
    assert f"{files[-1].name}: no branch 'Tower'" in found["lacking"]
    assert "gone.root: cannot be opened" in found["gone"]


@pytest.mark.parametrize("threads", [1, 3])
def test_its_columns_are_the_leaves(fresh_events, rewritten, tmp_path, threads):
    check(
        [fresh_events["qcd"], rewritten("autosaved"), rewritten("without_Tower")], threads, tmp_path
    )


def test_it_reads_two_delphes_versions_at_once(shared, fresh_events, tmp_path):
    check([fresh_events["qcd"], shared / "delphes34_top.root"], 1, tmp_path)

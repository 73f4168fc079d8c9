"""toptag inside a process that uses ROOT for itself."""

import subprocess
import sys

PROGRAM = """
import sys, ROOT, toptag
events, top, qcd = sys.argv[1:]
mine = ROOT.TFile("mine.root", "CREATE")

def state():
    return (ROOT.gDirectory.GetName(), ROOT.IsImplicitMTEnabled(), ROOT.gErrorIgnoreLevel,
            ROOT.TH1.AddDirectoryStatus(), ROOT.gROOT.GetListOfFiles().GetSize(),
            ROOT.TMVA.Config.Instance().IsSilent(), mine.GetList().GetSize())

before = state()
toptag.extract(events, label="top", pt=(500, 700), threads=2, output="jets.root")
tagger = toptag.train("bdt-calo", [top, qcd], output="tagger")
summary = toptag.tag(events, tagger, output="friend.root", threads=2)
assert state() == before, (state(), before)
assert "libDelphes" not in open("/proc/self/maps").read()

ROOT.gSystem.Load("libDelphes")
chain = ROOT.TChain("Delphes")
chain.Add(events)
chain.AddFriend("toptag", "friend.root")
frame = ROOT.RDataFrame(chain)
assert frame.Filter("Event.Number[0] != toptag.number").Count().GetValue() == 0
assert frame.Define("n", "Sum(toptag.medium, 0)").Sum("n").GetValue() == summary.passed[1] > 0
assert ROOT.RDataFrame("jets", "jets.root").Max("eflow_pt").GetValue() > 100
"""


def test_root_is_left_as_it_was_and_reads_our_files(fresh_events, jets, tmp_path):
    arguments = [sys.executable, "-c", PROGRAM, fresh_events["top"], *(part.path for part in jets)]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {
        "mine.root",
        "jets.root",
        "tagger",
        "friend.root",
    }

"""The files that a Delphes card reads."""

import pickle
import subprocess

import pytest
import uproot

import toptag
from tests.support import flat
from toptag.simulation.detector import card_files, stock_card, write_card
from toptag.simulation.sample import Sample

WINDOW = (550, 650)
BEAM_LINE = "module Hector H {set BeamLineFile beam.tfs}\nadd ExecutionPath H"
PILE_UP = """
set ExecutionPath {PileUp Writer}
module PileUpMerger PileUp {
  set PileUpFile "soft events.pileup"
  set MeanPileUp 5
  set VertexDistributionFormula {exp(-t^2/160e-12^2/2) * exp(-z^2/0.053^2/2)}
}
module PileUpMerger Unused { set PileUpFile missing.pileup }
module TreeWriter Writer { add Branch PileUp/stableParticles Particle GenParticle }
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('source "btag.tcl"', "btag.tcl"),
        ("source {b tag é.tcl}", "b tag é.tcl"),
        ("source btag.tcl;# medium", "btag.tcl"),
        ("source \\\n btag.tcl", "btag.tcl"),
        ("set folder parts; source $folder/btag.tcl", "parts/btag.tcl"),
        ("foreach point {70} { source btag_$point.tcl }", "btag_70.tcl"),
        ("module BTagging B { set point 70; source btag_$point.tcl }", "btag_70.tcl"),
        ("proc load {name} { source $name.tcl }\nload btag", "btag.tcl"),
        ("module Hector H {set BeamLineFile beam.tfs}\nadd ExecutionPath H", "beam.tfs"),
        ("module PileUpMerger P {}\nadd ExecutionPath P", "MinBias.pileup"),
        (
            "module TrackSmearing T {set D0ResolutionFile d0.root}\nadd ExecutionPath T",
            "d0.root",
        ),
    ],
)
def test_every_way_to_read_a_file_is_seen(tmp_path, line, name):
    files = write(tmp_path, {"card.tcl": line, name: "set Efficiency 0.7"})
    assert card_files(files[0]) == files


def test_nested_sources_start_from_the_card_s_folder(tmp_path):
    *read, _ = write(
        tmp_path,
        {"card.tcl": 'source "parts/a.tcl"', "parts/a.tcl": 'source "b.tcl"'}
        | {"b.tcl": "", "parts/b.tcl": ""},
    )
    assert card_files(read[0]) == read


def test_plain_sources_keep_the_order_that_names_stored_steps(tmp_path):
    card = "source a.tcl\nif 0 {\n  source unused.tcl\n}\nsource b.tcl\nsource a.tcl"
    files = write(
        tmp_path,
        {"card.tcl": card, "a.tcl": "source c.tcl", "unused.tcl": "", "b.tcl": "", "c.tcl": ""},
    )
    assert card_files(files[0]) == files


def test_a_resolution_with_a_formula_needs_no_file(tmp_path):
    formulas = (f"set {name}ResolutionFormula 0.1" for name in ("D0", "DZ", "P", "CtgTheta"))
    text = f"add ExecutionPath T\nmodule TrackSmearing T {{{';'.join(formulas)}}}"
    card, errors = write(tmp_path, {"card.tcl": text, "errors.root": ""})
    assert Sample("top", WINDOW, card).card_inputs == (("T::PhiResolutionFile", errors),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nonsense", 'invalid command name "nonsense"'),
        ('source "gone.tcl"', "gone.tcl.*no such file"),
        ("source card.tcl", "too many nested"),
        (BEAM_LINE, r"beam.tfs \(H::BeamLineFile\) is neither in the working directory"),
        (BEAM_LINE.replace("beam.tfs", "/nowhere/beam.tfs"), "does not exist"),
    ],
)
def test_bad_cards_are_refused_before_anything_runs(tmp_path, text, message):
    [card] = write(tmp_path, {"card.tcl": text})
    with pytest.raises(toptag.Error, match=f"card.tcl: .*{message}"):
        Sample("top", WINDOW, card)


def test_an_input_in_two_places_is_ambiguous_unless_it_is_one_file(tmp_path, monkeypatch):
    card, beside, here = write(
        tmp_path,
        {"cards/card.tcl": PILE_UP, "cards/soft events.pileup": "a", "soft events.pileup": "b"},
    )
    monkeypatch.chdir(tmp_path)
    with pytest.raises(toptag.Error, match="ambiguous"):
        Sample("top", WINDOW, card)
    here.unlink()
    here.symlink_to(beside)
    assert Sample("top", WINDOW, card).card_inputs == (("PileUp::PileUpFile", beside),)


def test_a_worker_in_another_folder_finds_the_input(tmp_path, monkeypatch):
    card, _ = write(tmp_path, {"cards/card.tcl": PILE_UP, "soft events.pileup": "collisions"})
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(Sample("top", WINDOW, card.relative_to(tmp_path)))
    (worker := tmp_path / "worker").mkdir()
    monkeypatch.chdir(worker)
    write_card(pickle.loads(sent), 1, worker)
    assert (worker / "input-0").read_text() == "collisions"


def test_delphes_finds_pile_up_and_sources_outside_the_card_s_folder(tmp_path, monkeypatch):
    card, _ = write(
        tmp_path, {"cards/card.tcl": "source ../common.tcl", "common.tcl": f"\ufeff{PILE_UP}"}
    )
    monkeypatch.chdir(tmp_path)
    converter = stock_card("ATLAS").with_name("converter_card.tcl")
    soft = toptag.generate("qcd", pt=(20, 40), events=3, seed=1, card=converter, output="soft.root")
    subprocess.run(["root2pileup", "soft events.pileup", soft], check=True, capture_output=True)
    for folder in (tmp_path, card.parent):
        (tmp_path / "soft events.pileup").rename(folder / "soft events.pileup")
        output = folder / "e.root"
        toptag.generate("qcd", pt=WINDOW, events=3, seed=1, card=card, output=output)
        with uproot.open(output) as file:
            assert flat(file["Delphes"]["Particle.IsPU"].array()).mean() > 0.2

"""The b-tag, the fat jets and the remedies for the files of each family of cards."""

import re
import subprocess

import awkward as ak
import numpy as np
import pytest
import uproot

import toptag
from benchmarks.stock_cards import Cards, Outcome, suggested_lines
from tests.support import ROOT, WINDOW, friend
from toptag.simulation.detector import stock_card

EVENTS = 120
# The CMS card's jets four times over: with its own tag, with a loose and a medium tag, with
# flavours but no tag, and with neither.
CHANGES = """
set ExecutionPath [lrange $ExecutionPath 0 [expr {[llength $ExecutionPath] - 2}]]
foreach name {Graded Untagged Bare} {
  module EnergyScale $name { set InputArray FastJetFinder/jets; set ScaleFormula 1 }
  module EnergyScale $name { set OutputArray jets }
  add ExecutionPath $name
}
foreach name {Graded Untagged} {
  module JetFlavorAssociation ${name}Flavour "set JetInputArray $name/jets"
  add ExecutionPath ${name}Flavour
}
module BTagging Loose {
  set JetInputArray Graded/jets; set BitNumber 0
  add EfficiencyFormula {0} {0.2} {4} {0.5} {5} {0.9}
}
module BTagging Medium {
  set JetInputArray Graded/jets; set BitNumber 1
  add EfficiencyFormula {0} {0.01} {4} {0.15} {5} {0.7}
}
add ExecutionPath Loose Medium TreeWriter
module TreeWriter TreeWriter {
  set Branch {}
  add Branch HCal/eflowTracks EFlowTrack Track ECal/eflowPhotons EFlowPhoton Tower
  add Branch HCal/eflowNeutralHadrons EFlowNeutralHadron Tower Calorimeter/towers Tower Tower
  add Branch JetEnergyScale/jets Plain Jet Graded/jets Graded Jet
  add Branch Untagged/jets Untagged Jet Bare/jets Bare Jet FatJetFinder/jets Fat Jet
  add Branch ScalarHT/energy Mark ScalarHT
}
"""
EFLOW = "EFlowTrack=EFlowTrack EFlowPhoton=EFlowPhoton EFlowNeutralHadron=EFlowNeutralHadron"
PHASE_TWO = "MuonLoose MuonTight Vertex PuppiMissingET GenPileUpMissingET ScalarHT JetAK8=Fat"
# NEW=OLD copies a branch, and a name by itself only marks the family.
LOOKS = {
    "plain": f"{EFLOW} Jet=Plain FatJet=Fat",
    "phase2_0pu": f"{EFLOW} Jet=Graded FatJet=Fat MuonLoose MuonTight",
    "phase2_v02": f"{EFLOW} {PHASE_TWO} Jet=Plain JetPUPPI=Graded Rho Photon",
    "phase2_v04": f"{EFLOW} {PHASE_TWO} Jet=Plain JetPUPPI=Graded Rho PhotonTight",
    "phase2_substructure": f"{EFLOW} {PHASE_TWO} Jet=Graded JetPUPPI=Graded Photon "
    "JetPUPPIAK8=Fat GenJetAK8=Bare",
    "phase2_skim": f"{EFLOW} Jet=Graded MuonTight",
    "phase2_skim_without_eflow": "Jet=Plain JetPUPPI=Graded MuonTight",
    "fcc_scenario": f"{EFLOW} Jet=Graded JetNoIso=Graded GenJet04=Bare",
    "jetclass2": f"{EFLOW} Jet=Bare JetPUPPI=Plain GenJetAK8=Bare JetAK8=Bare JetPUPPIAK15=Bare "
    "JetPUPPIAK8=Fat",
    "jetclass": f"{EFLOW} FatJet=Fat GenFatJet=Fat",
    "madanalysis": f"{EFLOW} JetMA5=Plain FatJet=Fat GenJet=Bare",
    "checkmate": "Particle GenParticle Track Tower=Tower Jet=Bare",
    "checkmate_with_btags": "Particle GenParticle Track Tower=Tower Jet=Plain",
    "own_loose": f"{EFLOW} Jet=Graded",
    "own_untagged": f"{EFLOW} Jet=Untagged SmallJet=Plain",
    "own_without_btags": f"{EFLOW} Jet=Bare",
    "own_without_much": "EFlowTrack=EFlowTrack",
    "lepton": f"{EFLOW} KTjet=Bare VLCjetR05N2=Plain",
    "lhcb": "Particle Track NeutralHadron Photon",
    "generator": "Particle GenJet=Bare",
}


@pytest.fixture(scope="module")
def look(tmp_path_factory):
    """The same top events under each set of branches: all of them, or the first three."""
    folder = tmp_path_factory.mktemp("looks")
    card, source, plan = folder / "card.tcl", folder / "source.root", folder / "plan"
    card.write_text(stock_card("CMS").read_text() + CHANGES)
    toptag.generate("top", pt=(550, 650), events=EVENTS, seed=4, card=card, output=source)
    with plan.open("w") as lines:
        for name, branches in LOOKS.items():
            pairs = [f"{each}=Mark".split("=")[:2] for each in ["Event=Event", *branches.split()]]
            for events in (3, EVENTS):
                print(f'"{folder}/{name}_{events}.root"', events, *np.ravel(pairs), file=lines)
    script = ROOT / "tests" / "reference" / "rename_branches.C"
    subprocess.run(["root", "-l", "-b", "-q", f'{script}("{source}", "{plan}")'], check=True)
    return lambda name, events=EVENTS: folder / f"{name}_{events}.root"


@pytest.fixture
def extract(tmp_path):
    def run(events, **options):
        output = tmp_path / f"jets{len(list(tmp_path.iterdir()))}.root"
        return toptag.extract(events, label="top", pt=(200, 2000), output=output, **options)

    return run


@pytest.fixture
def refusal(extract):
    def run(events, **options):
        with pytest.raises(toptag.Error, match=events.name) as caught:
            extract(events, **options)
        return str(caught.value)

    return run


def btag_of(jets):
    return jets.record.btag_branch, jets.record.btag_bit


def choices_in(message):
    return [(name, int(bit)) for name, bit in re.findall(r"branch (\w+) --btag-bit (\d+)", message)]


@pytest.mark.parametrize(
    ("name", "options", "btag"),
    [
        ("plain", {}, ("Jet", 0)),
        ("phase2_0pu", {}, ("Jet", 1)),
        ("phase2_0pu", {"btag_branch": "Jet"}, ("Jet", 1)),
        ("phase2_0pu", {"btag_bit": 0}, ("Jet", 0)),
        ("phase2_v02", {}, ("Jet", 0)),
        ("phase2_v04", {}, ("Jet", 0)),
        ("phase2_v04", {"btag_branch": "JetPUPPI"}, ("JetPUPPI", 1)),
        ("phase2_v04", {"btag_bit": 1}, ("JetPUPPI", 1)),
        ("phase2_substructure", {}, ("JetPUPPI", 1)),
        ("phase2_skim", {"btag_bit": 1}, ("Jet", 1)),
        ("fcc_scenario", {}, ("Jet", 1)),
        ("jetclass2", {}, ("JetPUPPI", 0)),
        ("jetclass", {"btag_branch": "none"}, ("none", 0)),
        ("madanalysis", {}, ("JetMA5", 0)),
        ("checkmate_with_btags", {}, ("Jet", 0)),
        ("own_loose", {"btag_branch": "Jet", "btag_bit": 0}, ("Jet", 0)),
    ],
)
def test_the_btag_is_the_same_however_few_the_events(look, extract, name, options, btag):
    for events in (3, EVENTS):
        jets = extract(look(name, events), **options)
        assert btag_of(jets) == btag
        assert jets.record.btag_automatic == (not options)


def test_the_chosen_bit_is_the_one_that_is_read(look, extract):
    chosen = extract(look("phase2_0pu"))["btag"]
    np.testing.assert_array_equal(chosen, extract(look("own_loose"), btag_bit=1)["btag"])
    assert chosen.mean() < extract(look("own_loose"), btag_bit=0)["btag"].mean() - 0.1


@pytest.mark.parametrize(
    ("name", "options", "cause", "choices"),
    [
        ("own_loose", {}, "bit 0 of the branch 'Jet' is a loose", [("Jet", 0), ("Jet", 1)]),
        ("own_untagged", {}, "'Jet' carry no b-tags", [("SmallJet", 0)]),
        ("phase2_skim", {}, "in doubt", [("Jet", 0), ("Jet", 1)]),
        ("plain", {"btag_bit": 2}, "bit 2 of the branch 'Jet' is never set", [("Jet", 0)]),
        ("plain", {"btag_branch": "FatJet", "btag_bit": 0}, "carry no b-tags", [("Jet", 0)]),
        ("jetclass2", {"btag_branch": "Jet", "btag_bit": 0}, "no b-tags", [("JetPUPPI", 0)]),
        ("own_without_btags", {}, "BTagging.*--btag-branch none", []),
    ],
)
def test_a_doubtful_btag_is_refused_with_the_choices(look, refusal, name, options, cause, choices):
    message = refusal(look(name), **options)
    assert re.search(cause, message)
    assert choices_in(message) == choices


def test_the_rates_are_those_of_the_file(look, refusal):
    message = refusal(look("phase2_skim"))
    with uproot.open(look("phase2_skim")) as file:
        pt, eta, flavour, bits = (
            ak.to_numpy(ak.flatten(file["Delphes"][f"Jet.{leaf}"].array()))
            for leaf in ("PT", "Eta", "Flavor", "BTag")
        )
    counted = (pt > 30) & (pt < 1000) & (abs(eta) < 2)
    flavours = {"b": flavour == 5, "c": flavour == 4, "light": ~np.isin(flavour, (4, 5))}
    for bit in (0, 1):
        tags = {name: bits[counted & is_it] >> bit & 1 for name, is_it in flavours.items()}
        rates = ", ".join(f"{name} {tag.mean():.1%} of {len(tag)}" for name, tag in tags.items())
        assert f"--btag-bit {bit}  ({rates})" in message


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("phase2_skim", {}, "in doubt"),
        ("phase2_v02", {"btag_branch": "JetPUPPI"}, "in doubt"),
        ("checkmate", {}, "carry no b-tags"),
        ("jetclass", {"btag_branch": "FatJet"}, "carry no b-tags"),
        ("jetclass", {}, "no branch 'Jet'"),
    ],
)
def test_a_family_is_refused_however_few_the_events(look, refusal, name, options, cause):
    for events in (3, EVENTS):
        message = refusal(look(name, events), **options)
        assert cause in message
        assert not re.search("(btag-branch|one of:).*FatJet", message)


def test_one_message_names_all_that_is_missing(look, refusal):
    message = refusal(look("own_without_much"), constituents="both")
    assert "no branches 'EFlowPhoton', 'EFlowNeutralHadron', 'Tower' and 'Jet'" in message
    assert len(suggested_lines(message)) == 4


def test_a_doubt_about_the_btag_hides_nothing(look, refusal):
    message = refusal(look("phase2_skim_without_eflow"))
    assert "add Branch PhotonEnergySmearing/eflowPhotons EFlowPhoton Tower" in message
    assert choices_in(message) == [("Jet", 0), ("JetPUPPI", 0), ("JetPUPPI", 1)]


@pytest.mark.parametrize(
    ("name", "statement"),
    [("lepton", "hadron colliders"), ("lhcb", "only forward"), ("generator", "simulated detector")],
)
def test_unsuited_cards_are_told_so(look, refusal, name, statement):
    message = refusal(look(name))
    assert statement in message
    assert not suggested_lines(message)


def test_the_fat_jet_is_one_of_the_nearest_branch(look, tmp_path):
    toptag.tag(look("jetclass2"), output=tmp_path / "friend.root")
    jets = friend(tmp_path / "friend.root")
    jets = ak.zip({name: jets[name] for name in ("pt", "fat_jet")})
    jets = jets[jets.pt > WINDOW[0]]
    assert ak.all(jets.fat_jet >= 0)
    with uproot.open(look("jetclass2")) as file:
        theirs = file["Delphes"]["JetPUPPIAK8.PT"].array()[jets.fat_jet]
    np.testing.assert_allclose(ak.flatten(theirs), ak.flatten(jets.pt), 0.05)


@pytest.mark.parametrize(
    ("name", "arrays"),
    [
        ("CMS_PhaseII/CMS_PhaseII_0PU.tcl", []),
        ("FCC/scenarios/FCChh_II.tcl", []),
        ("delphes_card_CMS_PileUp.tcl", ["EFlowMerger/eflow"]),
        (
            "CMS_PhaseII/CMS_PhaseII_200PU.tcl",
            [
                "TrackPileUpSubtractor/eflowTracks",
                "PhotonEnergySmearing/eflowPhotons",
                "HCal/eflowNeutralHadrons",
            ],
        ),
    ],
)
def test_stock_cards_give_sound_jets_with_the_suggested_lines(tmp_path, name, arrays):
    outcome = Outcome.of(Cards(tmp_path), name, events=20)
    assert [line.split()[2] for line in outcome.lines] == arrays
    assert outcome.is_sound, outcome.row()


def test_files_of_other_projects(shared, extract, refusal):
    cases = shared / "cases"
    assert btag_of(extract(cases / "puppi_untagged_jet.root")) == ("JetPUPPI", 0)
    assert btag_of(extract(cases / "phase2_eflow_and_puppi.root")) == ("Jet", 0)
    assert "RunPUPPI/PuppiParticles" in refusal(cases / "phase2_stock.root")
    assert "JetClass's card" in refusal(cases / "no_btags.root")
    assert "carry no b-tags" in refusal(cases / "skimmed_particle.root")

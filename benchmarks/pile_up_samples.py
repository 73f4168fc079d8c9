"""The same hard events with and without pile-up, on three stock cards. They are simulated once."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import toptag
from toptag.simulation.detector import card_files, stock_card

FOLDER = Path(__file__).parents[1] / "build" / "pile-up-samples"
WINDOW = (600, 900)
EVENTS_PER_FILE = 250
# These modules feed none of the branches that are kept, and take half of the time.
UNUSED = "Gen|Missing|Tau|ScalarHT|Cloner|AK8|Neutrino|MTD"
CANDIDATES = "ParticleFlowCandidate ParticleFlowCandidate"


@dataclass(frozen=True)
class Detector:
    card: str
    branches: tuple[str, ...]
    unused: str = UNUSED
    options: dict[str, Any] = field(default_factory=dict)
    """Those of `extract` and `tag`, since the cards' other branches are left out."""


def _eflow(photons: str) -> tuple[str, ...]:
    return (
        "HCal/eflowTracks EFlowTrack Track",
        f"{photons}/eflowPhotons EFlowPhoton Tower",
        "HCal/eflowNeutralHadrons EFlowNeutralHadron Tower",
    )


SMALL_JETS = "UniqueObjectFinder/jets Jet Jet"
DETECTORS = {
    "ATLAS_PileUp": Detector(
        "delphes_card_ATLAS_PileUp.tcl", (f"EFlowMerger/eflow {CANDIDATES}", SMALL_JETS)
    ),
    "CMS_PileUp": Detector("delphes_card_CMS_PileUp.tcl", (*_eflow("ECal"), SMALL_JETS)),
    "Phase-II": Detector(
        "CMS_PhaseII/CMS_PhaseII_200PU_v03_nodtf.tcl",
        (
            *_eflow("PhotonEnergySmearing"),
            f"RunPUPPI/PuppiParticles {CANDIDATES}",
            "JetEnergyScalePUPPI/jets JetPUPPI Jet",
        ),
        UNUSED + "|Isolation|Id|ID|CHS|(Photon|Electron|Muon)Efficiency"
        "|^(Rho|FastJetFinder|Jet(PileUpSubtractor|EnergyScale|FlavorAssociation)|BTagging)$",
        {"btag_branch": "JetPUPPI", "btag_bit": 1},
    ),
}


def _card(name: str, label: str) -> Path:
    detector = DETECTORS[name]
    stock = stock_card("CMS").parent / detector.card
    card = FOLDER / "cards" / name / f"{label}.tcl"
    card.parent.mkdir(parents=True, exist_ok=True)
    for sourced in card_files(stock)[1:]:
        shutil.copy(sourced, card.parent)
    text = stock.read_text()
    [path] = re.findall(r"set ExecutionPath \{(.*?)\}", text, re.DOTALL)
    modules = " ".join(each for each in path.split() if not re.search(detector.unused, each))
    truth = ["Delphes/allParticles Particle GenParticle"] * (label == "top")
    lines = "".join(f"add Branch {branch}\n" for branch in (*detector.branches, *truth))
    writer = f"\nmodule TreeWriter TreeWriter {{\nset Branch {{}}\n{lines}}}\n"
    card.write_text(text.replace(path, modules) + writer)
    return card


def events(name: str, label: str, collisions: int, count: int) -> list[Path]:
    paths = []
    for index in range(count // EVENTS_PER_FILE):
        paths.append(FOLDER / f"{name}_{label}_{collisions}_{index}.root")
        if not paths[-1].exists():
            toptag.generate(
                label,
                pt=WINDOW,
                events=EVENTS_PER_FILE,
                seed=7000 + index,
                card=_card(name, label),
                mpi=True,
                hard_range="paper",
                pile_up=collisions,
                output=paths[-1],
            )
    return paths

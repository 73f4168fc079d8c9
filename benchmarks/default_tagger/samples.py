"""The model card's samples. They are simulated once, from seeds that no training uses."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.default_tagger import ROOT
from toptag._base import SHIPPED_TAGGERS
from toptag.jets.pool import Pool
from toptag.simulation.detector import card_files, stock_card
from toptag.simulation.sample import Sample
from toptag.studies.datasets import Simulated, jet_files
from toptag.studies.extractions import EveryRadius
from toptag.studies.steps import digest

FOLDER = ROOT / "build" / "model-card"
WINDOW = (300.0, 3000.0)
MINIMUM_BIAS = "Main:numberOfEvents = {}\nBeams:eCM = 14000\nSoftQCD:inelastic = on\n"


@dataclass(frozen=True)
class Setting:
    """A detector and what else is in the events, with the number of jets of each process."""

    jets: dict[str, int]
    stock_detector: str | None = None
    mpi: bool = False
    pile_up: bool = False


EACH_CARD = {"top": 15_000, "qcd": 60_000}
OTHERS = dict.fromkeys(("bottom", "w", "z", "higgs"), 5000)
SETTINGS = {
    "toptag's card": Setting(EACH_CARD | OTHERS),
    "stock ATLAS": Setting(EACH_CARD, "ATLAS"),
    "stock CMS": Setting(EACH_CARD, "CMS"),
    "toptag's card, MPI": Setting({"top": 5000, "qcd": 25_000}, mpi=True),
    "stock ATLAS_PileUp, MPI": Setting({"top": 700, "qcd": 1400}, mpi=True, pile_up=True),
}


def pile_up_card(folder: Path = FOLDER, events: int = 3000) -> Path:
    """The stock card, with the minimum-bias events that conda-forge leaves out."""
    card, collisions = folder / "cards" / "pile_up.tcl", folder / "minimum_bias.pileup"
    stock = stock_card("ATLAS_PileUp")
    if not card.exists():
        card.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "soft.cmnd").write_text(MINIMUM_BIAS.format(events))
            for command in (
                ["DelphesPythia8", stock.with_name("converter_card.tcl"), "soft.cmnd", "soft.root"],
                ["root2pileup", collisions, "soft.root"],
            ):
                subprocess.run(
                    list(map(str, command)), cwd=scratch, check=True, capture_output=True
                )
        for sourced in card_files(stock)[1:]:
            shutil.copy(sourced, card.parent)
        card.write_text(stock.read_text().replace("MinBias.pileup", f"{{{collisions}}}"))
    return card


def source(name: str, process: str) -> Simulated:
    setting = SETTINGS[name]
    card = pile_up_card() if setting.pile_up else None
    sample = Sample(
        process, WINDOW, card, setting.mpi, stock_detector=setting.stock_detector, flat=True
    )
    extraction = EveryRadius(sample.label, WINDOW, list(SHIPPED_TAGGERS.values()))
    events = 400 if setting.pile_up else 3000
    stream = digest("model card", name, process)
    return Simulated(name, FOLDER, sample, extraction, setting.jets[process], events, stream)


def pool(name: str, processes: tuple[str, ...], radius: float) -> Pool:
    FOLDER.mkdir(parents=True, exist_ok=True)
    sources = [source(name, process) for process in processes]
    for each in sources:
        while left := [step for step in each.steps() if not step.is_done]:
            left[0].run()
    return Pool.open(jet_files(sources, EveryRadius.file(radius)))

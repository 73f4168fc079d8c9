"""The model card's samples. They are simulated once, from seeds that no training uses."""

from dataclasses import dataclass

from benchmarks.default_tagger import ROOT
from toptag._base import SHIPPED_TAGGERS
from toptag.jets.pool import Pool
from toptag.simulation.sample import Sample
from toptag.studies.datasets import Simulated, jet_files
from toptag.studies.extractions import EveryRadius
from toptag.studies.steps import digest

FOLDER = ROOT / "build" / "model-card"
WINDOW = (300.0, 3000.0)


@dataclass(frozen=True)
class Setting:
    """A detector and what else is in the events, with the number of jets of each process."""

    jets: dict[str, int]
    stock_detector: str | None = None
    mpi: bool = False


EACH_CARD = {"top": 15_000, "qcd": 60_000}
OTHERS = dict.fromkeys(("bottom", "w", "z", "higgs"), 5000)
SETTINGS = {
    "toptag's card": Setting(EACH_CARD | OTHERS),
    "stock ATLAS": Setting(EACH_CARD, "ATLAS"),
    "stock CMS": Setting(EACH_CARD, "CMS"),
    "toptag's card, MPI": Setting({"top": 5000, "qcd": 25_000}, mpi=True),
}


def source(name: str, process: str) -> Simulated:
    setting = SETTINGS[name]
    sample = Sample(
        process,
        WINDOW,
        mpi=setting.mpi,
        stock_detector=setting.stock_detector,
        flat=True,
        hard_range="paper",
    )
    extraction = EveryRadius(sample.label, WINDOW, list(SHIPPED_TAGGERS.values()))
    stream = digest("model card", name, process)
    return Simulated(name, FOLDER, sample, extraction, setting.jets[process], 3000, stream)


def pool(name: str, processes: tuple[str, ...], radius: float) -> Pool:
    FOLDER.mkdir(parents=True, exist_ok=True)
    sources = [source(name, process) for process in processes]
    for each in sources:
        while left := [step for step in each.steps() if not step.is_done]:
            left[0].run()
    return Pool.open(jet_files(sources, EveryRadius.file(radius)))

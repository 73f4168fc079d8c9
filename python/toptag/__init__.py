"""Boosted-top tagging for Delphes files.

Names are imported on first use, so that `import toptag` loads neither ROOT nor Torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toptag._base import FEATURES, Error
    from toptag.calibration.calibrate import calibrate
    from toptag.evaluation.evaluate import evaluate
    from toptag.inspection import info
    from toptag.installation import declare_in_root
    from toptag.jets.extraction import extract
    from toptag.jets.table import Jets
    from toptag.simulation.generation import generate
    from toptag.studies.running import plan_study, study
    from toptag.taggers.exporting import export
    from toptag.taggers.tag_counts import weight_for_at_least, weight_for_exactly
    from toptag.taggers.tagger import Tagger, load
    from toptag.taggers.tagging import tag
    from toptag.training.importing import import_released
    from toptag.training.train import train

__all__ = [
    "FEATURES",
    "Error",
    "Jets",
    "Tagger",
    "calibrate",
    "declare_in_root",
    "evaluate",
    "export",
    "extract",
    "generate",
    "import_released",
    "info",
    "load",
    "plan_study",
    "study",
    "tag",
    "train",
    "weight_for_at_least",
    "weight_for_exactly",
]

_HOMES = {
    "FEATURES": "_base",
    "Error": "_base",
    "Jets": "jets.table",
    "Tagger": "taggers.tagger",
    "calibrate": "calibration.calibrate",
    "declare_in_root": "installation",
    "export": "taggers.exporting",
    "evaluate": "evaluation.evaluate",
    "extract": "jets.extraction",
    "generate": "simulation.generation",
    "import_released": "training.importing",
    "info": "inspection",
    "load": "taggers.tagger",
    "plan_study": "studies.running",
    "study": "studies.running",
    "tag": "taggers.tagging",
    "train": "training.train",
    "weight_for_at_least": "taggers.tag_counts",
    "weight_for_exactly": "taggers.tag_counts",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'toptag' has no attribute {name!r}")
    return getattr(import_module(f"toptag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

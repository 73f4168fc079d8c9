"""What a tagger is to tell apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from toptag.arrays import Floats, Targets
from toptag.formats.classes import BACKGROUND, CLASSES, MAIN_CLASSES
from toptag.formats.manifest import Score
from toptag.jets.pool import Pool

UNUSED = -1


@dataclass(frozen=True)
class Task:
    """Classes of equal pT spectra, told apart by cross entropy."""

    classes: tuple[str, ...] = MAIN_CLASSES
    """The background, the signal of the main score, and any others."""
    weights: tuple[float, float, float] = (1, 1, 1)
    """Of each of these three."""

    def weights_of(self, targets: Targets) -> Floats:
        return np.array(self.weights, dtype=np.float64)[np.minimum(targets, 2)]

    def targets(self, pool: Pool) -> Targets:
        """Each jet's place among the classes, or UNUSED."""
        targets = np.where(pool.labelled(BACKGROUND), np.int8(0), np.int8(UNUSED))
        for place, name in enumerate(self.classes[1:], 1):
            targets[pool.holding(name) & (targets == 0)] = UNUSED
            targets[pool.containing(name)] = place
        return targets

    def describe(self, place: int) -> str:
        return f"contained {self.classes[place]} jets" if place else "background jets"

    @property
    def manifest_entries(self) -> dict[str, Any]:
        signals = self.classes[1:]
        scores = {CLASSES[n].score: Score(signal=n, background=BACKGROUND) for n in signals}
        return {"classes": self.classes, "scores": scores}

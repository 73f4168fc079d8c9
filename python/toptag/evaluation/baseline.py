"""The cut that a tagger is to beat: a window in soft-drop mass, and N-subjettiness."""

from dataclasses import dataclass

import numpy as np

from toptag.arguments import Window
from toptag.jets.pool import Pool
from toptag.taggers.scored import ScoredJets


@dataclass(frozen=True)
class Baseline:
    masses: Window
    ratio: str

    @property
    def name(self) -> str:
        return f"soft drop + {self.ratio}"

    def __str__(self) -> str:
        low, high = self.masses
        return f"a soft-drop mass of {low:g} to {high:g} GeV, and a cut on {self.ratio}"

    def scored(self, pool: Pool) -> ScoredJets:
        """For efficiencies that the window cannot give, it widens."""
        mass = pool["softdrop_mass"]
        outside = np.abs(mass - mass.clip(*self.masses))
        scores = np.where(outside > 0, -10 - outside, -pool[self.ratio])
        return ScoredJets(pool, scores.astype(np.float32))


BASELINES = {
    "top": Baseline((130, 210), "tau32"),
    "w": Baseline((65, 100), "tau21"),
    "z": Baseline((72, 110), "tau21"),
    "h": Baseline((90, 140), "tau21"),
}


def baseline_for(pool: Pool) -> Baseline | None:
    can_cut = pool.has("softdrop_mass") and pool.background.any()
    return BASELINES.get(pool.signal) if can_cut else None

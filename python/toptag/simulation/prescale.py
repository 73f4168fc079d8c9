"""Which jets a sample's CPU time is spent on. `cpp/programs/chances.cpp` does the rest."""

import math
from dataclasses import dataclass

from toptag._base import MAX_RADIUS, MIN_RADIUS, Error

BOSON_PRONGS, TOP_PRONGS = 2, 3
# A network would learn a shower by heart that came as often as suits a measurement.
COPIES_TO_MEASURE, COPIES_TO_TRAIN = 30, 4


@dataclass(frozen=True)
class Aim:
    """The jets that will be extracted. Events without one near the window become rare."""

    radii: tuple[float, ...]
    leading: bool = False
    prongs: int = 0
    """Favour the jets that look like a top (3), or like a W, Z or H (2)."""
    is_for_training: bool = False

    def __post_init__(self) -> None:
        for radius in self.radii:
            if not MIN_RADIUS <= radius <= MAX_RADIUS:
                raise Error(
                    f"The radius {radius:g} is impossible. Give {MIN_RADIUS:g} to {MAX_RADIUS:g}."
                )
        if self.prongs not in (0, BOSON_PRONGS, TOP_PRONGS):
            raise Error(f"Cannot favour jets of {self.prongs} prongs. Give 2 or 3.")

    @property
    def copies(self) -> int:
        """How many times a favoured shower may be hadronised and detected."""
        if not self.prongs:
            return 1
        return COPIES_TO_TRAIN if self.is_for_training else COPIES_TO_MEASURE


# Without an aim, every event that has so wide a jet in or above the window is wanted alike.
GENERAL_RADIUS = 1.0


def least_pt(low: float) -> float:
    """An event is left out if even its widest jet of partons is softer than this, in GeV.

    The margin is for the detector's resolution. At 550-650 GeV, 1 in 10,000 jets came from below
    0.8 of the window's start.
    """
    return max(0.85 * low - 2 * math.sqrt(low), low / 4)

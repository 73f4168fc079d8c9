"""How a network is trained, unless the user says otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from toptag.formats.manifest import Merit

WARM_UP = 0.03


def straight_down(done: float) -> float:
    """A short warm-up, and then a straight line to nothing."""
    return min(0.05 + done / WARM_UP, (1 - done) / (1 - WARM_UP))


@dataclass(frozen=True)
class Recipe:
    """Its defaults make the most of a small budget."""

    batch_size: int
    rate: float
    weight_decay: float
    schedule: Callable[[float], float] = straight_down
    """The factor on the rate, from the share of the run that is done."""
    optimiser: Literal["adamw", "muon"] = "muon"
    smearing: bool = True
    """Train on `JetBatch.smeared` copies, with b-tags that are drawn afresh."""
    importance_sampling: bool = True
    keeps_best: Merit = "loss"


def of_the_paper(batch_size: int, schedule: Callable[[float], float]) -> Recipe:
    return Recipe(
        batch_size,
        rate=1e-3,
        weight_decay=0.01,
        schedule=schedule,
        optimiser="adamw",
        smearing=False,
        importance_sampling=False,
        keeps_best="accuracy",
    )

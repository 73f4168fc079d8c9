"""The classes of jets. The table itself is in the C++ core."""

from typing import NamedTuple

from toptag._base import JET_CLASSES


class JetClass(NamedTuple):
    origin: str | None
    """What its jets contain. The background has none."""
    score: str
    """The name of its score against the background."""


CLASSES = {name: JetClass(*entry) for name, entry in JET_CLASSES.items()}
"""By label. A class's place here is its code in the column `label`."""
BACKGROUND, SIGNAL = list(CLASSES)[:2]
MAIN_CLASSES = BACKGROUND, SIGNAL
"""Those that the main score tells apart."""
MAIN_SCORE = CLASSES[SIGNAL].score


def noun_of(label: str) -> str:
    """What the jets of a signal class are called."""
    return label if label == SIGNAL else particle_of(label)


def particle_of(label: str | None) -> str:
    """The origin that `matched` and `contained` refer to in a jet file with this label."""
    return CLASSES[label or BACKGROUND].origin or particle_of(SIGNAL)

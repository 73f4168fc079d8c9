"""What a study takes from Delphes events, and keeps in a step's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toptag.arguments import Window
from toptag.jets.extraction import extract

JETS_FILE = "jets.root"
Counts = dict[str, int]
"""What a shard yields. "found" is what the card asks for: jets, or tops."""


@dataclass(frozen=True)
class Selection:
    """The jets of a bin."""

    label: str
    pt: Window
    radius: float
    leading: bool

    def __call__(self, events: Sequence[Path], folder: Path, xsec: float | None = None) -> Counts:
        jets = extract(events, output=folder / JETS_FILE, xsec=xsec, **vars(self))
        return {"found": len(jets)}


@dataclass(frozen=True)
class EveryRadius:
    """All eflow jets of a mixture's events, for each bin that trains on it. The first counts."""

    label: str
    pt: Window
    radii: Sequence[float]

    @staticmethod
    def file(radius: float) -> str:
        return f"jets_R{radius:g}.root"

    def __call__(self, events: Sequence[Path], folder: Path) -> Counts:
        made = [
            extract(
                events,
                label=self.label,
                pt=self.pt,
                radius=radius,
                constituents="eflow",
                output=folder / self.file(radius),
            )
            for radius in self.radii
        ]
        return {"found": len(made[0])}


@dataclass(frozen=True)
class RadiusScan:
    """The hadronic tops of a bin, and how many of them a jet of each radius contains."""

    pt: Window
    radii: Sequence[float]

    def __call__(self, events: Sequence[Path], folder: Path) -> Counts:
        counts: Counts = {}
        for radius in self.radii:
            path = folder / JETS_FILE
            window = (self.pt[0] / 2, self.pt[1])
            tops = extract(
                events,
                label="top",
                pt=window,
                radius=radius,
                constituents="eflow",
                leading=True,
                output=path,
            ).tops
            inside = (tops["pt"] >= self.pt[0]) & (tops["pt"] < self.pt[1])
            counts |= {
                "found": int(inside.sum()),
                str(radius): int(tops["contained"][inside].sum()),
            }
            path.unlink()
        return counts


Extraction = Selection | EveryRadius | RadiusScan

"""Every hadron-collider card of Delphes gives sound top jets, at once or with the suggested lines.

`python -m benchmarks.stock_cards --help` lists the options for checking a few cards more closely.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import awkward as ak
import numpy as np

import toptag
from toptag.cli.terminal import show
from toptag.report.table import Table
from toptag.simulation.detector import stock_card

WINDOW = (450, 800)
EVENTS, COLLISIONS = 60, 2
# In GeV. Jets outside the peak hold only a part of a top.
PEAK, SOUND_MASSES = (130, 220), (155, 180)
# Read from the cards' BTagging modules. The first pattern that fits a card holds.
MEDIUM_TAGS = {
    "CMS_PhaseII/*_Substructure_*": ("JetPUPPI", 1),
    "CMS_PhaseII/*_v0*": ("Jet", 0),
    "CMS_PhaseII/CMS_*": ("Jet", 1),
    "CMS_PhaseII_140PU_conf4.tcl": ("Jet", 1),
    "FCC/scenarios/FCChh*": ("Jet", 1),
    "FCC/FCChh*": ("Jet", 0),
    "delphes_card_ATLAS*": ("Jet", 0),
    "delphes_card_CMS*": ("Jet", 0),
    "delphes_card_HLLHC.tcl": ("Jet", 0),
}
LEFT_OUT = {
    "FCC/scenarios/FCChhTrackCov_II.tcl": "conda-forge's Delphes crashes on it",
    "CMS_PhaseII/CMS_PhaseII_1000PU_MLWS.tcl": "it reads a file that Delphes does not ship",
    "delphes_card_CMS_NoFastJet.tcl": "it writes no tree",
    "delphes_card_CMS_blind.tcl": "its calorimeters are switched off in the barrel",
}


def medium_tag(name: str) -> tuple[str, int] | None:
    return next((tag for pattern, tag in MEDIUM_TAGS.items() if fnmatch(name, pattern)), None)


class Cards:
    """A copy of Delphes' cards, to which lines can be added, and the events made with them."""

    def __init__(self, folder: Path, collisions: float = COLLISIONS) -> None:
        self.folder, self.collisions = folder, collisions
        self.cards = shutil.copytree(stock_card("CMS").parent, folder / "cards", dirs_exist_ok=True)

    def names(self) -> list[str]:
        every = sorted(str(path.relative_to(self.cards)) for path in self.cards.rglob("*.tcl"))
        return [name for name in every if medium_tag(name) and name not in LEFT_OUT]

    def simulate(self, name: str, events: int, lines: Sequence[str] = ()) -> Path:
        """Top events from the card, with `lines` added to its TreeWriter."""
        stock = self.cards / name
        text = stock.read_text()
        card = stock.with_suffix(".changed" if lines else ".stock")
        card.write_text("\n".join([text, "module TreeWriter TreeWriter {", *lines, "}\n"]))
        has_pile_up = re.search(r"^\s*set MeanPileUp\s+[1-9]", text, re.MULTILINE)
        output = self.folder / f"{card.name}.{events}.pu{self.collisions:g}.root"
        if not output.exists():
            toptag.generate(
                "top",
                pt=(550, 650),
                events=events,
                seed=1,
                hard_range="paper",
                card=card,
                pile_up=self.collisions if has_pile_up else None,
                output=output,
                threads=1,
            )
        return output


def extract(events: Path) -> toptag.Jets:
    output = events.with_suffix(".jets.root")
    output.unlink(missing_ok=True)
    return toptag.extract(
        events, label="top", pt=WINDOW, constituents="eflow", output=output, threads=1
    )


def suggested_lines(message: str) -> list[str]:
    return re.findall(r"^  (add Branch .*)$", message, re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    name: str
    lines: list[str]
    jets: toptag.Jets

    @classmethod
    def of(cls, cards: Cards, name: str, events: int = EVENTS) -> "Outcome":
        """Do as a user would: extract, and if that is refused, follow the message once."""
        try:
            return cls(name, [], extract(cards.simulate(name, events)))
        except toptag.Error as problem:
            if not (lines := suggested_lines(str(problem))):
                raise
        return cls(name, lines, extract(cards.simulate(name, events, lines)))

    @property
    def btag(self) -> tuple[str, int]:
        definition = self.jets.record.definition
        return definition.btag_branch, definition.btag_bit

    @property
    def peak(self) -> list[float]:
        """The masses near the top's. Some cards keep too little truth to pick the tops by it."""
        return [mass for mass in ak.to_list(self.jets["mass"]) if PEAK[0] < mass < PEAK[1]]

    @property
    def mass(self) -> float:
        return float(np.median(self.peak))

    @property
    def tagged(self) -> float:
        return float(np.mean(ak.to_numpy(self.jets["btag"])))

    @property
    def is_sound(self) -> bool:
        low, high = SOUND_MASSES
        has_tops = 2 * len(self.peak) > len(self.jets) and low < self.mass < high
        return has_tops and self.btag == medium_tag(self.name) and self.tagged > 0.2

    def row(self) -> list[str]:
        return [
            Path(self.name).stem,
            str(len(self.lines)),
            "{} bit {}".format(*self.btag),
            str(len(self.jets)),
            str(len(self.peak)),
            f"{self.mass:.0f}",
            f"{self.tagged:.0%}",
            "yes" if self.is_sound else "NO",
        ]


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cards", nargs="?", default="*", help="a pattern, such as 'FCC/*'")
    parser.add_argument("--events", type=int, default=EVENTS)
    parser.add_argument("--pile-up", type=float, default=COLLISIONS, help="in cards that have any")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the events")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        cards = Cards(options.keep or Path(scratch), options.pile_up)
        names = [name for name in cards.names() if fnmatch(name, options.cards)]
        outcomes = [Outcome.of(cards, name, options.events) for name in names]
        show(
            Table(
                f"{options.events} top events from each of Delphes' hadron-collider cards",
                ["card", "lines", "b-tag", "jets", "in peak", "median mass", "b-tagged", "sound"],
                [outcome.row() for outcome in outcomes],
                " ".join(f"{name} is left out, as {why}." for name, why in LEFT_OUT.items()),
            )
        )
        if not all(outcome.is_sound for outcome in outcomes):
            sys.exit("Some cards give unsound jets.")


if __name__ == "__main__":
    main(sys.argv[1:])

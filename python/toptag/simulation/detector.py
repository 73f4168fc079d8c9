"""Delphes cards: the default detector, and seeding of any card."""

import re
from pathlib import Path

from toptag.installation import FOLDERS
from toptag.simulation.programs import find_program
from toptag.simulation.sample import Sample

TRUTH_BRANCH = """
module TreeWriter TreeWriter { add Branch Delphes/allParticles Particle GenParticle }
"""


def stock_card(detector: str) -> Path:
    """One of the cards that come with Delphes, such as "ATLAS" or "CMS"."""
    return find_program("DelphesPythia8").parents[1] / "cards" / f"delphes_card_{detector}.tcl"


def card_name(sample: Sample) -> str:
    if sample.stock_detector:
        return stock_card(sample.stock_detector).name
    return sample.card.name if sample.card else "toptag's ATLAS card"


def card_files(card: Path) -> list[Path]:
    """The card and all that it sources."""
    files = [card]
    for file in files:
        for name in re.findall(
            r"^\s*source\s+(\S+)", file.read_text(errors="replace"), re.MULTILINE
        ):
            if (sourced := card.parent / name).is_file() and sourced not in files:
                files.append(sourced)
    return files


def write_card(sample: Sample, seed: int, folder: Path) -> str:
    """Put the sample's seeded card under `folder`, and return its path from there."""
    if sample.card is None:
        source = stock_card(sample.stock_detector or "ATLAS")
        names = ["atlas_changes.tcl"] * (not sample.stock_detector) + ["lean_output.tcl"]
        changes = "".join((FOLDERS["cards"] / name).read_text() for name in names)
        # Herwig's shower can split a gluon into tops.
        if sample.process not in ("qcd", "bottom") or sample.shower == "herwig" or sample.lhe:
            changes += TRUTH_BRANCH
    else:
        source, changes = sample.card.absolute(), ""
    cards = folder / "cards"
    cards.mkdir()
    # Delphes resolves a card's "source" lines against the card's own folder.
    for neighbour in source.parent.iterdir():
        if neighbour != source:
            (cards / neighbour.name).symlink_to(neighbour)
    text = source.read_text(encoding="utf-8-sig", errors="replace")
    (cards / source.name).write_text(f"{text}\n{changes}\nset RandomSeed {seed}\n")
    return f"cards/{source.name}"

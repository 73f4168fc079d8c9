"""Delphes cards: the default detector, and seeding of any card."""

import re
from pathlib import Path

from toptag.installation import FOLDERS
from toptag.simulation.delphes_card import DelphesCard
from toptag.simulation.programs import find_program
from toptag.simulation.sample import Sample

PILE_UP_FILE = "minimum-bias.pileup"
CMS_TRACKS = "trackResolutionCMS.tcl"
TRUTH_BRANCH = """
module TreeWriter TreeWriter { add Branch Delphes/allParticles Particle GenParticle }
"""


def stock_card(detector: str) -> Path:
    """One of the cards that come with Delphes, such as "ATLAS" or "CMS"."""
    return find_program("DelphesPythia8").parents[1] / "cards" / f"delphes_card_{detector}.tcl"


def card_name(sample: Sample) -> str:
    if sample.stock_detector:
        return stock_card(sample.stock_detector).name + " with TrackSmearing" * sample.smears_tracks
    return sample.card.name if sample.card else "toptag's ATLAS card"


def card_files(card: Path) -> list[Path]:
    """The card and every file that it reads, such as sourced cards and pile-up events.

    The names of a study's stored steps depend on this list and its order: first come the files on
    plain "source" lines, level by level and whether or not those lines run, and then the others.
    """
    files = [card]
    for file in files:
        for name in re.findall(
            r"^\s*source\s+(\S+)", file.read_text(errors="replace"), re.MULTILINE
        ):
            if (sourced := card.parent / name).is_file() and sourced not in files:
                files.append(sourced)
    evaluated = DelphesCard.evaluate(card)
    files += map(evaluated.sourced, evaluated.sources)
    files += (path for _, name in evaluated.inputs for path in evaluated.candidates(name))
    return list(dict.fromkeys(files))


def write_card(sample: Sample, seed: int, folder: Path) -> str:
    """Put the sample's seeded card under `folder`, where Delphes is to run, and return its path."""
    card, changes = sample.evaluated_card, ""
    if card is None:
        sources = (CMS_TRACKS,) * sample.smears_tracks
        card = DelphesCard(stock_card(sample.stock_detector or "ATLAS"), sources)
        names = ["atlas_changes.tcl"] * (not sample.stock_detector) + ["lean_output.tcl"]
        names += ["track_smearing.tcl"] * sample.smears_tracks
        names += ["pile_up.tcl"] * bool(sample.pile_up)
        changes = "".join((FOLDERS["cards"] / name).read_text() for name in names)
        changes += TRUTH_BRANCH * sample.has_truth
    # Links with plain names need no quoting in Tcl.
    for index, (variable, path) in enumerate(sample.card_inputs):
        (folder / f"input-{index}").symlink_to(path)
        changes += f"set {{{variable}}} input-{index}\n"
    for merger in sample.supplied_mergers:
        changes += f"set {{{merger.file_variable}}} {PILE_UP_FILE}\n"
    for merger in sample.mergers if sample.pile_up is not None else ():
        changes += f"set {{{merger.name}::MeanPileUp}} {merger.mean}\n"
    # Deep enough that no "source ../NAME" leaves `folder`.
    depth = 1 + max((Path(name).parts.count("..") for name in card.sources), default=0)
    copy = DelphesCard(folder.joinpath(*["toptag-card"] * depth, card.path.name))
    for name in card.sources:
        _copy_script(card.sourced(name), copy.sourced(name))
    _copy_script(card.path, copy.path, f"\n{changes}\nset RandomSeed {seed}\n")
    return str(copy.path.relative_to(folder))


def _copy_script(original: Path, copy: Path, addition: str = "") -> None:
    """Drops the byte order mark and line ends of Windows, on which Delphes' Tcl fails."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(original.read_text(encoding="utf-8-sig", errors="replace") + addition)

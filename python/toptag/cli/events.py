"""Commands that work on Delphes files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import toptag
from toptag._base import DEFAULT_MIN_PT, DEFAULT_RADIUS, PILE_UP_CHOICES, TRACK_RESOLUTIONS
from toptag.arguments import thread_count
from toptag.cli.options import (
    BTAG_BIT_HELP,
    BTAG_BRANCH_HELP,
    EventFiles,
    Label,
    OutputFile,
    Pt,
    Threads,
)

if TYPE_CHECKING:
    PileUp = str
    TrackResolution = str
else:
    PileUp, TrackResolution = Literal[PILE_UP_CHOICES], Literal[TRACK_RESOLUTIONS]
PILE_UP_HELP = "What to do with events that have pile-up."
TRACK_RESOLUTION_HELP = "Smear perfect impact parameters as this detector would; none ignores them."
FRIEND_HELP = "A new folder for the friend files. For one input, it can be the file itself."


def extract(
    events: EventFiles,
    label: Annotated[Label, Option(help="What the sample is.")],
    pt: Pt,
    output: OutputFile,
    radius: Annotated[float, Option(help="The anti-kT radius.")] = DEFAULT_RADIUS,
    leading: Annotated[bool, Option("--leading", help="Keep only leading jets.")] = False,
    constituents: Annotated[
        Literal["eflow", "tower", "both"] | None,
        Option(help="The views to store.  [default: all that the files have]"),
    ] = None,
    xsec: Annotated[
        float | None, Option(metavar="PB", help="Scale the weights of all events to this sum.")
    ] = None,
    btag_branch: Annotated[str, Option(help=BTAG_BRANCH_HELP)] = "auto",
    btag_bit: Annotated[
        int | None, Option(min=0, max=31, help=f"{BTAG_BIT_HELP}  [default: the card's usual one]")
    ] = None,
    pile_up: Annotated[PileUp, Option(help=PILE_UP_HELP)] = "auto",
    track_resolution: Annotated[TrackResolution, Option(help=TRACK_RESOLUTION_HELP)] = "file",
    threads: Threads = None,
) -> None:
    """Write the fat jets of Delphes files, or of a public data set, to a jet file."""
    from toptag.cli import terminal
    from toptag.jets.extraction import jet_definition, write_jet_file

    definition = jet_definition(
        pt,
        constituents,
        btag_bit,
        radius=radius,
        leading=leading,
        btag_branch=btag_branch,
        pile_up=pile_up,
        track_resolution=track_resolution,
    )
    record = write_jet_file(events, output, label, definition, xsec, thread_count(threads))
    terminal.show_cut_flow(record, output)


def tag(
    events: EventFiles,
    output: Annotated[str, Option("--output", "-o", help=FRIEND_HELP)],
    tagger: Annotated[
        list[Path] | None,
        Option(help="A tagger. Repeat it to cover more pT ranges.  [default: the one of toptag]"),
    ] = None,
    radius: Annotated[
        float | None,
        Option(help="The default tagger's jet radius: 0.8 or 1.2.  [default: 0.8]"),
    ] = None,
    min_pt: Annotated[float, Option(help="List jets from this pT in GeV.")] = DEFAULT_MIN_PT,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Score jets outside the taggers' ranges too.")
    ] = False,
    held_out: Annotated[
        bool, Option("--held-out", help="Score the test split of files used in training.")
    ] = False,
    btag_branch: Annotated[
        str | None, Option(help=f"{BTAG_BRANCH_HELP}  [default: the card's usual one]")
    ] = None,
    btag_bit: Annotated[
        int | None, Option(min=0, max=31, help=f"{BTAG_BIT_HELP}  [default: the card's usual one]")
    ] = None,
    pile_up: Annotated[
        PileUp | None, Option(help=f"{PILE_UP_HELP}  [default: as the tagger learnt it]")
    ] = None,
    track_resolution: Annotated[
        TrackResolution | None,
        Option(help=f"{TRACK_RESOLUTION_HELP}  [default: as the tagger learnt it]"),
    ] = None,
    truth: Annotated[
        bool, Option(help="Read the generator's record, for origin and contained.")
    ] = True,
    threads: Threads = None,
) -> None:
    """Write a friend tree with each event's scored fat jets."""
    from toptag.cli import terminal

    summary = toptag.tag(
        events,
        tagger,
        output=output,
        radius=radius,
        min_pt=min_pt,
        extrapolate=extrapolate,
        held_out=held_out,
        btag_branch=btag_branch,
        btag_bit=btag_bit,
        pile_up=pile_up,
        track_resolution=track_resolution,
        truth=truth,
        threads=thread_count(threads),
    )
    terminal.show_tag_summary(summary, output)


def info(
    path: Annotated[Path, Argument(help="A Delphes file, jet file, friend file or tagger.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what a file or tagger holds."""
    from toptag.cli import terminal

    description = toptag.info(path)
    if as_json:
        print(json.dumps(description, indent=2))
    else:
        terminal.show_description(description)

"""Commands that work on Delphes files."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import toptag
from toptag._base import DEFAULT_MIN_PT, DEFAULT_RADIUS, JetDefinition
from toptag.arguments import checked_window, thread_count
from toptag.cli.options import (
    BTAG_BIT_HELP,
    BTAG_BRANCH_HELP,
    EventFiles,
    Label,
    OutputFile,
    Pt,
    Threads,
)

FRIEND_HELP = "A new folder for the friend files. For one input, it can be the file itself."


def extract(
    events: EventFiles,
    label: Annotated[Label, Option(help="What the sample is. A signal needs the Particle branch.")],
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
    btag_branch: Annotated[str, Option(help=BTAG_BRANCH_HELP)] = "Jet",
    btag_bit: Annotated[int, Option(min=0, max=31, help=BTAG_BIT_HELP)] = 0,
    threads: Threads = None,
) -> None:
    """Write the fat jets of Delphes files to a jet file."""
    from toptag.cli import terminal
    from toptag.jets.extraction import VIEWS, write_jet_file

    definition = JetDefinition(
        pt=checked_window(pt),
        radius=radius,
        leading=leading,
        views=VIEWS[constituents],
        btag_branch=btag_branch,
        btag_bit=btag_bit,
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
        float | None, Option(help="The default tagger's jet radius: 0.8 or 1.2.  [default: 0.8]")
    ] = None,
    min_pt: Annotated[float, Option(help="List jets from this pT in GeV.")] = DEFAULT_MIN_PT,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Score jets outside the taggers' ranges too.")
    ] = False,
    held_out: Annotated[
        bool, Option("--held-out", help="Score the test split of files used in training.")
    ] = False,
    btag_branch: Annotated[
        str | None, Option(help=f"{BTAG_BRANCH_HELP}  [default: the tagger's]")
    ] = None,
    btag_bit: Annotated[
        int | None, Option(min=0, max=31, help=f"{BTAG_BIT_HELP}  [default: the tagger's]")
    ] = None,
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

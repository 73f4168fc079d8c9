"""`toptag generate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import toptag
from toptag.arguments import Process, Shower
from toptag.cli.options import OutputFile, Threads

PROCESS_HELP = (
    "top: hadronic ttbar. qcd: dijets of u, d, s, c and g. The others: b jets and bosons."
)


def generate(
    process: Annotated[Process, Argument(help=PROCESS_HELP)],
    output: OutputFile,
    pt: Annotated[
        tuple[float, float] | None, Option(metavar="LOW HIGH", help="The jets' pT window in GeV.")
    ] = None,
    events: Annotated[int | None, Option(min=1, help="How many events to simulate.")] = None,
    shower: Annotated[Shower, Option(help="Herwig is installed on first use.")] = "pythia",
    lhe: Annotated[Path | None, Option(help="Shower this LHE file, which may be gzipped.")] = None,
    seed: Annotated[int | None, Option(help="Without it, one is drawn and recorded.")] = None,
    card: Annotated[Path | None, Option(help="A Delphes card to run as it is.")] = None,
    mpi: Annotated[bool, Option("--mpi", help="Switch on multi-parton interactions.")] = False,
    pile_up: Annotated[
        float | None,
        Option(metavar="N", help="Add N minimum-bias collisions to each event, on average."),
    ] = None,
    energy: Annotated[
        float | None, Option(metavar="TEV", help="The collision energy in TeV.  [default: 14]")
    ] = None,
    threads: Threads = None,
) -> None:
    """Simulate events with Pythia 8 or Herwig 7, and Delphes."""
    if not (lhe or (pt and events)):
        raise BadParameter("give --pt and --events, or --lhe.")
    made = toptag.generate(
        process,
        pt=pt,
        events=events,
        output=output,
        seed=seed,
        shower=shower,
        lhe=lhe,
        card=card,
        mpi=mpi,
        pile_up=pile_up,
        energy=energy,
        threads=threads,
    )
    print(f"{output}: {made.count:,} events, seed {made.seed}, cross section {made.xsec:.4g} pb")

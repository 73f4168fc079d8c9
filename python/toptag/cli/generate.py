"""`toptag generate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import toptag
from toptag.arguments import HardRange, Process, Shower
from toptag.cli.options import OutputFile, Threads

PROCESS_HELP = (
    "top: hadronic ttbar. qcd: dijets of u, d, s, c and g. zprime: Z' to ttbar. "
    "Not needed with --lhe or --pythia."
)


def generate(
    output: OutputFile,
    process: Annotated[Process | None, Argument(help=PROCESS_HELP)] = None,
    pt: Annotated[
        tuple[float, float] | None, Option(metavar="LOW HIGH", help="The jets' pT window in GeV.")
    ] = None,
    events: Annotated[int | None, Option(min=1, help="How many events to simulate.")] = None,
    shower: Annotated[Shower, Option(help="Herwig is installed on first use.")] = "pythia",
    lhe: Annotated[Path | None, Option(help="Shower this LHE file, which may be gzipped.")] = None,
    pythia: Annotated[
        Path | None,
        Option(metavar="FILE.cmnd", help="Take the process from these Pythia commands."),
    ] = None,
    mass: Annotated[
        float | None, Option(metavar="GEV", help="The mass of the Z'.  [default: 2000]")
    ] = None,
    b_quarks: Annotated[
        bool, Option("--b-quarks", help="Let b quarks scatter in qcd, at their natural rate.")
    ] = False,
    hard_range: Annotated[
        HardRange,
        Option(
            help="wide: weighted events with the true yield. paper: unweighted, and short of it. "
            "window: unweighted, and only scatterings within --pt."
        ),
    ] = "wide",
    flat: Annotated[
        bool, Option("--flat", help="Fill a wide window evenly, with weights.")
    ] = False,
    enrich: Annotated[
        bool, Option("--enrich", help="Spend the events on QCD jets that look like tops.")
    ] = False,
    radius: Annotated[
        float | None, Option(help="The radius of the jets to enrich.  [default: 0.8]")
    ] = None,
    prongs: Annotated[
        int | None, Option(min=2, max=3, help="Enrich for tops (3) or bosons (2).  [default: 3]")
    ] = None,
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
    if not (lhe or pythia or (process and events and (pt or process == "zprime"))):
        raise BadParameter("give a process with --pt and --events, or --lhe or --pythia.")
    made = toptag.generate(
        process,
        pt=pt,
        events=events,
        output=output,
        seed=seed,
        shower=shower,
        lhe=lhe,
        pythia=pythia,
        mass=mass,
        b_quarks=b_quarks,
        hard_range=hard_range,
        flat=flat,
        enrich=enrich,
        radius=radius,
        prongs=prongs,
        card=card,
        mpi=mpi,
        pile_up=pile_up,
        energy=energy,
        threads=threads,
    )
    print(f"{output}: {made.count:,} events, seed {made.seed}, cross section {made.xsec:.4g} pb")

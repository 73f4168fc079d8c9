"""One shard of Pythia 8 + Delphes."""

import re
from collections.abc import Callable
from pathlib import Path

from toptag.simulation.detector import write_card
from toptag.simulation.programs import Programs, failure
from toptag.simulation.sample import Sample, Shard

PROCESSES = {
    "top": [
        "Top:gg2ttbar = on",
        "Top:qqbar2ttbar = on",
        "24:onMode = off",
        "24:onIfAny = 1 2 3 4 5",
    ],
    "qcd": [
        *(
            f"HardQCD:{name} = on"
            for name in ("gg2gg", "gg2qqbar", "qg2qg", "qq2qq", "qqbar2gg", "qqbar2qqbarNew")
        ),
        "HardQCD:nQuarkNew = 4",
        "PDFinProcess:nQuarkIn = 4",
    ],
}
PROGRESS_STEP = 50
PICOBARN_PER_MILLIBARN = 1e9
# The total of Pythia's closing table: tried, selected, accepted, cross section in mb.
TOTAL_ROW = re.compile(r"\|\s*sum\s*\|\s*\d+\s+\d+\s+(\d+)\s*\|\s*(\S+)")


def commands(sample: Sample, shard: Shard) -> str:
    return "\n".join(
        [
            f"Main:numberOfEvents = {shard.events}",
            "Random:setSeed = on",
            f"Random:seed = {shard.seed}",
            f"Beams:eCM = {sample.energy * 1000}",
            *PROCESSES[sample.process],
            f"PhaseSpace:pTHatMin = {sample.hard_pt[0]}",
            f"PhaseSpace:pTHatMax = {sample.hard_pt[1]}",
            f"PartonLevel:MPI = {'on' if sample.mpi else 'off'}",
            f"Next:numberCount = {PROGRESS_STEP}",
            *(f"Next:numberShow{listing} = 0" for listing in ("Info", "Process", "Event")),
            "",
        ]
    )


def simulate(
    sample: Sample, shard: Shard, folder: Path, programs: Programs, advance: Callable[[int], None]
) -> float:
    """Write `folder`/events.root and return the cross section in pb."""
    (folder / "pythia.cmnd").write_text(commands(sample, shard))
    reported, accepted, cross_section = 0, 0, 0.0

    def read(line: str) -> None:
        nonlocal reported, accepted, cross_section
        if "events have been generated" in line:
            reported += PROGRESS_STEP
            advance(PROGRESS_STEP)
        elif total := TOTAL_ROW.search(line):
            accepted, cross_section = int(total[1]), float(total[2]) * PICOBARN_PER_MILLIBARN

    card = write_card(sample, shard.seed, folder)
    log = programs.run(["DelphesPythia8", card, "pythia.cmnd", "events.root"], folder, read)
    if accepted < shard.events:
        raise failure(f"Pythia made {accepted} of {shard.events} events.", log)
    advance(shard.events - reported)
    return cross_section

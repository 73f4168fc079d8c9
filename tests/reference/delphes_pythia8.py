"""Events from Delphes' own program, as users make them without toptag."""

import subprocess

from toptag.simulation.detector import stock_card


def run_delphes_pythia8(commands, detector, output):
    """Pythia's seed is fixed by default, but Delphes takes its own from the clock."""
    card, settings = output.with_suffix(".tcl"), output.with_suffix(".cmnd")
    card.write_text(f"set RandomSeed 1\n{stock_card(detector).read_text()}")
    settings.write_text(commands)
    subprocess.run(["DelphesPythia8", card, settings, output], check=True, capture_output=True)
    return output

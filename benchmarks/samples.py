"""The benchmarks' inputs. They are simulated once, and kept under build/."""

from pathlib import Path
from typing import Any

import toptag
from toptag.simulation.detector import stock_card

FOLDER = Path(__file__).parents[1] / "build" / "benchmark-samples"
WINDOW = (550, 650)
EVENTS = {"top": 30_000, "qcd": 60_000}
TINY = 100


def events(label: str, count: int | None = None, seed: int = 900) -> Path:
    """Unweighted events from the stock ATLAS card; the QCD ones without Particle."""
    count = count or EVENTS[label]
    path = FOLDER / f"{label}_{count}_{seed}.root"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        lines = stock_card("ATLAS").read_text().splitlines()
        unwanted = "add Branch Delphes/allParticles" if label == "qcd" else "\0"
        card = FOLDER / f"{label}.tcl"
        card.write_text("\n".join(line for line in lines if unwanted not in line))
        toptag.generate(
            label, pt=WINDOW, events=count, seed=seed, card=card, hard_range="paper", output=path
        )
    return path


def jets(label: str) -> toptag.Jets:
    path = FOLDER / f"{label}_jets.root"
    if not path.exists():
        toptag.extract(events(label), label=label, pt=WINDOW, output=path)
    return toptag.Jets(path)


def tagger(name: str) -> toptag.Tagger:
    """Networks are barely trained, which for LorentzNet is the slowest case."""
    brief: dict[str, Any] = {} if name.startswith("bdt") else {"epochs": 1, "max_jets": 200}
    if not (FOLDER / name).exists():
        toptag.train(name, [jets("top"), jets("qcd")], output=FOLDER / name, **brief)
    return toptag.load(FOLDER / name)

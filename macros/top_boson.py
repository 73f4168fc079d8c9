"""An example analysis: a search for a resonance that decays to a top and a W, Z or Higgs boson.

    python top_boson.py samples.csv search 140

It writes the folder "search", for 140/fb. docs/searches.md describes it.
"""

import csv
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import awkward as ak
import hist
import numpy as np
import uproot
from matplotlib.figure import Figure

import toptag

MIN_PT = 500
# A boson is a jet in one of these windows of soft-drop mass, with a small p-value for that class.
BOSON_WINDOWS = {"w": (65, 85), "z": (85, 105), "h": (105, 145)}
BOSON_PVALUE = 0.05
CUTS = ("all events", "two hard jets", "a top tag", "and a boson tag")
ROLES = {
    "qcd": ("QCD estimate", "#3f90da"),
    "top": (r"$t\bar{t}$", "#ffa90e"),
    "signal": ("Signal", "#bd1f01"),
}


@dataclass
class Yields:
    mass: Any = field(default_factory=lambda: hist.Hist.new.Reg(20, 800, 2800).Weight())
    cut_flow: Any = field(default_factory=lambda: hist.Hist.new.StrCat(CUTS).Weight())


def pair_mass(jets: Any) -> Any:
    """Of each event's two jets."""
    pz = jets.pt * np.sinh(jets.eta)
    energy = np.sqrt(jets.pt**2 + pz**2 + jets.mass**2)
    parts = energy, jets.pt * np.cos(jets.phi), jets.pt * np.sin(jets.phi), pz
    e, x, y, z = (ak.sum(part, axis=1) for part in parts)
    return np.sqrt(e**2 - x**2 - y**2 - z**2)


def tag_chances(jets: Any, is_qcd: bool) -> tuple[Any, Any]:
    """Each jet's chance of a top tag and of a boson tag. Only for QCD is it not 0 or 1."""
    boson = ak.zeros_like(jets.pt)
    for name, (low, high) in BOSON_WINDOWS.items():
        inside = (jets.softdrop_mass >= low) & (jets.softdrop_mass < high)
        # At any mass, a cut on a p-value passes that very share of QCD jets.
        boson = boson + inside * (BOSON_PVALUE if is_qcd else jets[f"pvalue_{name}"] < BOSON_PVALUE)
    # The top lies above the bosons' windows, so that no jet can have both tags.
    is_heavy = jets.softdrop_mass >= BOSON_WINDOWS["h"][1]
    return is_heavy * (jets.mistag_medium if is_qcd else 1.0 * jets.medium), boson


def add_sample(yields: Yields, events: Path, scores: Path, expected: float, is_qcd: bool) -> None:
    """The sample stands for so many `expected` events."""
    with uproot.open(events) as delphes, uproot.open(scores) as friend:
        head, tags = (
            delphes["Delphes"]["Event"].arrays(["Event.Number", "Event.Weight"]),
            friend["toptag"].arrays(),
        )
    if not np.array_equal(head["Event.Number"][:, 0], tags.number):
        raise toptag.Error(f"{scores}: not the friend of {events}. Tag that file itself.")
    if missing := {"mistag_medium", *(f"pvalue_{name}" for name in BOSON_WINDOWS)} - set(
        tags.fields
    ):
        raise toptag.Error(
            f"{scores}: it has no column {min(missing)}. Use a tagger that knows bosons and QCD."
        )
    weights = ak.to_numpy(head["Event.Weight"][:, 0] * tags.weight)
    weights = weights * expected / weights.sum()
    jets = ak.zip({name: tags[name] for name in tags.fields if tags[name].ndim == 2})
    jets = jets[jets.scored & (jets.pt > MIN_PT)][:, :2]
    has_two = ak.to_numpy(ak.num(jets) == 2)
    jets, of_two = jets[has_two], weights[has_two]
    top, boson = tag_chances(jets, is_qcd)
    both = ak.to_numpy(top[:, 0] * boson[:, 1] + top[:, 1] * boson[:, 0])
    stages = weights, of_two, of_two * toptag.weight_for_at_least(top, 1), of_two * both
    for cut, own in zip(CUTS, stages, strict=True):
        yields.cut_flow.fill([cut] * len(own), weight=own)
    yields.mass.fill(ak.to_numpy(pair_mass(jets)), weight=of_two * both)


def analyse(table: Path, luminosity: float) -> dict[str, Yields]:
    roles = {role: Yields() for role in ROLES}
    with table.open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file, skipinitialspace=True):
            if (role := row["role"]) not in roles:
                raise toptag.Error(f"{table}: a role is {role}. Give signal, top or qcd.")
            files = table.parent / row["events"], table.parent / row["scores"]
            add_sample(roles[role], *files, 1000 * luminosity * float(row["xsec"]), role == "qcd")
    return roles


def print_cut_flow(roles: dict[str, Yields]) -> None:
    print(f"{'':16}" + "".join(f"{role:>26}" for role in roles))
    for cut in CUTS:
        sums = (yields.cut_flow[cut] for yields in roles.values())
        print(f"{cut:16}" + "".join(f"{s.value:14.4g} +- {s.variance**0.5:<8.2g}" for s in sums))
    print("QCD's tags are estimated from each jet's mistag chance.")


def draw(roles: dict[str, Yields], luminosity: float) -> Figure:
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes, edges = figure.subplots(), roles["qcd"].mass.axes[0].edges
    below = np.zeros(len(edges) - 1)
    for role, (label, colour) in ROLES.items():
        counts = roles[role].mass.values()
        if role == "signal":
            axes.stairs(counts, edges, color=colour, linewidth=2, label=label)
        else:
            axes.stairs(below + counts, edges, baseline=below, fill=True, color=colour, label=label)
            below = below + counts
    highest = max(below.max(), counts.max(), 1e-3)
    axes.set(xlabel="Mass of the top and the boson [GeV]", ylabel="Events / 100 GeV", yscale="log")
    axes.set(xlim=edges[[0, -1]], ylim=(highest / 1e3, 4 * highest))
    axes.legend(title=f"{luminosity:g} fb$^{{-1}}$", frameon=False)
    return figure


def main(table: str, output: str, luminosity: str) -> None:
    roles = analyse(Path(table), float(luminosity))
    Path(output).mkdir()
    with uproot.create(Path(output, "histograms.root")) as file:
        for role, yields in roles.items():
            file[f"mass_{role}"], file[f"cut_flow_{role}"] = yields.mass, yields.cut_flow
    draw(roles, float(luminosity)).savefig(Path(output, "mass.pdf"))
    print_cut_flow(roles)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
    except (toptag.Error, OSError) as problem:
        sys.exit(f"error: {problem}")

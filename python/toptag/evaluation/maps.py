"""Efficiency and mistag rate against a jet's pT, |eta| and mass."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from toptag._base import MAX_ABS_ETA
from toptag.arguments import Window
from toptag.arrays import Floats
from toptag.evaluation.results import TaggerResult
from toptag.formats.manifest import PointRates
from toptag.taggers.scored import ScoredJets

RATES = ("efficiency", "matched_efficiency", "mistag_rate")
MASS_STEP = 25


@dataclass(frozen=True)
class RateMap:
    edges: Floats
    bins: dict[str, list[PointRates]]
    """For each working point, its rates in each bin."""


def rate_maps(scored: ScoredJets, result: TaggerResult, window: Window) -> dict[str, RateMap]:
    pool = scored.pool
    mass = pool["mass"]
    # The last mass bin takes the sparse tail, so that every jet is in a bin.
    mass_edges = np.arange(0, min(250, mass.max()) + 1, MASS_STEP)
    axes = {
        "pt": (pool["pt"], np.geomspace(*window, 11 if window[1] > 2 * window[0] else 6)),
        "abs_eta": (np.abs(pool["eta"]), np.linspace(0, MAX_ABS_ETA, 6)),
        "mass": (mass, np.append(mass_edges, (mass.max() // MASS_STEP + 1) * MASS_STEP)),
    }
    maps = {}
    for variable, (values, edges) in axes.items():
        index = np.digitize(values, edges[1:-1])
        parts = [scored.select(index == i) for i in range(len(edges) - 1)]
        bins = {
            name: [part.rates(point.cut) for part in parts]
            for name, point in result.working_points.items()
        }
        maps[variable] = RateMap(edges.astype(np.float64), bins)
    return maps


def write_csv(maps: Mapping[str, Mapping[str, RateMap]], folder: Path) -> None:
    """One file a variable, from the maps of each tagger. An empty bin has empty cells."""
    folder.mkdir()
    for variable in next(iter(maps.values())):
        with (folder / f"{variable}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            rates = [rate + end for rate in RATES for end in ("", "_low", "_high")]
            writer.writerow(["tagger", "working_point", "bin_low", "bin_high", *rates])
            for tagger, own in maps.items():
                for name, bins in own[variable].bins.items():
                    for edges, point in zip(pairwise(own[variable].edges), bins, strict=True):
                        cells = [x for rate in RATES for _, x in getattr(point, rate)]
                        writer.writerow([tagger, name, *(f"{e:g}" for e in edges), *cells])

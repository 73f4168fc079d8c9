"""ROC curves as points."""

import csv
from collections.abc import Mapping
from pathlib import Path

from toptag.metrics.roc import CURVE_EFFICIENCIES, curve
from toptag.taggers.scored import ScoredJets


def write_curves(scored: Mapping[str, ScoredJets], path: Path) -> None:
    """The points at which some background survives."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["tagger", "signal", "efficiency", "rejection", "low", "high"])
        for name, jets in scored.items():
            for kind, signal in (("contained", jets.contained), ("matched", jets.matched)):
                for efficiency, point in zip(
                    CURVE_EFFICIENCIES, curve(signal, jets.background), strict=True
                ):
                    if point.high is not None:
                        writer.writerow(
                            [name, kind, efficiency, point.value, point.low, point.high]
                        )

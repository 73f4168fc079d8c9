"""Trains the default taggers, as far as that is still to do, and copies them into pretrained/.

Usage: ./run python -m benchmarks.default_tagger.ship
"""

import shutil

import toptag
from benchmarks.default_tagger import ROOT, rounds, samples
from benchmarks.default_tagger.contenders import name_of, score_table
from benchmarks.default_tagger.shards import RADII
from toptag.calibration.rates import ScoredCases, measure_rates
from toptag.formats.offers import CASES
from toptag.jets.seen import Seen

# All keys would take 100 MB. Keys are hashes, so each shard of training events keeps some of them,
# and is still refused.
KEPT_KEYS = 8000


def _scored(tagger: toptag.Tagger, group: str) -> ScoredCases:
    pool = samples.pool(group, radius=tagger.radius)
    return ScoredCases(pool, {case: score_table(tagger, case, pool) for case in CASES})


def ship(tagger: toptag.Tagger) -> None:
    """Its rate maps are those of one stock card, since a recast could not name the mixture's."""
    folder = ROOT / "pretrained" / name_of(tagger.radius)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(tagger.path, folder)
    Seen(tagger.seen.events[:KEPT_KEYS]).write(folder)
    herwig = {"herwig": _scored(tagger, samples.WIDE_HERWIG)}
    measure_rates(tagger, _scored(tagger, samples.WIDE), herwig).write(folder)
    del tagger.manifest.provenance["calibration"]["jet_files"]
    tagger.manifest.write(folder)


if __name__ == "__main__":
    for radius in RADII:
        ship(rounds.for_radius(radius))

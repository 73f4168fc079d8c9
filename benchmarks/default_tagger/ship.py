"""Runs swift.toml, and copies its taggers into pretrained/.

Usage: ./run python -m benchmarks.default_tagger.ship
"""

import shutil

import toptag
from benchmarks.default_tagger import CARD, ROOT, STUDY
from toptag._base import SHIPPED_TAGGERS
from toptag.jets.seen import Seen

# All keys would take 6 MB. Keys are hashes, so each shard of training events keeps some of them,
# and is still refused.
KEPT_KEYS = 8000


def main() -> None:
    results = toptag.study(CARD, output=STUDY)
    # The last bin of each radius.
    bins = {result.radius: name for name, result in results.bins.items()}
    for name, radius in SHIPPED_TAGGERS.items():
        tagger = toptag.load(STUDY / "taggers" / bins[radius] / "swift")
        folder = ROOT / "pretrained" / name
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(tagger.path, folder)
        Seen(tagger.seen.events[:KEPT_KEYS], tagger.seen.jets[:KEPT_KEYS]).write(folder)
        provenance = tagger.manifest.provenance
        del provenance["calibration"]["jet_files"]
        provenance["study"] = CARD.name
        tagger.manifest.write(folder)
        print(folder)


if __name__ == "__main__":
    main()

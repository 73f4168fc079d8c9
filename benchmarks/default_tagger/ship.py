"""Runs swift.toml, and copies its taggers into pretrained/.

Usage: ./run python -m benchmarks.default_tagger.ship
"""

import shutil

import toptag
from benchmarks.default_tagger import CARD, ROOT, STUDY
from toptag._kernels import SHIPPED_TAGGERS
from toptag.taggers.manifest import EVENTS_FILE

# All keys would take 6 MB. Keys are hashes, so each shard of training events keeps some of them,
# and is still refused.
KEPT_KEYS = 8000
# The median event has 2 GeV a unit area from MPI, and 0.9 more from each pile-up collision.
MAX_AMBIENT_PT = 6.0


def main() -> None:
    results = toptag.study(CARD, output=STUDY)
    # The last bin of each radius.
    bins = {result.radius: name for name, result in results.bins.items()}
    for name, radius in SHIPPED_TAGGERS.items():
        tagger = toptag.load(STUDY / "taggers" / bins[radius] / "swift")
        folder = ROOT / "pretrained" / name
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(tagger.path, folder)
        tagger.seen_events[:KEPT_KEYS].tofile(folder / EVENTS_FILE)
        provenance = tagger.manifest.provenance
        del provenance["calibration"]["jet_files"]
        provenance["study"] = CARD.name
        tagger.manifest.model_copy(update={"max_ambient_pt": MAX_AMBIENT_PT}).write(folder)
        print(folder)


if __name__ == "__main__":
    main()

"""The training of the default tagger: rounds on ever more of the mixture.

Usage: ./run python -m benchmarks.default_tagger.rounds [LAST_ROUND]
It resumes wherever it was stopped. Run `mixture` beside it to have the shards ready.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import toptag
from benchmarks.default_tagger import WORK, mixture
from benchmarks.default_tagger.shards import RADII, jet_files

# The shards that each round learns from. While the rate is high, a network soon forgets what it has
# learnt by heart, so only the last rounds need them all.
SHARDS = (80, 220, 400, 600, 800, 1000, 1000, 1000)
DRAWS_IN_A_ROUND, DRAWS_FOR_A_RADIUS, MOST_EPOCHS = 24_000_000, 9_000_000, 14
BATCH_SIZE, RATE, RATE_FOR_A_RADIUS = 1024, 2.5e-3, 8e-4
TRAINED_SHARE = 0.9
# The last finished round, from which a training can go on if WORK is lost.
KEPT = Path(__file__).with_name("last_round")
NETWORK_FILES = (".safetensors", ".onnx")


def _train(output: Path, files: list[Path], draws: int, options: dict[str, Any]) -> toptag.Tagger:
    epochs = round(draws / (TRAINED_SHARE * sum(len(toptag.Jets(path)) for path in files)))
    options |= {"epochs": min(max(epochs, 1), MOST_EPOCHS), "all_splits": True, "threads": 1}
    return toptag.train("swift", files, output=output, **options)


def after_round(number: int) -> toptag.Tagger:
    output = WORK / f"round-{number}"
    for tagger in map(toptag.load, filter(Path.exists, (output, KEPT))):
        network = tagger.manifest.network
        if network and network.settings and network.settings.round == number:
            return tagger
    plan = {"rounds": len(SHARDS), "batch_size": BATCH_SIZE, "rate": RATE}
    options: dict[str, Any] = {"after": after_round(number - 1)} if number > 1 else plan
    files = jet_files(mixture.first(SHARDS[number - 1]), RADII[0])
    return _train(output, files, DRAWS_IN_A_ROUND, options)


def for_radius(radius: float) -> toptag.Tagger:
    """The finished network, fine-tuned if its radius is another."""
    main, output = after_round(len(SHARDS)), WORK / f"R{radius:g}"
    if radius == RADII[0]:
        return main
    if output.exists():
        return toptag.load(output)
    options = {"start": main, "batch_size": BATCH_SIZE, "rate": RATE_FOR_A_RADIUS}
    return _train(output, jet_files(mixture.first(SHARDS[-1]), radius), DRAWS_FOR_A_RADIUS, options)


def keep(tagger: toptag.Tagger) -> None:
    """Without its tables and the keys of its events, which the next round writes anew."""
    manifest = tagger.manifest
    assert manifest.network
    shutil.rmtree(KEPT, ignore_errors=True)
    KEPT.mkdir()
    tagger.copy_files(KEPT, only=[name for name in manifest.files if name.endswith(NETWORK_FILES)])
    manifest.provenance["calibration"].pop("jet_files", None)
    network = manifest.network.model_copy(update={"equalising": None})
    manifest.model_copy(update={"network": network, "qcd_tables": None}).write(KEPT)


if __name__ == "__main__":
    keep(after_round(int(sys.argv[1]) if sys.argv[1:] else len(SHARDS)))

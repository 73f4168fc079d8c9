"""`calibrate`: working points from the user's own samples."""

import shutil
from pathlib import Path

import numpy as np

from toptag._kernels import PendingOutput
from toptag.arguments import PathLike
from toptag.arrays import Keys
from toptag.jets.pool import JetSources, Pool
from toptag.taggers.manifest import EVENTS_FILE
from toptag.taggers.scored import score_pool
from toptag.taggers.tagger import Tagger, load

MIN_CALIBRATION_JETS = 10
NON_TEST = ("train", "validation", "stack")


def calibrate(
    tagger: PathLike, jets: JetSources, *, output: PathLike, threads: int | None = None
) -> Tagger:
    """Copy a tagger to `output`, with cuts that give 50, 70 and 80% on the contained top `jets`.

    The test split is left for `evaluate`. Of a file that the tagger was trained on, only the
    validation split is used. QCD files are optional, and give the mistag rates.
    """
    source = load(tagger)
    with PendingOutput(output) as folder:
        pool = Pool.open(jets)
        pool.require_physical_weights()
        for part in pool.parts:
            source.check_fit(part)
        usable = pool.within(source.pt).avoiding(source.seen_events, ["validation"], NON_TEST)
        folder.mkdir()
        for name in source.manifest.files:
            shutil.copyfile(source.path / name, folder / name)
        record_events(folder, source.seen_events, pool)
        source.manifest.write(folder)
        set_working_points(folder, usable, threads)
    return Tagger(output)


def record_events(folder: Path, earlier: Keys, pool: Pool, all_splits: bool = False) -> None:
    """Store which events the tagger may have seen: the pool's, as a rule less its test split."""
    keys = np.union1d(earlier, pool["key"][pool.in_split(*NON_TEST) | all_splits])
    (folder / EVENTS_FILE).write_bytes(keys.astype("<u8").tobytes())


def require_calibration_jets(pool: Pool) -> None:
    pool.require(
        pool.contained, MIN_CALIBRATION_JETS, "contained top jets to set working points on"
    )


def set_working_points(folder: Path, pool: Pool, threads: int | None) -> None:
    require_calibration_jets(pool)
    tagger = Tagger(folder)
    [scored] = score_pool(pool, [tagger], threads)
    calibration = {
        "jet_files": [part.path.name for part in pool.parts],
        "top": int(pool.contained.sum()),
        "qcd": int(pool.background.sum()),
    }
    changes = {
        "working_points": {
            name: scored.working_point(cut) for name, cut in scored.target_cuts().items()
        },
        "max_ambient_pt": None,  # These points are for the user's pile-up.
        "provenance": tagger.manifest.provenance | {"calibration": calibration},
    }
    tagger.manifest.model_copy(update=changes).write(folder)

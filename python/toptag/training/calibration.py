"""`calibrate`: working points from the user's own samples."""

from pathlib import Path

import numpy as np

from toptag._base import PendingOutput
from toptag.arguments import PathLike, thread_count
from toptag.formats.classes import BACKGROUND, SIGNAL
from toptag.formats.manifest import WorkingPoint
from toptag.jets.pool import JetSources, Pool
from toptag.jets.pool_checks import require_physical_weights
from toptag.jets.seen import Seen
from toptag.taggers.scored import score_pool
from toptag.taggers.tagger import Tagger, load

MIN_CALIBRATION_JETS = 10
NON_TEST = ("train", "validation", "stack")
# In GeV a unit area. MPI give the median event a rho of 2, and each pile-up collision 0.9 more.
CLEAN_RHO = 2.0
RHO_MARGIN, RHO_MARGIN_SHARE = 4.0, 0.2


def calibrate(
    tagger: PathLike, jets: JetSources, *, output: PathLike, threads: int | None = None
) -> Tagger:
    """Copy a tagger to `output`, with cuts that give 50, 70 and 80% on the contained top `jets`.

    The test split is left for `evaluate`. Of a file that the tagger was trained on, only the
    validation split is used. QCD files are optional, and give the mistag rates.
    """
    thread_count(threads)
    source = load(tagger)
    with PendingOutput(output) as folder:
        pool = Pool.open(jets)
        require_physical_weights(pool.parts)
        for part in pool.parts:
            source.check_fit(part)
        usable = pool.within(source.pt).held_out(source.seen, ["validation"], NON_TEST)
        folder.mkdir()
        source.copy_files(folder)
        record_events(folder, source.seen, pool)
        source.manifest.write(folder)
        set_working_points(folder, usable, threads)
    return Tagger(output)


def record_events(folder: Path, earlier: Seen, pool: Pool, all_splits: bool = False) -> None:
    """Store which events the tagger may have seen: the pool's, as a rule less its test split."""
    used = pool.select(pool.in_split(*NON_TEST) | all_splits)
    Seen.union([earlier, *map(Seen.of, used.parts)]).write(folder)


def require_calibration_jets(pool: Pool) -> None:
    pool.require(
        pool.contained, MIN_CALIBRATION_JETS, "contained top jets to set working points on"
    )


def rho_range(pool: Pool, inherited: tuple[float, float] | None) -> tuple[float, float] | None:
    """The pile-up densities near those of the pool's signal.

    Jets that do not say theirs, such as those from arrays, keep the `inherited` range.
    """
    medians = [
        float(np.median(part["rho"])) if "rho" in part.columns else np.nan
        for part in pool.parts
        if part.record.label == SIGNAL and len(part)
    ]
    if np.isnan(medians).any():
        return inherited
    low, high = (max(end(medians) - CLEAN_RHO, 0) for end in (min, max))
    return (
        max(CLEAN_RHO + (1 - RHO_MARGIN_SHARE) * low - RHO_MARGIN, 0),
        CLEAN_RHO + (1 + RHO_MARGIN_SHARE) * high + RHO_MARGIN,
    )


def set_working_points(folder: Path, pool: Pool, threads: int | None) -> None:
    require_calibration_jets(pool)
    tagger = Tagger(folder)
    [scored] = score_pool(pool, [tagger], threads)
    calibration = {
        "jet_files": [part.path.name for part in pool.parts],
        SIGNAL: int(pool.contained.sum()),
        BACKGROUND: int(pool.background.sum()),
    }
    points = {
        name: WorkingPoint(**dict(scored.rates(cut))) for name, cut in scored.target_cuts().items()
    }
    changes = {
        "working_points": tagger.manifest.working_points | points,
        "rho": rho_range(pool, tagger.manifest.rho),
        "provenance": tagger.manifest.provenance | {"calibration": calibration},
    }
    tagger.manifest.model_copy(update=changes).write(folder)

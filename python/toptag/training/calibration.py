"""`calibrate`: working points from the user's own samples."""

from pathlib import Path

from toptag._base import SPLITS, PendingOutput
from toptag.arguments import PathLike, thread_count
from toptag.formats.classes import BACKGROUND, MAIN_CLASSES, SIGNAL
from toptag.formats.manifest import WorkingPoint
from toptag.jets.pile_up import rho_range, treatment
from toptag.jets.pool import JetSources, Pool
from toptag.jets.pool_checks import require_physical_weights
from toptag.jets.seen import Seen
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
    thread_count(threads)
    source = load(tagger)
    with PendingOutput(output) as folder:
        pool = Pool.open(jets)
        pool.require_only(MAIN_CLASSES, "calibration")
        require_physical_weights(pool.parts)
        for part in pool.parts:
            source.check_readable(part)
        usable = pool.within(source.pt).held_out(source.seen, ["validation"], NON_TEST)
        folder.mkdir()
        source.copy_files(folder)
        record_events(folder, source.seen, pool)
        source.manifest.write(folder)
        set_working_points(folder, usable, threads)
    return Tagger(output)


def record_events(folder: Path, earlier: Seen, pool: Pool, all_splits: bool = False) -> None:
    """Store which events the tagger may have seen: the pool's, as a rule less its test split."""
    earlier.write(folder, pool.parts, SPLITS if all_splits else NON_TEST)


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
        SIGNAL: int(pool.contained.sum()),
        BACKGROUND: int(pool.background.sum()),
    }
    points = {
        name: WorkingPoint(**dict(scored.rates(cut))) for name, cut in scored.target_cuts().items()
    }
    signal = [part for part in pool.parts if part.record.label == SIGNAL]
    # The reference set's constituents have no charges, and so are stored as towers.
    made_up_towers = all(part.has_made_up_towers for part in pool.parts)
    changes = {
        "working_points": tagger.manifest.working_points | points,
        "rho": rho_range(signal, tagger.manifest.rho),
        "jets": tagger.manifest.jets.replace(pile_up=treatment(pool.parts)),
        "provenance": tagger.manifest.provenance
        | {"calibration": calibration, "made_up_towers": made_up_towers},
    }
    tagger.manifest.model_copy(update=changes).write(folder)

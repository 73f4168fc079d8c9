"""`calibrate`: a tagger's cuts and tables from the user's own samples."""

from collections.abc import Mapping

from toptag._base import SPLITS, Error, PendingOutput
from toptag.arguments import PathLike, Window, thread_count
from toptag.calibration.fitting import MIN_CALIBRATION_JETS, fit_folder, require_calibration_jets
from toptag.formats.classes import BACKGROUND, MAIN_CLASSES, SIGNAL
from toptag.jets.pool import JetSources, Pool
from toptag.jets.pool_checks import require_physical_weights
from toptag.jets.seen import CALIBRATION_FILES, NON_TEST
from toptag.taggers.tagger import Tagger, load


def calibrate(
    tagger: PathLike,
    jets: JetSources,
    *,
    output: PathLike,
    variations: Mapping[str, JetSources] | None = None,
    threads: int | None = None,
) -> Tagger:
    """Copy a tagger to `output`, refitted to your `jets`.

    Signal jets set the cuts to 50, 70 and 80%, and QCD jets the p-values and mistag chances. Where
    they are few, the tagger's own tables prevail. The result covers only their pT range. Each of
    `variations` names jets of another generator, for the rate maps that `export` writes.

    The test split is left for `evaluate`. Of a file that the tagger was trained on, only the
    validation split is used. `tag` still takes all events of the other files.
    """
    thread_count(threads)
    source = load(tagger)
    is_equalised = source.is_equalised
    with PendingOutput(output) as folder:
        pool = _open(source, jets, is_equalised)
        usable = pool.within(source.pt).held_out(source.trained_on, ["validation"], NON_TEST)
        if SIGNAL in pool.labels or not source.working_points:
            require_calibration_jets(usable)
        window = _evidence(usable, source)
        varied = {
            name: _open(source, own, is_equalised)
            .within(window)
            .held_out(source.trained_on, ["test"], SPLITS)
            for name, own in (variations or {}).items()
        }
        folder.mkdir()
        source.copy_files(folder)
        source.calibrated_on.write(folder, pool.parts, NON_TEST, CALIBRATION_FILES)
        narrowed = source.manifest.jets.replace(pt=window)
        source.manifest.model_copy(update={"jets": narrowed, "fine_tuning": None}).write(folder)
        fit_folder(folder, usable.within(window), threads, is_equalised, varied)
    return Tagger(output)


def _open(tagger: Tagger, jets: JetSources, takes_all_classes: bool) -> Pool:
    pool = Pool.open(jets)
    pool.require_only(tagger.manifest.classes if takes_all_classes else MAIN_CLASSES, "calibration")
    require_physical_weights(pool.parts)
    pool.report_uneven_offers(tagger.optional)
    for part in pool.parts:
        tagger.check_readable(part)
    return pool


def _evidence(pool: Pool, tagger: Tagger) -> Window:
    """The pT range in which there are jets of each class that was given."""
    labels = [label for label in pool.classes if label in pool.labels]
    window = pool.common_window({str(tagger.path): tagger.pt}, labels)
    masks = [pool.background if each == BACKGROUND else pool.containing(each) for each in labels]
    for label, mask in zip(labels, masks, strict=True):
        pool.require(mask, MIN_CALIBRATION_JETS, f"usable {label} jets")
    low, high = pool.filled_window(window, masks)
    if low >= high:
        raise Error(
            f"{pool.name}: the classes' jets share no pT range. Calibrate on each by itself."
        )
    return low, high

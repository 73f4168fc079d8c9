"""Fitting all of a tagger folder's cuts and tables to some jets."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from toptag._base import MANIFEST_FILE
from toptag.calibration.equalising import CUTS, NODE_RATIO, fit_equalising
from toptag.calibration.qcd_tables import QcdTables, can_fit_qcd_tables
from toptag.calibration.rates import ScoredCases, measure_rates
from toptag.calibration.weights import local_weights, pt_nodes
from toptag.formats.classes import BACKGROUND, MAIN_SCORE, SIGNAL
from toptag.formats.manifest import Manifest, WorkingPoint
from toptag.formats.offers import TRACKS, Offer
from toptag.jets.pile_up import rho_range, treatment
from toptag.jets.pool import Pool
from toptag.jets.table import Jets
from toptag.taggers.scored import ScoredJets
from toptag.taggers.tagger import Tagger

MIN_CALIBRATION_JETS = 10
# Of each class. More would take long to score, and hardly change the tables.
ENOUGH_SIGNAL, ENOUGH_BACKGROUND = 150_000, 1_000_000


def require_calibration_jets(pool: Pool) -> None:
    pool.require(
        pool.contained, MIN_CALIBRATION_JETS, "contained top jets to set working points on"
    )


def track_resolution(parts: Sequence[Jets], read: Offer) -> str:
    """The setting that gives a tagger, which is to `read` so much, tracks like these."""
    settings = {part.record.definition.track_resolution for part in parts}
    return settings.pop() if TRACKS in read and len(settings) == 1 else "file"


def _changed(folder: Path, **entries: object) -> Tagger:
    """Files that were written since are taken in too."""
    manifest = Manifest.parse((folder / MANIFEST_FILE).read_text(encoding="utf-8"), folder)
    manifest.model_copy(update=entries).write(folder)
    return Tagger(folder)


def _equalise(folder: Path, pool: Pool, threads: int | None) -> Tagger:
    tagger = Tagger(folder)
    assert tagger.manifest.network
    tables = fit_equalising(tagger, pool, threads)
    if tagger.equalising and tagger.manifest.qcd_tables:
        scores = list(tagger.manifest.scores)
        QcdTables.of(tagger).moved(tagger.equalising, tables, scores).write(folder)
    network = tagger.manifest.network.model_copy(update={"equalising": tables})
    return _changed(folder, network=network)


def _set_working_points(tagger: Tagger, jets: ScoredCases, is_equalised: bool) -> Tagger:
    pool, manifest = jets.pool, tagger.manifest
    # The weights of a mixture's samples are in different units.
    is_mixture = any(
        len({each.weight_unit for each in pool.records(label)}) > 1 for label in pool.classes
    )
    weights = local_weights(pool, pt_nodes(tagger.pt, NODE_RATIO)) if is_mixture else None
    scored = ScoredJets(pool, list(jets.scores.values())[-1][:, 0], weights=weights)
    cuts = CUTS if is_equalised else tagger.cuts_on(MAIN_SCORE)
    if pool.contained.any() and not is_equalised:
        cuts = scored.target_cuts()
    points = {name: WorkingPoint(**dict(scored.rates(cut))) for name, cut in cuts.items()}
    counts = {
        "jet_files": [part.path.name for part in pool.parts],
        SIGNAL: int(pool.contained.sum()),
        BACKGROUND: int(pool.background.sum()),
    }
    signal = [part for part in pool.parts if part.record.label == SIGNAL]
    # The reference set's constituents have no charges, and so are stored as towers.
    made_up_towers = all(part.has_made_up_towers for part in pool.parts)
    return _changed(
        tagger.path,
        working_points=manifest.working_points | points,
        rho=rho_range(signal or pool.parts, manifest.rho),
        jets=manifest.jets.replace(
            pile_up=treatment(pool.parts),
            track_resolution=track_resolution(pool.parts, tagger.optional),
        ),
        provenance=manifest.provenance | {"calibration": counts, "made_up_towers": made_up_towers},
    )


def _fit_qcd_tables(tagger: Tagger, jets: ScoredCases) -> None:
    is_scored = np.isfinite(next(iter(jets.scores.values()))[:, 0])
    qcd = jets.select(jets.pool.background & is_scored)
    if not can_fit_qcd_tables(tagger, qcd.pool):
        return
    tables = QcdTables.of(tagger).with_quantiles(tagger, qcd.pool, qcd.scores)
    tagger = _changed(tagger.path, qcd_tables=tables.write(tagger.path))
    tables.with_corrections(tagger, qcd.pool, qcd.scores).write(tagger.path)
    _changed(tagger.path)


def fit_folder(
    folder: Path,
    pool: Pool,
    threads: int | None,
    is_equalised: bool,
    variations: Mapping[str, Pool] | None = None,
) -> None:
    """An equalised tagger's scores move to fit its cuts, and any other's cuts to fit its scores."""
    pool = pool.thinned(
        dict.fromkeys(pool.classes, ENOUGH_SIGNAL) | {BACKGROUND: ENOUGH_BACKGROUND}
    )
    tagger = _equalise(folder, pool, threads) if is_equalised else Tagger(folder)
    jets = ScoredCases.of(tagger, pool, threads)
    tagger = _set_working_points(tagger, jets, is_equalised)
    varied = {
        name: ScoredCases.of(tagger, own, threads) for name, own in (variations or {}).items()
    }
    measure_rates(tagger, jets, varied).write(folder)
    _fit_qcd_tables(_changed(folder), jets)

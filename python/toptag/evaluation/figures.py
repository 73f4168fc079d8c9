"""One tagger's figures of merit."""

import awkward as ak
import numpy as np

from toptag.arrays import Mask
from toptag.evaluation.held_out import HeldOutJets
from toptag.evaluation.results import (
    EFFICIENCIES,
    REJECTION,
    Performance,
    PointResult,
    TaggerResult,
)
from toptag.evaluation.sculpting import Sculpting
from toptag.formats.classes import BACKGROUND, CLASSES
from toptag.jets.pool import Pool
from toptag.metrics import roc
from toptag.metrics.rates import WeightedScores
from toptag.taggers.scored import ScoredJets
from toptag.taggers.tagger import Tagger

CHARM, BOTTOM = 4, 5


def performance(
    natural_cut: float, signal: WeightedScores, background: WeightedScores
) -> Performance:
    return Performance(
        auc=roc.auc(signal, background),
        accuracy=roc.accuracy(signal, background, natural_cut),
        rejection={str(e): roc.rejection(signal, background, e) for e in EFFICIENCIES},
        efficiency_at_rejection_1000=roc.efficiency_at(signal, background, REJECTION),
        background_needed={
            str(e): roc.background_needed(signal, background, e) for e in EFFICIENCIES
        },
    )


def natural_cut(tagger: Tagger) -> float:
    """Where it is undecided, and its accuracy is taken."""
    return 0.0 if tagger.manifest.bdt else 0.5


def _qcd_flavours(pool: Pool) -> dict[str, Mask]:
    """By the heaviest flavour that Delphes has given a small jet in or near the fat one."""
    if not pool.has("small_jet_flavour"):
        return {"QCD": pool.background}
    flavours = ak.concatenate([part["small_jet_flavour"] for part in pool.parts])
    bottom, charm = (np.asarray(ak.any(flavours == each, axis=1)) for each in (BOTTOM, CHARM))
    masks = {"QCD": pool.background, "QCD with b": bottom, "QCD with c, no b": charm & ~bottom}
    if bottom.any() or charm.any():
        masks["QCD with neither"] = ~bottom & ~charm
    return {name: pool.background & mask for name, mask in masks.items()}


def mistag_origins(pool: Pool) -> dict[str, Mask]:
    """The kinds of jet that are not the signal."""
    masks = _qcd_flavours(pool)
    for label, kind in CLASSES.items():
        if label not in (BACKGROUND, pool.signal):
            masks[str(kind.origin)] = pool.holding(label)
    return {name: mask for name, mask in masks.items() if mask.any()}


def measure(
    tagger: Tagger, scored: ScoredJets, jets: HeldOutJets, sculpting: Sculpting | None
) -> TaggerResult:
    pool = scored.pool
    origin = pool["origin"]
    origin_names = pool.parts[0].record.origins
    by_origin = {origin_names[code]: scored.sample(origin == code) for code in np.unique(origin)}
    mistagged = {name: scored.sample(mask) for name, mask in mistag_origins(pool).items()}
    by_file = {
        name: scored.sample(pool.background & pool.of_part(index))
        for index, (name, file) in enumerate(jets.summary.files.items())
        if file.label == BACKGROUND
    }
    points = {
        name: PointResult(
            **dict(scored.rates(cut)),
            tag_rate_by_origin={kind: sample.rate(cut) for kind, sample in by_origin.items()},
            mistag_rate_by_origin={kind: sample.rate(cut) for kind, sample in mistagged.items()},
            mistag_rate_by_file={file: sample.rate(cut) for file, sample in by_file.items()},
        )
        for name, cut in scored.cuts_of(tagger).items()
    }

    def against_background(signal: WeightedScores) -> Performance | None:
        background = scored.background
        return None if background.is_empty else performance(natural_cut(tagger), signal, background)

    return TaggerResult(
        variant=tagger.name,
        inputs=sorted(tagger.optional & pool.offer),
        classifier=against_background(scored.contained),
        top_tagging=against_background(scored.matched),
        calibrated=bool(tagger.cuts_on(CLASSES[pool.signal].score)),
        working_points=points,
        mass_divergence=sculpting.divergences() if sculpting else {},
        unscored_jets=int(np.isnan(scored.scores).sum()),
    )

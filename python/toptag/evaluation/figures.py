"""One tagger's figures of merit."""

import numpy as np

from toptag.evaluation.held_out import HeldOutJets
from toptag.evaluation.results import (
    EFFICIENCIES,
    REJECTION,
    Performance,
    PointResult,
    TaggerResult,
)
from toptag.formats.classes import BACKGROUND
from toptag.metrics import roc
from toptag.metrics.rates import WeightedScores
from toptag.taggers.scored import ScoredJets, main_cuts
from toptag.taggers.tagger import Tagger


def performance(tagger: Tagger, signal: WeightedScores, background: WeightedScores) -> Performance:
    natural_cut = 0.0 if tagger.manifest.bdt else 0.5
    return Performance(
        auc=roc.auc(signal, background),
        accuracy=roc.accuracy(signal, background, natural_cut),
        rejection={str(e): roc.rejection(signal, background, e) for e in EFFICIENCIES},
        efficiency_at_rejection_1000=roc.efficiency_at(signal, background, REJECTION),
    )


def measure(tagger: Tagger, scored: ScoredJets, jets: HeldOutJets) -> TaggerResult:
    pool = scored.pool
    origin = pool["origin"]
    origin_names = pool.parts[0].record.origins
    by_origin = {origin_names[code]: scored.sample(origin == code) for code in np.unique(origin)}
    by_file = {
        name: scored.sample(pool.background & pool.of_part(index))
        for index, (name, file) in enumerate(jets.summary.files.items())
        if file.label == BACKGROUND
    }
    points = {
        name: PointResult(
            **dict(scored.rates(cut)),
            tag_rate_by_origin={kind: sample.rate(cut) for kind, sample in by_origin.items()},
            mistag_rate_by_file={file: sample.rate(cut) for file, sample in by_file.items()},
        )
        for name, cut in scored.cuts_of(tagger).items()
    }
    return TaggerResult(
        variant=tagger.name,
        classifier=performance(tagger, scored.contained, scored.background),
        top_tagging=performance(tagger, scored.matched, scored.background),
        calibrated=bool(main_cuts(tagger)),
        working_points=points,
        unscored_jets=int(np.isnan(scored.scores).sum()),
    )

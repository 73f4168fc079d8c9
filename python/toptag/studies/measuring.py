"""From a study's finished steps to its results."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toptag._base import PendingOutput
from toptag.arguments import Window
from toptag.arrays import Scores
from toptag.evaluation.correlations import input_correlations
from toptag.evaluation.figures import natural_cut, performance
from toptag.evaluation.held_out import HeldOutJets, Question
from toptag.evaluation.variations import compare_samples, compare_taggers
from toptag.jets.pool import Pool
from toptag.metrics.estimate import Estimate
from toptag.metrics.rates import clopper_pearson
from toptag.simulation.sample import DEFAULT_ENERGY
from toptag.studies.card import Simulation
from toptag.studies.datasets import Simulated, jet_files
from toptag.studies.plan import BinPlan, StudyPlan
from toptag.studies.results import BinResult, Figures, StudyTagger, TruthResult
from toptag.studies.steps import digest
from toptag.taggers.scored import ScoredJets, score_pool
from toptag.taggers.tagger import Tagger, load


@dataclass(frozen=True)
class MeasuredBin:
    result: BinResult
    taggers: Mapping[str, Tagger]
    nominal: Mapping[str, ScoredJets]
    herwig: Mapping[str, ScoredJets]


def _is_paper_s(simulation: Simulation) -> bool:
    is_changed = simulation.mpi or simulation.pile_up or simulation.card or simulation.b_quarks
    return simulation.energy == DEFAULT_ENERGY and simulation.detector != "CMS" and not is_changed


def _score(
    pool: Pool, dataset_keys: list[str], taggers: Mapping[str, Tagger], steps: Path
) -> dict[str, ScoredJets]:
    """Networks take long to run, so their outputs are steps too."""
    selection = hashlib.sha256(pool["key"].tobytes()).hexdigest()

    def cached_output(tagger: Tagger, pool: Pool, threads: int | None) -> Scores:
        path = steps / f"scores-{digest(tagger.network_identity, dataset_keys, selection)}.npy"
        if not path.exists():
            with PendingOutput(path) as pending, pending.open("wb") as file:
                np.save(file, tagger.network_scores(pool, threads))
        output: Scores = np.load(path)
        return output.reshape(len(pool), -1)

    return dict(
        zip(taggers, score_pool(pool, list(taggers.values()), None, cached_output), strict=True)
    )


def _figures(tagger: Tagger, signal: ScoredJets, background: ScoredJets) -> Figures:
    return Figures(
        classifier=performance(natural_cut(tagger), signal.contained, background.background),
        top_tagging=performance(natural_cut(tagger), signal.matched, background.background),
    )


def _describe(
    tagger: Tagger, imported: bool, nominal: ScoredJets, herwig: ScoredJets | None
) -> StudyTagger:
    manifest = tagger.manifest
    stages = {stage: manifest.provenance.get(stage, {}) for stage in ("network", "bdt")}
    inputs = manifest.bdt.inputs if manifest.bdt else ()
    return StudyTagger(
        variant=tagger.name,
        imported=imported,
        training_jets={stage: n["top"] + n["qcd"] for stage, n in stages.items() if "top" in n},
        epochs=len(manifest.network.history) or None if manifest.network else None,
        nominal=_figures(tagger, nominal, nominal),
        herwig_background=_figures(tagger, nominal, herwig) if herwig else None,
        ranking=manifest.bdt.ranking if manifest.bdt else {},
        correlations={
            label: {
                a: {
                    b: None if np.isnan(r) else round(r, 3)
                    for b, r in zip(inputs, row, strict=True)
                }
                for a, row in zip(inputs, matrix.tolist(), strict=True)
            }
            for label, matrix in (input_correlations(nominal, inputs) if inputs else {}).items()
        },
    )


def measure_bin(plan: StudyPlan, part: BinPlan) -> MeasuredBin:
    taggers = {name: load(path) for name, path in part.taggers.items()}
    datasets = part.datasets.get("test") or part.datasets["train"]
    is_mixture = part.settings.mixture and "test" not in part.datasets
    jets = HeldOutJets.of(
        jet_files(datasets), list(taggers.values()), Question(is_mixture=is_mixture)
    )
    nominal = _score(jets.pool, [dataset.key for dataset in datasets], taggers, plan.steps_folder)
    herwig = {}
    if varied := part.datasets.get("herwig"):
        pool = jets.variation(jet_files(varied), list(taggers.values()))
        herwig = _score(pool, [dataset.key for dataset in varied], taggers, plan.steps_folder)
    simulated = all(
        isinstance(dataset, Simulated) for pair in part.datasets.values() for dataset in pair
    )
    result = BinResult(
        pt=part.settings.pt,
        radius=part.settings.radius,
        like_paper=simulated and part.settings.leading and _is_paper_s(plan.card.simulation),
        contained=jets.summary.contained,
        matched=jets.summary.matched,
        background=jets.summary.background,
        taggers={
            name: _describe(
                tagger, name not in part.settings.taggers, nominal[name], herwig.get(name)
            )
            for name, tagger in taggers.items()
        },
        comparisons=compare_taggers(nominal),
        herwig=compare_samples(taggers, nominal, herwig) if herwig else None,
    )
    return MeasuredBin(result, taggers, nominal, herwig)


def measure_truth(plan: StudyPlan, pt: Window) -> TruthResult:
    shards = plan.scans[pt].counts()
    totals = {key: sum(counts[key] for counts in shards) for key in shards[0]}
    tops = totals.pop("found")
    efficiency = {}
    for radius, contained in totals.items():
        low, high = clopper_pearson(contained / tops, tops)
        efficiency[radius] = Estimate(value=contained / tops, low=low, high=high)
    return TruthResult(
        pt=pt, like_paper=_is_paper_s(plan.card.simulation), tops=tops, efficiency=efficiency
    )

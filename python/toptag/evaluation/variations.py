"""How taggers' figures change under another generator, and how they differ from each other."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from toptag.arrays import Floats
from toptag.evaluation.results import (
    RATIO_EFFICIENCIES,
    HardProcess,
    Ratios,
    StackingTest,
    VariationResult,
    Verdict,
)
from toptag.jets.pool import Pool
from toptag.metrics.bootstrap import Groups, LogRatio, log_rejections, replicate
from toptag.metrics.estimate import Estimate
from toptag.taggers.scored import ScoredJets
from toptag.taggers.tagger import Tagger

# Which signal and background each ratio's numerator takes.
VARIED = {
    "background": ("signal", "varied background"),
    "signal": ("varied signal", "background"),
    "both": ("varied signal", "varied background"),
}
VERDICT_TAIL = 0.025


def _nominal_groups(scored: Sequence[ScoredJets]) -> Groups:
    return {"signal": [s.contained for s in scored], "background": [s.background for s in scored]}


def compare_taggers(scored: Mapping[str, ScoredJets]) -> dict[str, dict[str, dict[str, Estimate]]]:
    """[a][b][efficiency]: a's rejection over b's, for each b that comes before a."""
    if len(scored) < 2:
        return {}

    def statistic(groups: Groups) -> Floats:
        pairs = zip(groups["signal"], groups["background"], strict=True)
        return np.array([log_rejections(*pair, RATIO_EFFICIENCIES) for pair in pairs])

    logs, names = replicate(_nominal_groups(list(scored.values())), statistic), list(scored)
    return {
        names[a]: {
            names[b]: {
                str(efficiency): (LogRatio(logs[a, e]) - LogRatio(logs[b, e])).estimate()
                for e, efficiency in enumerate(RATIO_EFFICIENCIES)
            }
            for b in range(a)
        }
        for a in range(1, len(names))
    }


def compare_samples(
    taggers: Mapping[str, Tagger],
    nominal: Mapping[str, ScoredJets],
    varied: Mapping[str, ScoredJets],
) -> VariationResult:
    """Varied over nominal figures, for whichever classes the varied jets have."""
    groups = dict(_nominal_groups(list(nominal.values())))
    for name, samples in _nominal_groups(list(varied.values())).items():
        if not samples[0].is_empty:
            groups[f"varied {name}"] = samples
    kinds = {kind: sides for kind, sides in VARIED.items() if set(sides) <= groups.keys()}
    cuts = [
        tagger.working_points or nominal[name].target_cuts() for name, tagger in taggers.items()
    ]

    def statistic(groups: Groups) -> Floats:
        """[tagger, nominal and then each kind, each efficiency and then each cut]"""
        rows = []
        for index, (signal_side, background_side) in product(
            range(len(cuts)), [("signal", "background"), *kinds.values()]
        ):
            signal, background = groups[signal_side][index], groups[background_side][index]
            shares = np.log([[signal.share(c), background.share(c)] for c in cuts[index].values()])
            rows.append(
                [
                    *log_rejections(signal, background, RATIO_EFFICIENCIES),
                    *(shares[:, 0] - shares[:, 1]),
                ]
            )
        return np.reshape(rows, (len(cuts), len(kinds) + 1, -1))

    logs = replicate(groups, statistic)
    ratios = {
        name: {
            kind: [
                LogRatio(new) - LogRatio(old)
                for new, old in zip(logs[t, k], logs[t, 0], strict=True)
            ]
            for k, kind in enumerate(kinds, 1)
        }
        for t, name in enumerate(taggers)
    }
    pools = [next(iter(scored.values())).pool for scored in (nominal, varied)]
    return VariationResult(
        contained=int(pools[1].contained.sum()),
        background=int(pools[1].background.sum()),
        hard_process=hard_process(*pools),
        ratios={
            name: {
                kind: _as_ratios(figures, list(own_cuts)) for kind, figures in ratios[name].items()
            }
            for name, own_cuts in zip(taggers, cuts, strict=True)
        },
        stacking=_test_stacks(taggers, ratios) if "background" in kinds else [],
    )


def _as_ratios(figures: Sequence[LogRatio], points: Sequence[str]) -> Ratios:
    estimates = iter(figure.estimate() for figure in figures)
    return Ratios(
        fixed_efficiency={str(efficiency): next(estimates) for efficiency in RATIO_EFFICIENCIES},
        fixed_cut=dict(zip(points, estimates, strict=True)),
    )


def hard_process(nominal: Pool, varied: Pool) -> HardProcess:
    """Whether the varied events are showers of the nominal ones, as far as their records tell."""
    labels = {part.record.label for part in varied.parts}
    records = [
        [
            each.generation or {}
            for part in pool.parts
            if part.record.label in labels
            for each in part.record.inputs
        ]
        for pool in (nominal, varied)
    ]
    if not (all(records) and all(records[0] + records[1])):
        return "unknown"
    ours, theirs = ({record.get("lhe_digest") for record in side} for side in records)
    if ours == theirs and None not in ours:
        return "shared"
    return "partly shared" if ours & theirs - {None} else "separate"


def verdict(network: LogRatio, stack: LogRatio) -> Verdict:
    """On the claim that stacking removes the network's dependence on the generator, at 95%."""
    if stack.sign(VERDICT_TAIL):
        return "refuted"
    direction = network.sign(VERDICT_TAIL)
    reduced = direction != 0 and (network - stack).sign(VERDICT_TAIL) == direction
    # A wide interval around 1 shows no independence.
    bounded = max(map(abs, stack.bounds(VERDICT_TAIL))) < abs(network.values[0])
    return "confirmed" if reduced and bounded else "cannot tell"


def _test_stacks(
    taggers: Mapping[str, Tagger], ratios: Mapping[str, Mapping[str, Sequence[LogRatio]]]
) -> list[StackingTest]:
    plain = {t.network_identity: name for name, t in taggers.items() if not t.variant.bdt}
    tests = []
    for name, tagger in taggers.items():
        if not (tagger.variant.bdt and tagger.network_identity in plain):
            continue
        network_name = plain[tagger.network_identity]
        for index, efficiency in enumerate(RATIO_EFFICIENCIES):
            network, stack = (ratios[each]["background"][index] for each in (network_name, name))
            tests.append(
                StackingTest(
                    stack=name,
                    network=network_name,
                    efficiency=efficiency,
                    network_ratio=network.estimate(),
                    stack_ratio=stack.estimate(),
                    stack_over_network=(stack - network).estimate(),
                    verdict=verdict(network, stack),
                )
            )
    return tests

"""How taggers' figures change under another generator, and how they differ from each other."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

from toptag.evaluation.results import (
    RATIO_EFFICIENCIES,
    HardProcess,
    Ratios,
    StackingTest,
    VariationResult,
    Verdict,
)
from toptag.jets.pool import Pool
from toptag.metrics.bootstrap import Groups, LogRatio, Replicas, log_shares, mistag_rate
from toptag.metrics.estimate import Estimate
from toptag.taggers.scored import ScoredJets
from toptag.taggers.tagger import Tagger

NOMINAL = ("signal", "background")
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

    names = list(scored)

    def measure(replicas: Replicas) -> dict[tuple[str, float], tuple[float, float]]:
        return {
            (name, efficiency): mistag_rate(signal, background, efficiency)
            for name, signal, background in zip(
                names, replicas["signal"], replicas["background"], strict=True
            )
            for efficiency in RATIO_EFFICIENCIES
        }

    mistags = log_shares(_nominal_groups(list(scored.values())), measure)
    return {
        a: {
            b: {
                str(efficiency): (mistags[b, efficiency] - mistags[a, efficiency]).estimate()
                for efficiency in RATIO_EFFICIENCIES
            }
            for b in names[:index]
        }
        for index, a in enumerate(names[1:], 1)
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
    cuts = {name: nominal[name].cuts_of(tagger) for name, tagger in taggers.items()}

    def measure(replicas: Replicas) -> dict[tuple[object, ...], tuple[float, float]]:
        shares: dict[tuple[object, ...], tuple[float, float]] = {}
        for index, name in enumerate(taggers):
            for sides, efficiency in product([NOMINAL, *kinds.values()], RATIO_EFFICIENCIES):
                signal, background = (replicas[side][index] for side in sides)
                shares[name, sides, efficiency] = mistag_rate(signal, background, efficiency)
            for side, (point, cut) in product(replicas, cuts[name].items()):
                shares[name, side, point] = replicas[side][index].share(cut)
        return shares

    shares = log_shares(groups, measure)

    def at_efficiency(name: str, kind: str, efficiency: float) -> LogRatio:
        return shares[name, NOMINAL, efficiency] - shares[name, kinds[kind], efficiency]

    def at_cut(name: str, kind: str, point: str) -> LogRatio:
        """The class that is not varied cancels, and so must add nothing to the interval."""
        share = {side: shares[name, side, point] for side in groups}
        if kind == "background":
            return share["background"] - share["varied background"]
        efficiency = share["varied signal"] - share["signal"]
        if kind == "signal":
            return efficiency
        return efficiency - (share["varied background"] - share["background"])

    def ratios(name: str, kind: str) -> Ratios:
        return Ratios(
            fixed_efficiency={
                str(efficiency): at_efficiency(name, kind, efficiency).estimate()
                for efficiency in RATIO_EFFICIENCIES
            },
            fixed_cut={point: at_cut(name, kind, point).estimate() for point in cuts[name]},
        )

    pools = [next(iter(scored.values())).pool for scored in (nominal, varied)]
    return VariationResult(
        contained=int(pools[1].contained.sum()),
        background=int(pools[1].background.sum()),
        hard_process=hard_process(*pools),
        ratios={name: {kind: ratios(name, kind) for kind in kinds} for name in taggers},
        stacking=_test_stacks(taggers, at_efficiency) if "background" in kinds else [],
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
    bounded = max(map(abs, stack.bounds(VERDICT_TAIL))) < abs(network.value)
    return "confirmed" if reduced and bounded else "cannot tell"


def _test_stacks(
    taggers: Mapping[str, Tagger], ratio: Callable[[str, str, float], LogRatio]
) -> list[StackingTest]:
    plain = {t.network_identity: name for name, t in taggers.items() if not t.manifest.bdt}
    tests = []
    for name, tagger in taggers.items():
        if not (tagger.manifest.bdt and tagger.network_identity in plain):
            continue
        network_name = plain[tagger.network_identity]
        for efficiency in RATIO_EFFICIENCIES:
            network, stack = (
                ratio(each, "background", efficiency) for each in (network_name, name)
            )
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

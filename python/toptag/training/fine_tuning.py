"""Whether fine-tuning has gained anything, on the validation jets."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from toptag.arrays import Floats
from toptag.formats.manifest import FineTuning
from toptag.metrics.bootstrap import Replicas, log_shares, mistag_rate
from toptag.metrics.estimate import Estimate
from toptag.metrics.rates import WeightedScores
from toptag.taggers.tagger import Tagger
from toptag.training.examples import Examples

# A small sample cannot show the far tail, which is what fine-tuning on it spoils first. So the new
# weights must lower the loss by so many standard errors.
CLEAR_GAIN = 2
# The rejection is compared at the lowest of these that so many background jets survive.
EFFICIENCIES, ENOUGH_SURVIVORS = (0.5, 0.7, 0.8, 0.9, 0.95), 25
# Single precision cannot tell the larger ones of two classes.
LARGEST_LOG_RATIO = 16


def logits_of(tagger: Tagger, examples: Examples, threads: int | None) -> Floats:
    """Of the examples' classes, over the background's."""
    pool = examples.pool
    ratios = tagger.log_ratios(pool, pool.offer, threads).astype(np.float64)
    columns = [tagger.column_of(label) for label in examples.task.classes[1:]]
    return np.pad(ratios[:, columns], ((0, 0), (1, 0))).clip(max=LARGEST_LOG_RATIO)


def shifted_losses(logits: Floats, examples: Examples) -> Floats:
    """After the best shift of each class, which calibration would make anyway."""
    rows, shares = np.arange(len(logits)), examples.weights / examples.weights.sum()

    def losses(shifts: Floats) -> Floats:
        each: Floats = -log_softmax(logits + np.append(0, shifts), axis=1)[rows, examples.targets]
        return each

    return losses(minimize(lambda shifts: shares @ losses(shifts), np.zeros(logits.shape[1] - 1)).x)


def compare(start: Tagger, tuned: Tagger, examples: Examples, threads: int | None) -> FineTuning:
    logits, keys = (
        [logits_of(each, examples, threads) for each in (start, tuned)],
        examples.pool["key"],
    )
    before, after = (shifted_losses(each, examples) for each in logits)
    events = np.unique(keys, return_inverse=True)[1]
    total, gains = float(examples.weights @ before), examples.weights * (before - after)
    gain = float(gains.sum()) / total
    error = (
        math.sqrt(np.square(np.bincount(events, gains - gain * examples.weights * before)).sum())
        / total
    )

    def samples(target: int) -> list[WeightedScores]:
        own = examples.targets == target
        return [
            WeightedScores(each[own, 1].astype(np.float32), examples.weights[own], keys[own])
            for each in logits
        ]

    groups = {"signal": samples(1), "background": samples(0)}

    def survivors(efficiency: float) -> int:
        pairs = zip(*groups.values(), strict=True)
        return int(min(qcd.count_passing(tops.cut_for(efficiency)) for tops, qcd in pairs))

    efficiency = next(
        (e for e in EFFICIENCIES if survivors(e) >= ENOUGH_SURVIVORS), EFFICIENCIES[-1]
    )

    def measure(replicas: Replicas) -> dict[int, tuple[float, float]]:
        pairs = zip(replicas["signal"], replicas["background"], strict=True)
        return {place: mistag_rate(*pair, efficiency) for place, pair in enumerate(pairs)}

    rates = log_shares(groups, measure)
    return FineTuning(
        loss_ratio=Estimate(value=1 - gain, low=1 - gain - error, high=1 - gain + error),
        efficiency=efficiency,
        rejection_ratio=(rates[0] - rates[1]).estimate(),
        is_kept=gain > CLEAR_GAIN * error,
    )

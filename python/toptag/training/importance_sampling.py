"""Importance sampling: which jets of a buffer are trained on, and with which weights."""

import numpy as np

from toptag.arrays import Floats, Indices, Scores

# A jet's gradient is about as large as its error. The power and the floor allow for errors that
# have changed since they were seen.
ERROR_POWER, FLOOR = 0.7, 0.01
# Times the mean. A network learns a heavy, hard jet by heart if it comes as often as it weighs.
MOST_DRAWS = 15


def remembered(before: Scores, now: Scores) -> Scores:
    """Each draw of a jet is smeared anew, and may offer less, so one error does not tell all.

    An error of 1 is that of a jet that has not been seen.
    """
    return np.where(before < 1, (before + now) / 2, now)


def sample_buffer(
    weights: Floats, errors: Scores | None, random: np.random.Generator, draws: int | None = None
) -> tuple[Indices, Floats]:
    """Rows in random order, and the weight of each draw. By default there is one for each jet.

    Without `errors`, each jet comes once. With each jet's |probability - label|, hard jets come
    often and easy ones seldom, under weights that leave the expected loss as it is, but for the few
    jets that reach MOST_DRAWS. Most jets are easy, so a batch then tells as much as a plain one of
    about five times its size.
    """
    count = len(weights)
    if errors is None:
        rows = random.permutation(count)
        return rows, weights[rows]
    expected = weights * (errors.astype(np.float64) ** ERROR_POWER + FLOOR)
    draws = draws or count
    scale = draws / expected.sum()
    shares = weights / np.where(expected > 0, expected * scale, np.inf) * (draws / count)
    expected = np.minimum(expected, MOST_DRAWS * expected.mean())
    expected *= draws / expected.sum()
    marks = np.arange(draws) + random.random()
    rows = random.permutation(np.cumsum(expected)[:-1].searchsorted(marks, "right"))
    return rows, shares[rows]

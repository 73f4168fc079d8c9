"""The jets that a model learns from."""

from dataclasses import dataclass

import numpy as np

from toptag._base import Error
from toptag.arrays import Floats, Mask, Targets
from toptag.jets.pool import Pool
from toptag.training.task import UNUSED, Task
from toptag.training.weights import training_weights


@dataclass(frozen=True)
class Examples:
    """Jets of a task's classes, with their training weights."""

    task: Task
    source: Pool
    chosen: Mask
    """Which jets of `source` they are."""
    targets: Targets
    weights: Floats

    @classmethod
    def of(
        cls, task: Task, pool: Pool, splits: tuple[str, ...], at_least: int, at_most: int | None
    ) -> "Examples":
        """From `splits`, with `at_least` jets of each class and `at_most` jets in all."""
        inside, targets = pool.in_split(*splits), task.targets(pool)
        chosen = inside & (targets != UNUSED)
        where = f"in the {' and '.join(splits)} split{'s' * (len(splits) > 1)}"
        for place in reversed(range(len(task.classes))):
            own = chosen & (targets == place)
            pool.require(own, at_least, f"{task.describe(place)} {where}")
            if at_most:
                rows = np.flatnonzero(own)
                shuffled = rows[np.argsort(pool["key"][rows], kind="stable")]  # Keys are hashes.
                chosen[shuffled[max(at_most // len(task.classes), at_least) :]] = False
        weights = training_weights(
            pool["pt"][chosen], targets[chosen], pool.weights[chosen], pool.samples()[chosen]
        )
        if not weights.any():
            raise Error(f"{pool.name}: the classes' jets share no pT range. Add more events.")
        weights *= task.weights_of(targets[chosen])
        weights /= weights.mean()
        chosen[chosen] = weights > 0
        return cls(task, pool, chosen, targets[chosen], weights[weights > 0])

    @property
    def pool(self) -> Pool:
        return self.source.select(self.chosen)

    def counts(self) -> dict[str, int]:
        return dict(zip(self.task.classes, np.bincount(self.targets).tolist(), strict=True))

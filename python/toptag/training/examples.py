"""The jets that a model learns from."""

from dataclasses import dataclass

import numpy as np

from toptag._kernels import Error
from toptag.arrays import Floats, Mask
from toptag.jets.pool import Pool
from toptag.training.weights import training_weights


@dataclass(frozen=True)
class Examples:
    """Contained top jets and background jets, with their training weights."""

    pool: Pool
    is_signal: Mask
    weights: Floats

    @classmethod
    def of(
        cls, pool: Pool, splits: tuple[str, ...], at_least: int, at_most: int | None
    ) -> "Examples":
        """From `splits`, with `at_least` jets of each class and `at_most` jets in all."""
        inside = pool.in_split(*splits)
        chosen = np.zeros(len(pool), dtype=bool)
        shuffled = np.argsort(pool["key"], kind="stable")  # Keys are hashes.
        for members in (pool.contained, pool.background):
            chosen[
                shuffled[(members & inside)[shuffled]][: at_most and max(at_most // 2, at_least)]
            ] = True
        pool = pool.select(chosen)
        where = f"in the {' and '.join(splits)} split{'s' * (len(splits) > 1)}"
        pool.require(pool.contained, at_least, f"contained top jets {where}")
        pool.require(pool.background, at_least, f"background jets {where}")
        weights = training_weights(pool["pt"], pool.contained, pool.weights)
        if not weights.any():
            raise Error(f"{pool.name}: the top and QCD jets share no pT range. Add more events.")
        used = weights > 0
        return cls(pool.select(used), pool.contained[used], weights[used])

    def counts(self) -> dict[str, int]:
        signal = int(np.count_nonzero(self.is_signal))
        return {"top": signal, "qcd": len(self.is_signal) - signal}

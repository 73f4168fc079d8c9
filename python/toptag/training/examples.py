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
    def of(cls, pool: Pool, splits: tuple[str, ...], at_least: int) -> "Examples":
        pool = pool.select(pool.in_split(*splits) & (pool.contained | pool.background))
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

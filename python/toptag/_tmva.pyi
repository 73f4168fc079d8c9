from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

def train_bdt(
    inputs: Sequence[str],
    values: NDArray[np.float32],
    is_signal: NDArray[np.bool],
    weights: NDArray[np.float64],
    xml: Path,
    progress: Callable[[int, int], None],
    /,
) -> list[float]: ...

"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
Floats = NDArray[np.float64]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool]
Keys = NDArray[np.uint64]
Indices = NDArray[np.int64]
Targets = NDArray[np.int8]
"""Each jet's place among the classes of a training."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FEATURES: tuple[str, ...]
CALO_FEATURE_COUNT: int
SPLITS: tuple[str, ...]
SPLIT_SHARES: dict[str, float]
WORKING_POINTS: tuple[str, ...]
DEFAULT_RADIUS: float
DEFAULT_MIN_PT: float
MAX_ABS_ETA: float
JET_FILE_FORMAT: int
TAGGER_FORMAT: int

class Error(Exception): ...

class PendingOutput:
    def __init__(self, target: str | os.PathLike[str], /) -> None: ...
    def __enter__(self) -> Path: ...
    def __exit__(self, *raised: object) -> None: ...

def instruction_set() -> str: ...
def split_of(keys: NDArray[np.uint64], /) -> NDArray[np.int8]: ...

"""LorentzNet beside the edge list, with each program held to AVX2, as on many cluster nodes.

ONNX Runtime has no such switch, so its own work on nodes keeps this processor's instructions. The
form in Torch is held in all its parts.
"""

import os
from unittest.mock import patch

from benchmarks.networks import compare

ONLY_AVX2 = {
    "TOPTAG_SIMD": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


def main() -> None:
    print("These programs are held to AVX2.\n")
    with patch.dict(os.environ, ONLY_AVX2):
        for task in ("inference", "training"):
            compare("gnn-trck", task)

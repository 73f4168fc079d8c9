import signal
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np

from toptag._kernels import JetViews

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
# Neutrinos and the detector take about 5% off the top's mass.
TOP_JET_MASS = 165
WINDOW = (450, 800)
INSTRUCTION_SETS = ("baseline", "avx2", "avx512", "avx512bf16")


def flat(column):
    return ak.to_numpy(ak.ravel(column))


def assert_same_jets(first, second, ignoring=()):
    assert first.columns == second.columns
    for name in set(first.columns) - set(ignoring):
        np.testing.assert_array_equal(flat(first[name]), flat(second[name]), err_msg=name)


def command(*arguments, **options):
    words = ["toptag", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, **options)


def views(*jets, view="eflow", radius=0.8):
    """Hand-made jets: each is (rows of pt, eta, phi, charge; rows of subjet eta, phi)."""
    rows = np.array([row for constituents, _ in jets for row in constituents]).reshape(-1, 4)
    axes = np.array([row for _, subjets in jets for row in subjets]).reshape(-1, 2)
    counts = np.array([[len(part) for part in jet] for jet in jets]).T
    none = np.empty(0)
    subjets = (counts[1], np.ones(len(axes)), *axes.T, none, none)
    return JetViews(view, radius, (counts[0], *rows.T, none), subjets, (0 * counts[0], *[none] * 5))


def hear_ctrl_c():
    """A shell starts its background jobs, and so perhaps these tests, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

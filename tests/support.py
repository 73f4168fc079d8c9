import signal
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

import toptag
from toptag._base import JetBatch

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
# Neutrinos and the detector take about 5% off the top's mass.
TOP_JET_MASS = 165
WINDOW = (450, 800)
INSTRUCTION_SETS = ("baseline", "avx2", "avx512", "avx512bf16")


def flat(column):
    return ak.to_numpy(ak.ravel(column))


def leaf(events, name):
    with uproot.open(events) as file:
        return flat(file["Delphes"][name].array())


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
    batch = JetBatch(view, radius, len(jets))
    batch.set(view, counts[0], dict(zip(("pt", "eta", "phi", "charge"), rows.T, strict=True)))
    batch.set(
        f"{view}_subjet",
        counts[1],
        {"pt": np.ones(len(axes)), "eta": axes[:, 0], "phi": axes[:, 1]},
    )
    return batch


def in_torch(tagger, jets):
    """The main score of the tagger's network, without the C++ core's runtime."""
    from toptag.nn.inference import TorchRunner

    batch = jets.batch(tagger.request(jets.offer))
    probabilities = TorchRunner(tagger.torch_network()).probabilities(batch, 2)
    return tagger.scorer.network_scores(batch, probabilities)[:, 0]


def friend(path):
    with uproot.open(path) as file:
        return file["toptag"].arrays()


def as_arrays(jets, **options):
    lists = (jets[f"eflow_{field}"] for field in ("pt", "eta", "phi", "charge"))
    return toptag.Jets.from_arrays(
        *lists, **{"bjets": (jets["bjet_eta"], jets["bjet_phi"])} | options
    )


def hear_ctrl_c():
    """A shell starts its background jobs, and so perhaps these tests, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

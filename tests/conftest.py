"""Samples that the tests share. The first worker that needs one simulates it."""

import os
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import toptag
from tests.support import SHARED, WINDOW
from toptag.simulation.detector import stock_card

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# Each core has a worker, so idle threads must not spin.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

# The tests of these files simulate and train little, unless they use a slow fixture.
QUICK_FILES = {
    "evaluation/test_variations",
    "formats/test_formats",
    "inputs/test_skims",
    "jets/test_arrays",
    "jets/test_clusters",
    "jets/test_extraction",
    "jets/test_network_inputs",
    "jets/test_saving",
    "jets/test_table",
    "jets/test_tracks",
    "metrics/test_metrics",
    "metrics/test_smooth_tables",
    "nn/test_lorentznet",
    "nn/test_resnet",
    "studies/test_cards",
    "taggers/test_folders",
    "taggers/test_friend_columns",
}
SLOW_FIXTURES = {"events", "busy_events"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = f"{item.path.parent.name}/{item.path.stem}"
        if name in QUICK_FILES and not SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("quick")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """With a folder that is kept, a build that cannot simulate can run the GPU's tests."""
    if kept := os.environ.get("TOPTAG_TEST_SAMPLES"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept).absolute()
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "store"
    folder.mkdir(exist_ok=True)
    return folder


def once(path, make):
    with FileLock(f"{path}.lock"):
        if not path.exists():
            make(output=path)
    return path


def simulated(path, process="top", pt=(550, 650), **options):
    """Unweighted, so that tests can count."""
    options = {"hard_range": "paper"} | options
    return once(path, lambda output: toptag.generate(process, pt=pt, output=output, **options))


@pytest.fixture(scope="session")
def events(store):
    return {
        label: simulated(store / f"{label}_events.root", label, events=2000, seed=seed)
        for seed, label in enumerate(("top", "qcd"))
    }


@pytest.fixture(scope="session")
def fresh_events(store):
    """Small files that no tagger has seen."""
    return {
        label: simulated(store / f"{label}_fresh.root", label, events=200, seed=seed)
        for seed, label in enumerate(("top", "qcd"), 10)
    }


def _extract(events, label, path, **options):
    once(
        path,
        lambda output: toptag.extract(events, label=label, pt=WINDOW, output=output, **options),
    )
    return toptag.Jets(path)


@pytest.fixture(scope="session")
def jets(events, store):
    """Top and QCD jets."""
    return [_extract(path, label, store / f"{label}.root") for label, path in events.items()]


@pytest.fixture(scope="session")
def fresh_jets(fresh_events, store):
    return [
        _extract(path, label, store / f"{label}_fresh_jets.root")
        for label, path in fresh_events.items()
    ]


@pytest.fixture(scope="session")
def rewritten(fresh_events, store):
    """The fresh top events as users may have stored them, by the name of the change."""

    def rewrite(output):
        output.mkdir()
        script = Path(__file__).parent / "reference" / "rewrite_events.C"
        call = f'{script}("{fresh_events["top"]}", "{output}")'
        subprocess.run(["root", "-l", "-b", "-q", call], check=True)

    folder = once(store / "rewritten", rewrite)
    return lambda name: folder / f"{name}.root"


@pytest.fixture(scope="session")
def trained(jets, store):
    """Any tagger by name, trained on first use. Stacks reuse the plain network."""

    def train(name, output):
        network, _, bdt = name.partition("+")
        options = {"network": get(network)} if bdt else {}
        if not bdt and not name.startswith("bdt"):
            options = {"epochs": 2, "max_jets": 400, "batch_size": 16}
        if name == "swift":
            options = {"epochs": 3, "batch_size": 64}
        toptag.train(name, jets, output=output, **options)

    def get(name):
        return toptag.load(once(store / name, lambda output: train(name, output)))

    return get


@pytest.fixture(scope="session")
def tracked_jets(events, store):
    """By label, with smeared impact parameters."""
    bosons = {
        label: simulated(store / f"{label}_events.root", process, events=count, seed=seed)
        for seed, (label, process, count) in enumerate(
            (("w", "w", 300), ("z", "z", 300), ("h", "higgs", 500)), 20
        )
    }
    return {
        label: _extract(path, label, store / f"{label}_tracked.root", track_resolution="cms")
        for label, path in (events | bosons).items()
    }


@pytest.fixture(scope="session")
def versatile(tracked_jets, store):
    """A swift with tracks, bosons and p-values. The last come from QCD jets of their own."""

    def make(output):
        options = {"epochs": 3, "batch_size": 64, "output": store / "uncalibrated"}
        trained = toptag.train("swift", tracked_jets.values(), **options)
        more = simulated(store / "more_qcd_events.root", "qcd", events=1800, seed=25)
        qcd = _extract(more, "qcd", store / "more_qcd.root", track_resolution="cms")
        toptag.calibrate(trained, qcd, output=output)

    return toptag.load(once(store / "versatile", make))


@pytest.fixture(scope="session")
def lhe_file(store):
    """Hadronic ttbar with uneven weights, gzipped."""
    from tests.reference.lhe_writer import write_lhe

    return once(store / "ttbar.lhe.gz", lambda output: write_lhe(output, 120))


@pytest.fixture(scope="session")
def stock_events(store):
    """Top events with all the branches of the stock ATLAS card."""
    return simulated(store / "stock.root", events=150, seed=30, card=stock_card("ATLAS"))


@pytest.fixture(scope="session")
def busy_events(store):
    """The same top events with MPI, by their number of pile-up collisions."""
    options = {"pt": (600, 700), "events": 80, "seed": 40, "mpi": True}
    return {n: simulated(store / f"busy{n}.root", pile_up=n, **options) for n in (0, 50)}


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside files in ../shared/data, which are not part of toptag")
    return SHARED

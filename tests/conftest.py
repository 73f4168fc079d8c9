"""Samples that the tests share. All are simulated here, once a run."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

import toptag
from tests.reference.lhe_writer import write_lhe
from tests.support import SHARED, WINDOW
from toptag.simulation.detector import stock_card

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="session")
def events(store):
    return {
        label: toptag.generate(
            label, pt=(550, 650), events=2000, seed=seed, output=store / f"{label}_events.root"
        ).path
        for seed, label in enumerate(("top", "qcd"))
    }


@pytest.fixture(scope="session")
def fresh_events(store):
    """Small files that no tagger has seen."""
    return {
        label: toptag.generate(
            label, pt=(550, 650), events=200, seed=seed, output=store / f"{label}_fresh.root"
        ).path
        for seed, label in enumerate(("top", "qcd"), 10)
    }


def _extract(files, store, suffix):
    return [
        toptag.extract(path, label=label, pt=WINDOW, output=store / f"{label}{suffix}.root")
        for label, path in files.items()
    ]


@pytest.fixture(scope="session")
def jets(events, store):
    """Top and QCD jets."""
    return _extract(events, store, "")


@pytest.fixture(scope="session")
def fresh_jets(fresh_events, store):
    return _extract(fresh_events, store, "_fresh_jets")


@pytest.fixture(scope="session")
def rewritten(fresh_events, store):
    """The fresh top events as users may have stored them, by the name of the change."""
    folder = store / "rewritten"
    folder.mkdir()
    script = Path(__file__).parent / "reference" / "rewrite_events.C"
    call = f'{script}("{fresh_events["top"]}", "{folder}")'
    subprocess.run(["root", "-l", "-b", "-q", call], check=True)
    return lambda name: folder / f"{name}.root"


@pytest.fixture(scope="session")
def trained(jets, store):
    """Any tagger by name, trained on first use. Stacks reuse the plain network."""

    def get(name):
        folder = store / name
        if not folder.exists():
            network, _, bdt = name.partition("+")
            options = {"network": get(network)} if bdt else {}
            if not bdt and not name.startswith("bdt"):
                options = {"epochs": 2, "max_jets": 400, "batch_size": 16}
            if name == "swift":
                options = {"epochs": 3, "batch_size": 64}
            toptag.train(name, jets, output=folder, **options)
        return toptag.load(folder)

    return get


@pytest.fixture(scope="session")
def lhe_file(store):
    """Hadronic ttbar with uneven weights, gzipped."""
    write_lhe(store / "ttbar.lhe.gz", 120)
    return store / "ttbar.lhe.gz"


@pytest.fixture(scope="session")
def stock_events(store):
    """Top events with all the branches of the stock ATLAS card."""
    card, output = stock_card("ATLAS"), store / "stock.root"
    return toptag.generate("top", pt=(550, 650), events=150, seed=30, card=card, output=output).path


@pytest.fixture(scope="session")
def busy_events(store):
    """The same top events with MPI, by their number of pile-up collisions."""
    options = {"pt": (600, 700), "events": 80, "seed": 40, "mpi": True}
    return {
        count: toptag.generate("top", pile_up=count, output=store / f"busy{count}.root", **options).path
        for count in (0, 50)
    }


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the outside files in ../shared/data, which are not part of toptag")
    return SHARED

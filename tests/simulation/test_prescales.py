"""Weighted samples against plain ones. Each comparison allows 3.5 standard errors.

Another processor's rounding can give other events, so the precision asked for has a margin too.
"""

import numpy as np
import pytest

import toptag
from benchmarks.prescales.closure import REFERENCE
from tests.conftest import simulated
from tests.support import assert_same_jets, leaf
from toptag.jets.pool import Pool
from toptag.jets.pool_checks import require_physical_weights
from toptag.simulation.generation import simulate
from toptag.simulation.prescale import Aim
from toptag.simulation.processes import PROCESSES
from toptag.simulation.programs import Programs
from toptag.simulation.sample import Sample, Shard
from toptag.simulation.shard import EVENTS_FILE, ShardJob

PT = (550, 650)
pytestmark = pytest.mark.slow


def xsec(events):
    return toptag.info(events)["generation"]["xsec_pb"]


def total(weights, keys):
    """With its error."""
    by_event = np.bincount(np.unique(keys, return_inverse=True)[1], weights)
    return np.array([by_event.sum(), np.linalg.norm(by_event)])


def assert_agree(first, second, precision):
    error = np.hypot(first[1], second[1])
    assert abs(first[0] - second[0]) < 3.5 * error
    assert error < precision * second[0]


def scatterings(events, low=600, high=800):
    """The cross section of hard processes that no sample leaves out."""
    weights, scale = leaf(events, "Event.Weight"), leaf(events, "Event.Scale")
    inside = (low < scale) & (scale < high)
    return total(inside * weights * xsec(events) / weights.sum(), leaf(events, "Event.X1"))


def leading(events, folder, pt=PT):
    output = folder / f"{events.stem}_jets.root"
    return toptag.extract(
        events, label="qcd", pt=pt, leading=True, xsec=xsec(events), output=output
    )


def picobarns(jets, mask=True):
    return total(jets["weight"] * mask, jets["key"])


@pytest.fixture(scope="module")
def weighted(store):
    return simulated(store / "weighted.root", "qcd", events=2500, seed=50, hard_range="wide")


@pytest.fixture(scope="module")
def enriched(store):
    options = {"events": 2500, "seed": 51, "hard_range": "wide", "enrich": True}
    return simulated(store / "enriched.root", "qcd", **options)


def test_weights_give_the_scatterings_their_cross_section(events, weighted):
    assert_agree(scatterings(weighted), scatterings(events["qcd"]), 0.11)


def test_the_default_has_the_jets_that_radiation_lifts(events, weighted, tmp_path):
    jets = leading(weighted, tmp_path)
    is_lifted = leaf(weighted, "Event.Scale")[jets["entry"]] < 0.8 * PT[0]
    assert 0.14 < np.average(is_lifted, weights=jets["weight"]) < 0.32
    assert_agree(picobarns(jets, ~is_lifted), picobarns(leading(events["qcd"], tmp_path)), 0.1)
    assert np.median(jets["weight"]) == jets["weight"].min()


def test_an_enriched_sample_has_the_same_spectra_and_many_more_mistags(
    weighted, enriched, tmp_path
):
    plain, rich = (leading(each, tmp_path) for each in (weighted, enriched))
    tagger = toptag.load("default")
    cuts = [
        (lambda jets: jets["pt"] < 590, 0.22),
        (lambda jets: jets["pt"] >= 590, 0.22),
        (lambda jets: jets["mass"] < 120, 0.22),
        (lambda jets: jets["mass"] >= 120, 0.3),
        (lambda jets: tagger.score(jets) > 0.3, 0.5),
    ]
    for cut, precision in cuts:
        assert_agree(picobarns(rich, cut(rich)), picobarns(plain, cut(plain)), precision)
    assert np.sum(tagger.score(rich) > 0.7) > 4 * np.sum(tagger.score(plain) > 0.7)


@pytest.mark.filterwarnings("error")
def test_events_that_share_a_shower_are_one_event_but_no_duplicates(enriched, tmp_path):
    jets = leading(enriched, tmp_path)
    showers = leaf(enriched, "Event.X1")[jets["entry"]]
    pairs = set(zip(showers, jets["key"], strict=True))
    assert len(pairs) == len(set(showers)) == len(set(jets["key"])) < 0.7 * len(jets)
    assert len(set(jets["pt"])) > 0.99 * len(jets)
    Pool.open(jets)


def test_small_files_of_one_sample_pool_and_other_windows_do_not(tmp_path):
    def jets(seed, events, pt):
        path = tmp_path / f"{seed}.root"
        toptag.generate("qcd", pt=pt, events=events, seed=seed, enrich=True, output=path)
        return toptag.extract(path, label="qcd", pt=(500, 1500), output=tmp_path / f"j{seed}.root")

    parts = [jets(1, 60, PT), jets(2, 20, PT), jets(3, 60, (1200, 1400))]
    require_physical_weights(parts[:2])
    with pytest.raises(toptag.Error, match="different samples"):
        require_physical_weights(parts)


def test_a_yield_below_the_simulated_window_is_warned_of(weighted, tmp_path):
    with pytest.warns(match="simulated for jets from 550 GeV"):
        leading(weighted, tmp_path, pt=(500, 650))


def test_a_flat_sample_fills_its_window_under_true_weights(events, tmp_path):
    made = toptag.generate(
        "qcd", pt=(400, 2500), events=1000, seed=1, flat=True, output=tmp_path / "e.root"
    )
    counts = np.histogram(leading(made.path, tmp_path, (400, 2500))["pt"], [400, 740, 1360, 2500])
    assert counts[0].min() > 0.4 * counts[0].max()
    assert_agree(scatterings(made.path), scatterings(events["qcd"]), 0.2)


@pytest.mark.parametrize("process", ["top", "higgs"])
def test_a_shard_s_short_record_gives_the_same_jets(tmp_path, process):
    sample, jets = Sample(process, PT, aim=Aim((0.8,)), mpi=process == "top"), []
    for is_short in (False, True):
        folder = tmp_path / str(is_short)
        folder.mkdir()
        with Programs() as programs:
            simulate(ShardJob(sample, Shard(1, 60), folder, programs, is_short))
        label = {"higgs": "h"}.get(process, process)
        options = {"label": label, "pt": (300, 900), "output": folder / "jets.root"}
        jets.append(toptag.extract(folder / EVENTS_FILE, **options))
    assert_same_jets(*jets)
    assert jets[1]["contained"].sum() > 20
    assert len(leaf(folder / EVENTS_FILE, "Particle.PID")) < 60 * 100


def test_herwig_s_weights_give_the_scatterings_their_cross_section(tmp_path):
    wide, plain = (
        toptag.generate(
            "qcd",
            pt=PT,
            events=100,
            seed=1,
            shower="herwig",
            hard_range=name,
            output=tmp_path / name,
        )
        for name in ("wide", "paper")
    )
    # A weight tells its event's pT, and that above 440 GeV nearly is the paper's range.
    weights = leaf(wide.path, "Event.Weight")
    inside = weights < (PT[0] / 440) ** 5
    ours = total(inside * weights * wide.xsec / weights.sum(), np.arange(100))
    assert weights.max() > 20
    assert_agree(ours, [plain.xsec, 0], 0.25)


def test_the_yield_is_that_of_a_wide_run(tmp_path):
    (tmp_path / "wide.cmnd").write_text("\n".join(PROCESSES["qcd"].settings) + REFERENCE)
    wide = toptag.generate(
        pythia=tmp_path / "wide.cmnd", events=24_000, seed=1, output=tmp_path / "wide.root"
    )
    ours = toptag.generate("qcd", pt=PT, events=8000, seed=2, output=tmp_path / "ours.root")
    assert_agree(*(picobarns(leading(each.path, tmp_path)) for each in (ours, wide)), 0.06)

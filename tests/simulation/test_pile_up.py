"""Pile-up: the minimum-bias collisions, the detectors that add them, and what is recorded."""

import math
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import numpy as np
import pytest
import uproot
from hypothesis import given
from hypothesis import strategies as st

import toptag
from tests.support import command, flat
from toptag.simulation import minimum_bias
from toptag.simulation.delphes_card import Merger
from toptag.simulation.detector import stock_card
from toptag.simulation.generation import simulate
from toptag.simulation.programs import Programs
from toptag.simulation.sample import Sample, Shard, plan_shards
from toptag.simulation.shard import EVENTS_FILE, ShardJob

WINDOW = (550, 650)
OPTIONS = {"pt": WINDOW, "events": 20, "seed": 3}
JET = ("PT", "Eta", "Phi", "BTag")
MERGER = """
add ExecutionPath Soft
module PileUpMerger Soft {
  set MeanPileUp [expr 2 * 4]
  set VertexDistributionFormula {exp(-t^2/160e-12^2/2) * exp(-z^2/0.053^2/2)}
}
"""
WRITER = "add ExecutionPath W\nmodule TreeWriter W { add Branch Soft/vertices Vertex Vertex }"


def leaves(path, *names):
    with uproot.open(path) as file:
        return [file["Delphes"][name].array() for name in names]


@pytest.fixture(scope="module")
def pair(store):
    """The same top events without pile-up and with 50 collisions."""
    return [
        toptag.generate("top", pile_up=mean, output=store / f"pair_{mean}.root", **OPTIONS).path
        for mean in (0, 50)
    ]


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card.tcl").write_text(MERGER + WRITER)
    return tmp_path / "card.tcl"


def test_the_hard_events_stay_and_only_the_detector_sees_pile_up(pair):
    for calm, busy in zip(*(leaves(p, "Particle.PID", "Particle.Px") for p in pair), strict=True):
        assert ak.array_equal(calm, busy)
    calm, busy = map(toptag.info, pair)
    assert sorted(calm["branches"]) == sorted(busy["branches"])
    assert "pile_up" not in calm["generation"]
    assert busy["generation"] == calm["generation"] | {"pile_up": 50, "minimum_bias": "toptag"}


def test_pile_up_tracks_are_kept_and_flagged(pair):
    found, true = map(flat, leaves(pair[1], "EFlowTrack.IsRecoPU", "EFlowTrack.IsPU"))
    assert 10 < true.sum() / 50 / OPTIONS["events"] < 30
    assert found[true == 1].mean() > 0.98
    assert not found[true == 0].any()


def test_small_jets_are_corrected_and_tagged(pair):
    calm, busy = (
        ak.zip(dict(zip(JET, leaves(path, *(f"Jet.{name}" for name in JET)), strict=True)))
        for path in pair
    )
    one, other = ak.unzip(ak.cartesian([calm[(calm.PT < 150) & (calm.PT > 30)], busy]))
    is_same = np.hypot(one.Eta - other.Eta, one.Phi - other.Phi) < 0.15
    assert abs(np.median(flat((other.PT - one.PT)[is_same]))) < 8
    # Without the correction, an event would have dozens of jets above 20 GeV.
    assert ak.count(busy.PT) < 2.5 * ak.count(calm.PT)
    assert ak.sum(busy.BTag) >= 8


def test_the_cms_detector_takes_pile_up(tmp_path):
    sample = Sample("qcd", WINDOW, stock_detector="CMS", pile_up=20)
    with Programs() as programs:
        simulate(ShardJob(sample, Shard(1, 3), tmp_path, programs))
    assert flat(*leaves(tmp_path / EVENTS_FILE, "EFlowTrack.IsRecoPU")).mean() > 0.5
    assert not list(tmp_path.glob("*.pileup"))


def test_the_option_sets_a_card_s_mean_and_a_missing_file_is_supplied(card, lhe_file, tmp_path):
    def collisions(path):
        return ak.mean(ak.num(*leaves(path, "Vertex.Z"))) - 1

    with pytest.warns(UserWarning, match="MinBias.pileup, was not found"):
        own = toptag.generate("qcd", card=card, output=tmp_path / "own.root", **OPTIONS)
    assert toptag.info(own)["generation"]["pile_up"] == 8
    assert collisions(own.path) == pytest.approx(8, abs=2.5)
    for mean in (0, 30):
        output = tmp_path / f"{mean}.root"
        options = ["--lhe", lhe_file, "--events", 20, "--seed", 1, "--card", card]
        command("generate", "top", *options, "--pile-up", mean, "-o", output)
        assert toptag.info(output)["generation"]["pile_up"] == mean
        assert collisions(output) == pytest.approx(mean, rel=0.15)


def test_a_card_s_own_file_is_used_unless_the_option_is_given(card):
    (own := card.with_name("MinBias.pileup")).touch()
    kept, changed = Sample("top", WINDOW, card), Sample("top", WINDOW, card, pile_up=20)
    assert (kept.card_inputs, kept.supplied_mergers) == ((("Soft::PileUpFile", own),), ())
    assert (changed.card_inputs, changed.supplied_mergers) == ((), (Merger("Soft", 20),))


@pytest.mark.parametrize("mean", [-1, 1001, math.nan, math.inf, True, "50"])
def test_an_absurd_mean_is_refused(mean):
    with pytest.raises(toptag.Error, match="not a number from 0 to 1000"):
        Sample("top", WINDOW, pile_up=mean)


def test_a_mean_needs_exactly_one_merger(card):
    with pytest.raises(toptag.Error, match=r"ATLAS\.tcl: the card runs no PileUpMerger"):
        Sample("top", WINDOW, stock_card("ATLAS"), pile_up=50)
    assert not Sample("top", WINDOW, stock_card("ATLAS"), pile_up=0).mergers
    card.write_text(MERGER + MERGER.replace("Soft", "Softer"))
    with pytest.raises(toptag.Error, match="2 pile-up mergers"):
        Sample("top", WINDOW, card, pile_up=50)


@given(st.integers(1, 10**7), st.floats(0.01, 1000))
def test_the_blocks_grow_with_the_sample_and_do_not_depend_on_its_seed(events, mean):
    one, other = (
        [minimum_bias.block_numbers(shard, mean) for shard in plan_shards(events, seed)]
        for seed in (0, 77)
    )
    assert one == other
    assert all(0 < len(numbers) == len(set(numbers)) for numbers in one)
    assert sum(map(len, one)) <= len(one) + events * mean / 10_000


def test_jobs_share_a_block_without_hard_collisions(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPTAG_CACHE", str(tmp_path))
    monkeypatch.setattr(minimum_bias, "BLOCK_COLLISIONS", 100)
    monkeypatch.setattr(minimum_bias, "MAX_PT", 2)

    def write(name):
        with Programs() as programs:
            minimum_bias.write_collisions(tmp_path / name, 0.9, [0], math.inf, programs)
        return (tmp_path / name).read_bytes()

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(write, "ab")
    [block] = (tmp_path / "minimum-bias").iterdir()
    assert one == other == block.read_bytes()
    px, py, pz, _ = np.concatenate(minimum_bias.read_collisions(block))["momentum"].T
    assert 1 < np.hypot(px, py).max() <= 2
    assert 300 < np.abs(pz).max() <= 450
    block.write_bytes(one[:-100])
    with pytest.raises(toptag.Error, match=r"damaged\. Delete the file"):
        write("c")

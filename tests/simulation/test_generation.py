import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toptag
from tests.support import leaf
from toptag.simulation.detector import stock_card
from toptag.simulation.sample import SEED_COUNT, plan_shards

seeds = st.integers(0, SEED_COUNT - 1)


@given(st.integers(1, 10**10), seeds, st.integers(1, 3))
def test_shards_cover_the_events_and_are_never_shared(events, seed, step):
    shards = plan_shards(events, seed)
    own = {shard.seed for shard in shards}
    assert sum(shard.events for shard in shards) == events
    assert min(shard.events for shard in shards) > 0
    assert len(own) == len(shards)
    assert 0 < min(own) <= max(own) <= 900_000_000
    assert not own & {shard.seed for shard in plan_shards(events, (seed + step) % SEED_COUNT)}


def test_the_recorded_seed_repeats_the_events_on_any_core_count(tmp_path):
    options = {"pt": (550, 650), "events": 120}
    drawn = toptag.generate("qcd", output=tmp_path / "a.root", threads=2, **options)
    seed = toptag.info(drawn)["generation"]["seed"]
    again = toptag.generate("qcd", output=tmp_path / "b.root", threads=1, seed=seed, **options)
    np.testing.assert_array_equal(leaf(drawn.path, "Tower.ET"), leaf(again.path, "Tower.ET"))
    assert len(set(leaf(drawn.path, "Event.X1"))) == 120


def test_the_samples_are_the_defined_ones(events):
    needed = {"Event", "Tower", "EFlowTrack", "EFlowPhoton", "EFlowNeutralHadron", "Jet"}
    needed |= {"Electron", "Muon", "MissingET"}
    for label, path in events.items():
        branches = {entry.split()[0] for entry in toptag.info(path)["branches"]}
        assert branches == needed | ({"Particle"} if label == "top" else set())
    incoming = np.abs(np.r_[leaf(events["qcd"], "Event.ID1"), leaf(events["qcd"], "Event.ID2")])
    assert set(incoming) == {1, 2, 3, 4, 21}
    assert 1000 < toptag.info(events["qcd"])["generation"]["xsec_pb"] < 2000


def test_mpi_and_energy_take_effect(fresh_events, tmp_path):
    busy = toptag.generate(
        "qcd", pt=(550, 650), events=30, seed=1, mpi=True, output=tmp_path / "a.root"
    )
    assert (
        len(leaf(busy.path, "Tower.ET")) / 30
        > 1.3 * len(leaf(fresh_events["qcd"], "Tower.ET")) / 200
    )
    low = toptag.generate(
        "qcd", pt=(550, 650), events=30, seed=1, energy=7, output=tmp_path / "b.root"
    )
    assert low.xsec < busy.xsec / 4


def test_a_card_saved_on_windows_with_a_sourced_file(tmp_path):
    (tmp_path / "base.tcl").write_text(stock_card("ATLAS").read_text())
    (tmp_path / "my card.tcl").write_text(
        "# é\nsource base.tcl\n", encoding="utf-8-sig", newline="\r\n"
    )
    made = toptag.generate(
        "top", pt=(550, 650), events=3, card=tmp_path / "my card.tcl", output=tmp_path / "e.root"
    )
    assert "GenJet (Jet)" in toptag.info(made)["branches"]


def test_a_failing_generator_shows_its_log(tmp_path):
    (tmp_path / "bad.tcl").write_text("module Nonsense Step {}\nset ExecutionPath Step\n")
    with pytest.raises(toptag.Error, match=r"(?s)last lines of its log.*Nonsense"):
        toptag.generate(
            "top", pt=(550, 650), events=500, card=tmp_path / "bad.tcl", output=tmp_path / "e.root"
        )
    assert [path.name for path in tmp_path.iterdir()] == ["bad.tcl"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"energy": 1}, "cannot make jets"),
        ({"energy": 13000}, "in TeV, not GeV"),
        ({"energy": 900}, "in TeV, not GeV"),
        ({"energy": float("nan")}, "in TeV"),
        ({"pt": (0.55, 0.65)}, "in GeV, not TeV"),
        ({"pt": (550_000, 650_000)}, "cannot make jets of 550000 GeV"),
        ({"seed": -1}, "seed"),
        ({"events": 0}, "1 or more"),
        ({"card": "no.tcl"}, "no such"),
    ],
)
def test_impossible_requests(tmp_path, options, message):
    with pytest.raises(toptag.Error, match=message):
        toptag.generate(
            "top", **{"pt": (550, 650), "events": 5, "output": tmp_path / "e.root"} | options
        )

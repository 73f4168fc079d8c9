"""Every anti-kT jet, however soft, against FastJet's."""

import subprocess

import numpy as np
import pytest

from benchmarks import antikt
from benchmarks.baselines.programs import antikt_jets
from tests.support import INSTRUCTION_SETS
from toptag._base import instruction_set

RADII = (0.1, 0.4, 0.8, 2.0)


def scattered(random, size=None):
    size = size or random.choice([1, 2, 3, 7, 8, 9, 17, 60, 200, 400])
    pt = np.exp(random.uniform(-2, 6, size))
    return np.c_[pt, random.uniform(-5, 5, size), random.uniform(-np.pi, np.pi, size)]


def wrapped(event):
    event[:, 2] = (event[:, 2] + np.pi) % (2 * np.pi) - np.pi
    return event


def across_the_seam(random):
    event = scattered(random) * [1, 0.5, 0.2] + [0, 0, random.choice([0, np.pi])]
    wrapped(event)[:3, 2] = [np.pi, -np.pi, 0][: len(event)]
    return event


def collinear(random):
    event = scattered(random)
    event[:, 1:] = random.choice(event[: len(event) // 4 + 1, 1:], len(event))
    return event


def nearly_collinear(random):
    event = collinear(random)
    return wrapped(event + random.normal(0, 1e-5, event.shape))


def identical(random):
    event = scattered(random)
    return random.choice(event[: len(event) // 2 + 1], len(event))


def far_forward(random):
    return scattered(random) * [1, 0.8, 1] + [0, random.choice([-5, 5]), 0]


def extreme_pt(random):
    event = scattered(random)
    event[:, 0] = 10 ** random.uniform(-20, 8, len(event))
    return event


def on_a_grid(random):
    """Like towers whose centres are not smeared: many distances are equal."""
    event = scattered(random) * [1, 0.5, 0.3]
    event[:, 1:] = np.round(event[:, 1:] * 8) / 8
    return event


def equal_pt(random):
    event = scattered(random)
    event[:, 0] = random.choice([1, 2, 4], len(event))
    return event


UNAMBIGUOUS = (
    scattered,
    across_the_seam,
    collinear,
    nearly_collinear,
    identical,
    far_forward,
    extreme_pt,
)


def events_of(make, count=100):
    random = np.random.default_rng(14)
    return [make(random) for _ in range(count)]


def first_of_its_jet(rows):
    """The same for two clusterings if their jets have the same particles, whatever their ranks."""
    _, first, jet = np.unique(rows[:, 0], return_index=True, return_inverse=True)
    return first[jet].tolist()


@pytest.mark.parametrize(("view", "radius"), antikt.CASES)
def test_real_events(fresh_events, view, radius):
    for events in antikt.read(list(fresh_events.values()), view):
        assert min(map(len, events)) > 10
        assert antikt_jets(events, radius).differing() == []


@pytest.mark.parametrize("make", UNAMBIGUOUS)
@pytest.mark.parametrize("radius", RADII)
def test_random_events(make, radius):
    assert antikt_jets(events_of(make), radius).differing() == []


@pytest.mark.parametrize("make", [on_a_grid, equal_pt])
@pytest.mark.parametrize("radius", [0.3, 0.8])
def test_ties(make, radius):
    """Where a tie decides, so do rounding and order in FastJet. A nudge must then give our jets."""
    events, random = events_of(make), np.random.default_rng(0)
    found = antikt_jets(events, radius)
    decided_by_ties = 0
    for event, ours, theirs in zip(events, found.ours, found.fastjets, strict=True):
        if first_of_its_jet(ours) == first_of_its_jet(theirs):
            continue
        decided_by_ties += 1
        nudged = [wrapped(event + random.normal(0, 1e-6, event.shape)) for _ in range(300)]
        possible = np.array([*map(first_of_its_jet, antikt_jets(nudged, radius).fastjets)])
        # A large event has several such ties, which one nudge will not all break our way.
        assert (possible == first_of_its_jet(ours)).any(axis=0).all()
    assert decided_by_ties < 5


def test_the_comparison_sees_wrong_momenta_and_ranks():
    found = antikt_jets(3 * [np.array([[9, 0, 0], [1, 2, 0]])], 0.5)
    found.ours[1][0, 3] += 1e-9
    found.ours[2][:, 0] = [1, 0]
    assert found.differing() == [1, 2]


def test_particles_just_the_radius_apart_stay_apart():
    events = [np.array([[9, 0, 0], [1, eta, 0]]) for eta in (0.5, 0.4999999)]
    found = antikt_jets(events, 0.5)
    assert found.differing() == []
    assert [event[:, 0].tolist() for event in found.ours] == [[0, 1], [0, 0]]


def test_empty_and_busy_events():
    random = np.random.default_rng(0)
    events = [np.zeros((0, 3)), *(scattered(random, size) for size in (1000, 3000, 15_000, 15_001))]
    assert antikt_jets(events, 0.8).differing() == []


@pytest.mark.parametrize("name", INSTRUCTION_SETS[: INSTRUCTION_SETS.index(instruction_set())])
def test_older_processors_give_the_same_bits(monkeypatch, name):
    events = [e for make in (*UNAMBIGUOUS, on_a_grid, equal_pt) for e in events_of(make, 40)]
    expected = np.concatenate(antikt_jets(events, 0.8).ours)
    monkeypatch.setenv("TOPTAG_SIMD", name)
    np.testing.assert_array_equal(np.concatenate(antikt_jets(events, 0.8).ours), expected)


BUSY_MACRO = """
#include <toptag/toptag.hpp>
void busy() {
  toptag::Event event;
  for (int i = 0; i < 16000; ++i) event.tower.push_back({1e-3, i / 125 / 16.f - 4, i % 125 / 20.f});
  event.tower.push_back({500, 0, 0});
  toptag::JetDefinition definition;
  definition.pile_up = toptag::PileUp::keep;
  for (const auto& jet : toptag::find_jets(event, definition)) printf("pT %.1f", jet.momentum.pt);
}
"""


def test_a_busy_event_reaches_our_own_fastjet_beside_that_of_delphes(tmp_path):
    (tmp_path / "busy.C").write_text(BUSY_MACRO)
    words = ["root", "-l", "-b", "-q", "-e", 'gSystem->Load("libDelphes");', "busy.C"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "FastJet release" in done.stderr
    assert "pT 500.6" in done.stdout

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator
from scipy.special import expit
from scipy.stats import norm

from toptag.metrics.binning import merged_edges
from toptag.metrics.smooth_tables import Belief, Grid

NODES = np.linspace(0, 1, 5), np.array([0, 1, 3, 10.0])
OPEN = Belief(30, (5, 5))


def points(random, count):
    return random.uniform(0, 1, count), random.uniform(0, 10, count)


@given(st.integers(0, 2**32))
def test_a_grid_interpolates_as_scipy_does(seed):
    random = np.random.default_rng(seed)
    table, at = random.normal(size=(5, 4)), points(random, 20)
    np.testing.assert_allclose(
        Grid(NODES, at).at_points(table), RegularGridInterpolator(NODES, table)(at), atol=1e-12
    )
    beyond = Grid(NODES, ([-1, 2], [-1, 11])).at_points(table)
    np.testing.assert_allclose(beyond, [table[0, 0], table[-1, -1]])


@pytest.mark.parametrize("share", [0.7, 0.05])
def test_it_finds_a_known_quantile_under_weights(share):
    """The values are drawn too wide, and weighted back to a standard deviation of 1."""
    random = np.random.default_rng(0)
    truth, noise = 3 * random.normal(size=(5, 4)), 1.5 * random.normal(size=60_000)
    grid = Grid(NODES, points(random, len(noise)))
    weights = norm.pdf(noise) / norm.pdf(noise, scale=1.5)
    found = grid.quantiles(grid.at_points(truth) + noise, weights, share, OPEN)
    np.testing.assert_allclose(found, truth + norm.isf(share), atol=0.2)


@pytest.mark.parametrize("count", [10, 100, 10_000])
def test_few_values_move_a_table_as_far_as_bayes_says(count):
    belief, shift = Belief(0.2, (0.01,)), 0.3
    values = shift + norm.ppf((np.arange(count) + 0.5) / count)
    grid = Grid([np.array([0, 1.0])], [np.full(count, 0.5)])
    trust = belief.level**2 / (belief.level**2 + np.pi / 2 / count)
    found = grid.quantiles(values, np.ones(count), 0.5, belief)
    assert found == pytest.approx(trust * shift, abs=0.03)


def test_it_finds_known_odds():
    random = np.random.default_rng(1)
    truth, expected = random.normal(size=(5, 4)) / 2, random.normal(-1, 1, 200_000)
    grid = Grid(NODES, points(random, len(expected)))
    passed = random.random(len(expected)) < expit(expected + grid.at_points(truth))
    found = grid.log_odds(passed, expected, np.ones(len(expected)), OPEN)
    np.testing.assert_allclose(found, truth, atol=0.25)


@settings(max_examples=200)
@given(st.lists(st.floats(-1, 11), max_size=60), st.integers(1, 12))
def test_merged_bins_each_hold_enough(values, least):
    edges = merged_edges(np.arange(11.0), np.array(values), np.ones(len(values)), least)
    assert (edges[0], edges[-1]) == (0, 10)
    counts = np.bincount(np.digitize(values, edges[1:-1]), minlength=len(edges) - 1)
    assert len(counts) == 1 or counts.min() >= least
    assert len(counts) > 1 or len(values) < 2 * least + max(
        np.bincount(np.digitize(values, np.arange(1, 10)), minlength=1)
    )

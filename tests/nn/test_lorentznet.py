import copy
import dataclasses

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.baselines.edge_list import EdgeListLorentzNet
from tests.support import views
from toptag.nn.hardware import has_bfloat16, mixed_precision, torch_threads
from toptag.nn.network import build
from toptag.nn.tiled_pairs import TiledPairs
from toptag.taggers.variants import VARIANTS

CPU = torch.device("cpu")


def make_network():
    """With shifts large enough to move the nodes, and to reach the clamp."""
    network = build(VARIANTS["gnn-trck"].network)
    network.head[2].p = 0
    with torch.no_grad():
        for block in network.blocks[:-1]:
            block.shift.weight *= 30_000
    return network


@pytest.fixture(scope="module")
def inputs(fresh_jets):
    jets = fresh_jets[0][:2].batch(request := fresh_jets[0].request("graph", "eflow"))
    jets.extend(fresh_jets[1][:2].batch(request))
    jets.extend(views(([[400, 0.1, 3.1, 1]], []), ([[300, 0.2, 3.1, 0], [200, 0.1, -3.1, -1]], [])))
    return make_network().inputs(jets)


@pytest.fixture(scope="module")
def settled(inputs):
    """In eval mode, with running statistics that fit the jets."""
    network = make_network()
    with torch.no_grad():
        for _ in range(40):
            network(*inputs)
    return network.eval().requires_grad_(False)


def by_tensors(network, momenta, charges, mask):
    """The way that a GPU takes."""
    graph = network.graph(momenta, charges, mask)
    return network.logits(dataclasses.replace(graph, pairs=TiledPairs(mask.sum(1) + 2)))


def gradients(model, logits):
    (logits * torch.arange(logits.numel()).view_as(logits).cos()).sum().backward()
    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def test_size_is_the_paper_s():
    assert sum(p.numel() for p in make_network().parameters()) == 224_072


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("forward", [torch.nn.Module.__call__, by_tensors])
def test_it_equals_the_edge_list_twin(inputs, forward, training):
    network = make_network().double().train(training)
    twin = EdgeListLorentzNet(network)
    ours, theirs = forward(network, *inputs), twin(*inputs)
    torch.testing.assert_close(ours, theirs, rtol=1e-9, atol=1e-9)
    torch.testing.assert_close(
        gradients(network, ours), gradients(twin, theirs), rtol=1e-7, atol=1e-8
    )
    torch.testing.assert_close(list(network.buffers()), list(twin.buffers()), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(("mixed", "tolerance"), [(False, 2e-3), (True, 0.15)])
def test_lower_precision_stays_close(inputs, mixed, tolerance):
    if mixed and not has_bfloat16(CPU):
        pytest.skip("this processor has no bfloat16")
    network = build(VARIANTS["gnn-trck"].network)
    network.head[2].p = 0
    exact = copy.deepcopy(network).double()
    with mixed_precision(CPU, mixed):
        logits = network(*inputs)
    ours, theirs = gradients(network, logits), gradients(exact, exact(*inputs))
    assert (ours - theirs).norm() < tolerance * theirs.norm()


def test_the_gpu_way_runs_under_autocast(inputs):
    network = make_network()
    with torch.autocast("cpu", torch.bfloat16):
        logits = by_tensors(network, *inputs)
    assert logits.dtype == torch.float32
    assert gradients(network, logits).isfinite().all()
    torch.testing.assert_close(logits, network(*inputs), atol=0.05, rtol=0)


def test_a_score_ignores_batch_padding_order_and_threads(settled, inputs):
    together = settled(*inputs)
    for row in range(len(together)):
        padded = [torch.cat([t[row], torch.zeros_like(t[row])]) for t in inputs]
        order = torch.randperm(len(padded[0]), generator=torch.Generator().manual_seed(row))
        with torch_threads(1 + row % 3):
            alone = settled(*(t[order][None] for t in padded))
        torch.testing.assert_close(alone[0], together[row], atol=2e-5, rtol=1e-5)
    assert together.std(0).min() > 0.01


@settings(max_examples=10)
@given(st.lists(st.floats(-0.7, 0.7), min_size=6, max_size=6))
def test_it_is_lorentz_invariant(settled, inputs, parameters):
    generator = torch.zeros(4, 4, dtype=torch.float64)
    generator[np.triu_indices(4, 1)] = torch.tensor(parameters, dtype=torch.float64)
    metric = torch.diag(torch.tensor([1.0, -1, -1, -1], dtype=torch.float64))
    transformation = torch.matrix_exp((generator - generator.T) @ metric)
    network = copy.deepcopy(settled).double()
    for block in network.blocks[:-1]:
        block.shift.weight /= 3000  # The clamp acts on components, and so breaks the symmetry.
    graph = network.graph(*inputs)
    boosted = dataclasses.replace(graph, x=graph.x @ transformation.T)
    torch.testing.assert_close(network.logits(boosted), network.logits(graph), atol=1e-7, rtol=0)


def test_only_the_hardest_200_count(settled):
    random = np.random.default_rng(0)
    rows = np.c_[
        np.geomspace(50, 0.5, 230), random.normal(0, 0.3, (230, 2)), random.integers(-1, 2, 230)
    ]
    logits = settled(*settled.inputs(views((rows, []), (rows[:200], []), (rows[:199], []))))
    torch.testing.assert_close(logits[0], logits[1])
    assert not torch.allclose(logits[1], logits[2])

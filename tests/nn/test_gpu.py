"""What a GPU computes, against the CPU. Without one, only the jets are made."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.special import logit

import toptag
from tests.support import in_torch
from toptag.jets.batches import Request
from toptag.nn.hardware import full_precision, mixed_precision
from toptag.nn.network import build
from toptag.taggers.variants import VARIANTS
from toptag.training import loop

NAMES = ["gnn-trck", "cnn-trck", "swift"]
SHORT = {"recipe": "budget", "epochs": 2, "batch_size": 32}


@pytest.fixture(scope="module")
def samples(tracked_jets):
    if not torch.cuda.is_available():
        pytest.skip("Torch sees no GPU")
    return [tracked_jets["top"], tracked_jets["qcd"]]


def gradients(network, inputs, is_mixed=False):
    device = network.device
    with full_precision(), mixed_precision(device, is_mixed):
        logits = network(*(tensor.to(device) for tensor in inputs))
    with full_precision():
        torch.nn.functional.cross_entropy(
            logits.float(), torch.arange(len(logits), device=device) * 2 // len(logits)
        ).backward()
    found = [each.grad.flatten().cpu() for each in network.parameters() if each.grad is not None]
    return torch.cat(found)


@pytest.mark.parametrize(("is_mixed", "tolerance"), [(False, 0.01), (True, 0.3)])
@pytest.mark.parametrize("name", NAMES)
def test_its_gradients_are_the_cpu_s(samples, name, is_mixed, tolerance):
    network = build(kind := VARIANTS[name].network)
    for layer in network.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0
    request = Request.of(kind.view, kind.collections(samples[0].offer))
    jets = samples[0][:16].batch(request)
    jets.extend(samples[1][:16].batch(request))
    inputs = network.inputs(jets)
    found = gradients(copy.deepcopy(network).cuda(), inputs, is_mixed)
    expected = gradients(network, inputs)
    assert (found - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_resumes_and_scores_as_the_cpu(samples, tmp_path, monkeypatch, name):
    whole = toptag.train(name, samples, output=tmp_path / "whole", **SHORT)
    step, devices = loop.Fit._step, []

    def failing(fit, state, number, batch):
        devices.append(state.network.device.type)
        if len(devices) == 17:
            raise KeyboardInterrupt
        return step(fit, state, number, batch)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop.Fit, "_step", failing)
    with pytest.raises(KeyboardInterrupt):
        toptag.train(name, samples, output=tmp_path / "resumed", **SHORT)
    resumed = toptag.train(name, samples, output=tmp_path / "resumed", **SHORT)
    assert set(devices) == {"cuda"}
    assert resumed.network_identity == whole.network_identity

    top, qcd = (part[part.in_split("test")] for part in samples)
    top = top[top["contained"]]
    assert np.mean(whole.score(top)[:, None] > whole.score(qcd)) > 0.88
    found, expected = (
        scores.clip(1e-4, 1 - 1e-4) for scores in (whole.score(top), in_torch(whole, top))
    )
    np.testing.assert_allclose(logit(found), logit(expected), atol=2e-3)


def test_the_command_trains_under_torchrun(samples, tmp_path):
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    job = ["train", "gnn-calo", *(part.path for part in samples), "--epochs=2", "--batch-size=32"]
    ranks = f"--nproc-per-node={torch.cuda.device_count()}"
    subprocess.run(
        [sys.executable, *launch, ranks, "-m", "toptag", *job, "-o", tmp_path / "t"], check=True
    )
    history = toptag.load(tmp_path / "t").manifest.network.history
    assert history[-1].loss < history[0].loss

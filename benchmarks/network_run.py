"""One network measurement in a process of its own, so that its peak memory can be read.

Usage: python -m benchmarks.network_run NETWORK FORM training|inference BATCH
NETWORK is an untrained network's name, or a tagger.
FORM is toptag (in Torch), toptag-fp32, toptag-core (in ONNX Runtime), or plain.
It prints jets per second, input building included.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

import toptag
from benchmarks import samples
from benchmarks.baselines.edge_list import EdgeListLorentzNet
from toptag._base import JetBatch
from toptag.formats.manifest import Manifest, NetworkEntry
from toptag.formats.offers import BTAGS, KINDS
from toptag.jets.batches import Request
from toptag.nn.hardware import mixed_precision
from toptag.nn.inference import TorchRunner
from toptag.nn.kinds import NetworkKind
from toptag.nn.lorentznet import LorentzNet
from toptag.nn.network import Network, build
from toptag.nn.storage import save_network
from toptag.taggers.variants import VARIANTS
from toptag.training.task import Task

JETS = {
    ("gnn-trck", "training"): 128,
    ("cnn-trck", "training"): 512,
    ("gnn-trck", "inference"): 256,
    ("swift", "inference"): 16_384,
}


def plain_twin(network: Network) -> torch.nn.Module:
    if isinstance(network, LorentzNet):
        return EdgeListLorentzNet(network)
    for weight in network.parameters():  # Torch's own layers then run, in its default layout.
        weight.data = weight.data.clone(memory_format=torch.contiguous_format)
    return network


def as_tagger(network: Network) -> toptag.Tagger:
    task = Task()
    entry = NetworkEntry(inputs=network.kind.inputs, outputs=task.classes[network.outputs])
    jets = toptag.load("default").manifest.jets
    manifest = Manifest.new(
        name=network.kind.name, jets=jets, network=entry, **task.manifest_entries
    )
    with tempfile.TemporaryDirectory() as folder:
        save_network(network, Path(folder))
        manifest.write(Path(folder))
        return toptag.load(folder)


def worker(network: Network, form: str, task: str, batch_size: int) -> Callable[[JetBatch], object]:
    if form == "toptag-core":
        return as_tagger(network).scorer.probabilities
    is_plain, device = form.startswith("plain"), network.device
    if not is_plain and task == "inference":
        scorer = TorchRunner(network)
        return lambda jets: scorer.probabilities(jets, torch.get_num_threads())
    model = (plain_twin(network) if is_plain else network).train(task == "training")
    optimiser = torch.optim.AdamW(model.parameters(), foreach=True)

    def work(jets: JetBatch) -> None:
        for rows in np.arange(len(jets)).reshape(-1, batch_size):
            with (
                torch.inference_mode(task == "inference"),
                mixed_precision(device, form in ("toptag", "plain-bf16")),
            ):
                logits = model(*(each.to(device) for each in network.inputs(jets.take(rows))))
            if task == "training":
                optimiser.zero_grad()
                labels = torch.arange(batch_size, device=device) % 2
                torch.autograd.backward(torch.nn.functional.cross_entropy(logits.float(), labels))
                optimiser.step()
        logits.cpu()  # Waits for a GPU.

    return work


def mixed_jets(kind: NetworkKind, count: int) -> JetBatch:
    """Half top and half QCD."""
    request = Request.of(kind.view, kind.collections(frozenset([BTAGS, KINDS])))
    jets = samples.jets("top")[: count // 2].batch(request)
    jets.extend(samples.jets("qcd")[: count // 2].batch(request))
    return jets.take(np.random.default_rng(0).permutation(count))


def main(name: str, form: str, task: str, batch: str) -> None:
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    trained = None if name in VARIANTS else toptag.load(name)
    kind, batch_size = (trained.variant if trained else VARIANTS[name]).network, int(batch)
    assert kind
    count = JETS.get((kind.name, task), 2048)
    jets = mixed_jets(kind, count)
    work: Callable[[JetBatch], object]
    if trained and form == "toptag-core":
        work = trained.scorer.probabilities
    else:
        work = worker(trained.torch_network() if trained else build(kind), form, task, batch_size)
    work(jets.take(np.arange(max(2 * batch_size, 16))))  # Warms the allocator and oneDNN up.
    start = time.perf_counter()
    work(jets)
    print(count / (time.perf_counter() - start))


if __name__ == "__main__":
    main(*sys.argv[1:])

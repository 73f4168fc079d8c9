"""The networks on a GPU, beside the edge-list LorentzNet and the plain ResNet."""

from collections.abc import Callable
from functools import partial

import torch

from benchmarks.measuring import in_turns, seconds_of, show_rates
from benchmarks.network_run import mixed_jets, worker
from toptag._base import JetBatch
from toptag.nn.hardware import full_precision
from toptag.nn.network import build, network_class
from toptag.taggers.variants import VARIANTS

JETS = 2048
LARGE_BATCH = 512


def rate(work: Callable[[JetBatch], object], jets: JetBatch) -> float:
    return len(jets) / seconds_of(lambda: work(jets))


def compare(name: str, task: str, batch_sizes: dict[str, int], title: str) -> None:
    kind = VARIANTS[name].network
    assert kind
    jets = mixed_jets(kind, JETS)
    contenders: dict[str, Callable[[], float]] = {}
    for label, size in batch_sizes.items():
        work = worker(build(kind).cuda(), label.partition(",")[0], task, size)
        work(jets)  # Loads the kernels, and fills the allocator's cache.
        contenders[label] = partial(rate, work, jets)
    show_rates(f"{name} {title}, on {torch.cuda.get_device_name()}", "jets/s", in_turns(contenders))


def main() -> None:
    if not torch.cuda.is_available():
        print("Leaving out the GPU's benchmark, as Torch sees none.\n")
        return
    for name in ("gnn-trck", "cnn-trck"):
        with full_precision():
            sizes = {f"plain, batch {size}": size for size in (LARGE_BATCH // 4, LARGE_BATCH)}
            compare(name, "inference", sizes | {"toptag": 1}, "scoring")
        kind = VARIANTS[name].network
        assert kind
        for size in (network_class(kind).recipe("paper").batch_size, LARGE_BATCH):
            forms = dict.fromkeys(("plain", "plain-bf16", "toptag"), size)
            compare(name, "training", forms, f"training at batch {size}")

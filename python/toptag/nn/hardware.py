"""Where and how precisely Torch computes, without lasting changes to its settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from toptag._base import Error, instruction_set


def choose_device(name: str | None = None, index: int | None = None) -> torch.device:
    """The named device; by default a GPU if there is one: that of `index`, or the current one."""
    if index is None:
        index = torch.cuda.current_device() if torch.cuda.is_available() else 0
    if name is None:
        return torch.device("cuda", index) if torch.cuda.is_available() else torch.device("cpu")
    kind, _, number = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (number or "0").isdecimal()):
        raise Error(f"Unknown device {name!r}. Choose cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or index) >= torch.cuda.device_count():
        raise Error(f"This Torch build sees no {name}. Install a CUDA build, or use --device cpu.")
    return torch.device("cpu") if name == "cpu" else torch.device("cuda", int(number or index))


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    # Without oneDNN's own kernels, Torch emulates the format, which is far slower than float32.
    onednn: Any = torch.backends.mkldnn
    has_kernels = (
        onednn.is_available() and onednn.enabled and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
    return instruction_set() == "avx512bf16" and bool(has_kernels)


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bfloat16(device))


@contextmanager
def full_precision() -> Iterator[None]:
    """By default, cuDNN rounds float32 to the 10 bits of TF32. A host program can ask for more."""
    backends: Any = torch.backends
    kernels = (
        backends.cuda.matmul,
        backends.cudnn.conv,
        backends.mkldnn.matmul,
        backends.mkldnn.conv,
    )
    before = [each.fp32_precision for each in kernels]
    for each in kernels:
        each.fp32_precision = "ieee"
    try:
        yield
    finally:
        for each, setting in zip(kernels, before, strict=True):
            each.fp32_precision = setting


@contextmanager
def repeatable_convolutions() -> Iterator[None]:
    """By default, cuDNN may add in any order, and a resumed training would end elsewhere."""
    cudnn = torch.backends.cudnn
    before = cudnn.deterministic, cudnn.benchmark
    cudnn.deterministic, cudnn.benchmark = True, False
    try:
        yield
    finally:
        cudnn.deterministic, cudnn.benchmark = before


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)

"""The processes that `torchrun` starts, or a single one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

from toptag.nn.hardware import choose_device

# The others wait while the first rank trains a stack's BDT.
PATIENCE = timedelta(days=1)


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    size: int = 1
    local_size: int = 1
    """How many share this machine."""

    def total(self, values: Tensor) -> Tensor:
        """The sum of `values` over all ranks."""
        if self.size > 1:
            values = values.to(self.device, copy=True)
            distributed.all_reduce(values)
        return values

    def share_first(self, tensors: Iterator[Tensor]) -> None:
        """Give every rank the first one's values."""
        for tensor in tensors if self.size > 1 else ():
            distributed.broadcast(tensor, 0)


@contextmanager
def join_ranks(device_name: str | None) -> Iterator[Ranks]:
    """All ranks leave the block together. Within it, each rank's GPU is the current one."""
    local_rank = os.environ.get("LOCAL_RANK")
    device = choose_device(device_name, None if local_rank is None else int(local_rank))
    with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
        yield from _in_group(device)


def _in_group(device: torch.device) -> Iterator[Ranks]:
    if not distributed.is_torchelastic_launched():
        yield Ranks(device)
        return
    ours = not distributed.is_initialized()
    if ours:
        on_gpu = device.type == "cuda"
        distributed.init_process_group(
            "nccl" if on_gpu else "gloo", timeout=PATIENCE, device_id=device if on_gpu else None
        )
    yield Ranks(
        device,
        distributed.get_rank(),
        distributed.get_world_size(),
        int(os.environ["LOCAL_WORLD_SIZE"]),
    )
    distributed.barrier()
    if ours:
        distributed.destroy_process_group()

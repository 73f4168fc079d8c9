"""Muon (Jordan et al., 2024): each matrix steps along its orthogonalised momentum.

Torch's own takes one matrix at a time in bfloat16, which most processors can only emulate.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from toptag.nn.hardware import has_bfloat16

MOMENTUM = 0.95
# An odd quintic whose repeats take every singular value near 1.
QUINTIC = (3.4445, -4.775, 2.0315)
REPEATS = 5
# The usual size of AdamW's steps, so that both can share a rate.
STEP_RMS = 0.2
MIN_SIDE, MIN_CHANNELS = 32, 16


def orthogonalised(matrices: Tensor, is_mixed: bool) -> Tensor:
    """Of shape (count, rows, columns)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT, is_mixed).mT
    x: Tensor = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-9)
    if is_mixed and has_bfloat16(x.device):
        x = x.bfloat16()
    for _ in range(REPEATS):
        gram = x @ x.mT
        even = torch.baddbmm(gram, gram, gram, beta=QUINTIC[1], alpha=QUINTIC[2])
        x = torch.baddbmm(x, even, x, beta=QUINTIC[0])
    return x.to(matrices.dtype)


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, is_mixed: bool) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self._is_mixed = is_mixed

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        alike = defaultdict(list)
        for weight in (each for each in group["params"] if each.grad is not None):
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            alike[weight.shape].append(weight)
        # A GPU takes longer to start each of these operations than to do it.
        for weights in alike.values():
            gradients = [weight.grad for weight in weights]
            momenta = [self.state[weight]["momentum"] for weight in weights]
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            directions = torch.stack(torch._foreach_lerp(gradients, momenta, MOMENTUM))
            steps = orthogonalised(directions.flatten(2), self._is_mixed)
            size = group["lr"] * STEP_RMS * max(steps.shape[1:]) ** 0.5
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(weights, steps.reshape(directions.shape).unbind(), alpha=-size)


def muon_and_adam(
    network: nn.Module, weight_decay: float, is_mixed: bool
) -> list[torch.optim.Optimizer]:
    """Muon for the large matrices and convolutions, and Adam for the rest."""
    large: list[Tensor] = []
    rest: list[Tensor] = []
    for weight in network.parameters():
        least = MIN_SIDE if weight.ndim == 2 else MIN_CHANNELS
        (large if weight.ndim > 1 and min(weight.shape[:2]) >= least else rest).append(weight)
    return [Muon(large, weight_decay, is_mixed), torch.optim.Adam(rest, fused=True)]

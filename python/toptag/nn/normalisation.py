"""relu(BN(x) + shortcut) for training on a CPU, by the fused C++ kernels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from toptag import _base
from toptag._base import NORM_ROW
from toptag.arrays import Column, Floats


def update_running_statistics(
    norm: nn.BatchNorm1d | nn.BatchNorm2d, mean: Tensor, variance: Tensor, count: Tensor | int
) -> None:
    """What the layer would do by itself with a batch of these statistics."""
    with torch.no_grad():
        norm.get_buffer("running_mean").lerp_(mean, norm.momentum or 0)
        norm.get_buffer("running_var").lerp_(variance * count / (count - 1), norm.momentum or 0)
        norm.get_buffer("num_batches_tracked").add_(1)


def _array(images: Tensor | None) -> Any:
    """Channels-last images as the kernels take them. NumPy lacks bfloat16: that goes as bits."""
    if images is None:
        return None
    pixels = images.detach().permute(0, 2, 3, 1).contiguous()
    return (pixels.view(torch.uint16) if pixels.dtype == torch.bfloat16 else pixels).numpy()


def _blank(images: Tensor) -> Tensor:
    return torch.empty_like(images, memory_format=torch.channels_last)


def _means(sums: Floats, images: Tensor) -> Floats:
    channels = images.shape[1]
    means: Floats = sums.reshape(len(sums), 2, -1, channels).sum((0, 2)) * channels / images.numel()
    return means


def _rows(*factors: Column) -> Column:
    return np.tile(factors, NORM_ROW // len(factors[0])).astype(np.float32)


class _NormAddRelu(torch.autograd.Function):
    """NumPy is kept quiet about infinities, which the training loop reports."""

    @staticmethod
    @np.errstate(all="ignore")
    def forward(
        ctx: Any,
        x: Tensor,
        shortcut: Tensor | None,
        weight: Tensor,
        bias: Tensor,
        norm: nn.BatchNorm2d,
    ) -> Tensor:
        threads, pixels, y = torch.get_num_threads(), _array(x), _blank(x)
        mean, square = _means(_base.norm_moments(threads, pixels), x)
        variance = np.maximum(square - mean**2, 0)
        count = x.numel() // len(mean)
        update_running_statistics(
            norm, torch.from_numpy(mean).float(), torch.from_numpy(variance).float(), count
        )
        spread = np.sqrt(variance + norm.eps)
        scale = weight.detach().numpy() / spread
        factors = _rows(scale, bias.detach().numpy() - scale * mean)
        _base.norm_apply(threads, factors, pixels, _array(shortcut), _array(y))
        ctx.save_for_backward(x, y)
        ctx.statistics = mean, spread, scale, count
        return y

    @staticmethod
    @np.errstate(all="ignore")
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        threads, (x, y), (mean, spread, scale, count) = (
            torch.get_num_threads(),
            ctx.saved_tensors,
            ctx.statistics,
        )
        arrays = _array(x), _array(y), _array(gradients[0])
        d_bias, with_x = _means(_base.norm_gradient_moments(threads, *arrays), x)
        d_weight = (with_x - mean * d_bias) / spread
        slope = -scale * d_weight / spread
        d_x, d_shortcut = _blank(x), _blank(x) if ctx.needs_input_grad[1] else None
        factors = _rows(slope, -scale * d_bias - slope * mean, scale)
        _base.norm_apply_gradient(threads, factors, *arrays, _array(d_x), _array(d_shortcut))
        sums = (torch.from_numpy(count * d).float() for d in (d_weight, d_bias))
        return d_x, d_shortcut, *sums, None


def norm_add_relu(norm: nn.BatchNorm2d, x: Tensor, shortcut: Tensor | None) -> Tensor:
    """For channels-last images on a CPU in training; anything else takes Torch's own way."""
    fits = x.is_contiguous(memory_format=torch.channels_last) and x.dtype != torch.float64
    if norm.training and x.is_cpu and fits:
        fused: Tensor = _NormAddRelu.apply(x, shortcut, norm.weight, norm.bias, norm)
        return fused
    out: Tensor = norm(x)
    return (out if shortcut is None else out.add_(shortcut)).relu_()

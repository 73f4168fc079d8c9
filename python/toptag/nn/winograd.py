"""A convolution with its batch norm folded in, for scoring on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from toptag._kernels import convolve

# Takes a 3 x 3 filter into the basis of F(4 x 4, 3 x 3).
BASIS = [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]


def _pixels_first(images: Tensor) -> Tensor:
    return images.permute(0, 2, 3, 1).contiguous()


class FoldedLayer(nn.Module):
    """relu(BN(convolution) + shortcut), by the Winograd kernel where the shape allows."""

    def __init__(self, conv: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.conv = fuse_conv_bn_eval(conv, norm).requires_grad_(False)
        self.transformed = None
        if conv.in_channels == conv.out_channels and self.conv.bias is not None:
            basis = torch.tensor(BASIS, dtype=torch.float64) / 24
            filters = torch.einsum("ax,oixy,by->abio", basis, self.conv.weight.double(), basis)
            self.transformed = filters.float().contiguous().numpy(), self.conv.bias.numpy()

    def forward(self, images: Tensor, shortcut: Tensor | None = None) -> Tensor:
        if self.transformed is None:
            out: Tensor = self.conv(images)
            return (out if shortcut is None else out.add_(shortcut)).relu_()
        pixels = _pixels_first(images)
        # Nothing reads a shortcut afterwards, so its memory takes the output.
        out = torch.empty_like(pixels) if shortcut is None else _pixels_first(shortcut)
        added = None if shortcut is None else out.numpy()
        convolve(pixels.numpy(), *self.transformed, added, out.numpy())
        return out.permute(0, 3, 1, 2)

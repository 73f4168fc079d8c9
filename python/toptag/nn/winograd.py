"""A convolution with its batch norm folded in, for scoring on a CPU, in Torch and in ONNX."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from toptag._base import convolve
from toptag.nn.onnx_graph import DOMAIN, OnnxGraph

CONVOLVE = "Convolve"
TO_PIXELS, TO_CHANNELS = (0, 2, 3, 1), (0, 3, 1, 2)
"""Orders of axes that put a batch's pixels, or its channels, first."""
_ALONG_AN_AXIS = torch.tensor(
    [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]
)
BASIS = torch.kron(_ALONG_AN_AXIS, _ALONG_AN_AXIS) / 24**2
"""Takes the 9 weights of a 3 x 3 filter into the 36 of F(4 x 4, 3 x 3)."""


def _pixels_first(images: Tensor) -> Tensor:
    return images.permute(TO_PIXELS).contiguous()


def _convolved(g: OnnxGraph, pixels: str, weight: object, bias: object, **geometry: object) -> str:
    images = g.Transpose(pixels, perm=TO_CHANNELS)
    return g.Transpose(g.Conv(images, weight, bias, **geometry), perm=TO_PIXELS)


def plain_onnx_convolution(g: OnnxGraph, pixels: str, conv: nn.Conv2d) -> str:
    return _convolved(g, pixels, conv.weight, conv.bias, pads=conv.padding * 2, strides=conv.stride)


def convolve_function() -> onnx.FunctionProto:
    """Any ONNX runtime can run its body. toptag's C++ core runs its kernel on `transformed`."""
    g = OnnxGraph()
    out = _convolved(g, "pixels", g.Transpose("filters", perm=(3, 2, 0, 1)), "bias", pads=[1] * 4)
    inputs = ["pixels", "filters", "transformed", "bias", "shortcut"]
    return g.as_function(CONVOLVE, inputs, [g.Relu(g.Add(out, "shortcut"))], [])


class FoldedLayer(nn.Module):
    """relu(BN(convolution) + shortcut), by the Winograd kernel where the shape allows."""

    def __init__(self, conv: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.conv = fuse_conv_bn_eval(conv, norm).cpu().requires_grad_(False)
        self.filters = self.conv.weight.permute(2, 3, 1, 0)
        self.transformed = None
        if conv.in_channels == conv.out_channels and self.conv.bias is not None:
            filters = BASIS @ self.filters.reshape(9, -1).float()
            self.transformed = filters.numpy(), self.conv.bias.numpy()

    def forward(self, images: Tensor, shortcut: Tensor | None = None) -> Tensor:
        if self.transformed is None:
            out: Tensor = self.conv(images)
            return (out if shortcut is None else out.add_(shortcut)).relu_()
        pixels = _pixels_first(images)
        # Nothing reads a shortcut afterwards, so its memory takes the output.
        out = torch.empty_like(pixels) if shortcut is None else _pixels_first(shortcut)
        added = None if shortcut is None else out.numpy()
        convolve(pixels.numpy(), *self.transformed, added, out.numpy())
        return out.permute(TO_CHANNELS)

    def to_onnx(self, g: OnnxGraph, pixels: str, shortcut: str | None = None) -> str:
        if self.transformed is None:
            assert shortcut is None
            return g.Relu(plain_onnx_convolution(g, pixels, self.conv))
        # The runtime transforms the filters as it loads them, which keeps the file small.
        filters = g.Identity(self.filters)
        transformed = g.MatMul(BASIS, g.Reshape(filters, [9, -1]))
        inputs = pixels, filters, transformed, self.conv.bias, shortcut or torch.tensor(0.0)
        return g.node(CONVOLVE, inputs, domain=DOMAIN)[0]

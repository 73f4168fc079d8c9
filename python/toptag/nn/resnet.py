"""The paper's ResNet on jet images."""

import copy
from types import MappingProxyType
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from toptag._base import IMAGE_SIDE
from toptag.nn import winograd
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network, Predictor
from toptag.nn.normalisation import norm_add_relu
from toptag.nn.onnx_graph import OnnxGraph
from toptag.nn.recipes import Recipe, of_the_paper

CHANNELS = (16, 16, 16, 32, 32, 32, 64, 64, 64)
EPOCHS = 35


def schedule(done: float) -> float:
    """Halved after epochs 1 to 4, then times 0.9 an epoch, and times 0.1 for the last four."""
    epoch = int(done * EPOCHS + 1e-9)
    return 0.5 ** min(epoch, 4) * 0.9 ** min(max(epoch - 4, 0), 26) * 0.1 ** max(epoch - 30, 0)


class Layer(nn.Module):
    """relu(BN(convolution) + shortcut)"""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, image: Tensor, shortcut: Tensor | None = None) -> Tensor:
        return norm_add_relu(self.norm, self.conv(image), shortcut)


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first: nn.Module = Layer(inputs, outputs, stride)
        self.second: nn.Module = Layer(outputs, outputs)
        self.shortcut = nn.Identity() if stride == 1 else nn.Conv2d(inputs, outputs, 1, stride)

    def forward(self, image: Tensor) -> Tensor:
        out: Tensor = self.second(self.first(image), self.shortcut(image))
        return out


class ResNet(Network):
    recipes = MappingProxyType(
        {
            "paper": of_the_paper(32, schedule),
            "budget": Recipe(batch_size=64, rate=3e-3, weight_decay=0.2),
        }
    )
    cpu_batch_size = 3  # Activations then stay in a 1 MB cache (measured on Zen 5).

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__(kind, classes)
        self._channels = 2 if kind.view == "eflow" else 1
        self.stem: nn.Module = Layer(self._channels, CHANNELS[0])
        self.blocks = nn.Sequential(*map(Block, (CHANNELS[0], *CHANNELS), CHANNELS))
        self.head = nn.Linear(CHANNELS[-1], classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out", nonlinearity="relu")
                module.weight.data = module.weight.data.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        """From images of shape (jets, channels, 64, 64)."""
        features = self.blocks(self.stem(images))
        logits: Tensor = self.head(features.mean((2, 3)))
        return logits

    def to_onnx(self) -> onnx.ModelProto:
        g = OnnxGraph()
        g.functions.append(winograd.convolve_function())
        shape: list[int | str] = ["jets", self._channels, IMAGE_SIDE, IMAGE_SIDE]
        images = g.input("images", shape, "As toptag's Tagger.inputs gives them.")
        folded = self._folded()
        pixels = folded.stem.to_onnx(g, g.Transpose(images, perm=winograd.TO_PIXELS))
        for block in folded.blocks:
            shortcut = pixels
            if isinstance(block.shortcut, nn.Conv2d):
                shortcut = winograd.plain_onnx_convolution(g, pixels, block.shortcut)
            pixels = block.second.to_onnx(g, block.first.to_onnx(g, pixels), shortcut)
        logits = g.layer(g.ReduceMean(pixels, [1, 2], keepdims=0), self.head)
        return g.as_model(logits, self.outputs, "jets", "A ResNet top tagger.")

    def predictor(self) -> Predictor:
        return self._folded() if self.device.type == "cpu" else self

    def _folded(self) -> Any:
        folded = copy.deepcopy(self)
        for name, layer in self.named_modules():
            if isinstance(layer, Layer):
                folded.set_submodule(name, winograd.FoldedLayer(layer.conv, layer.norm))
        return folded

"""What training and scoring need of a network."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import onnx
import torch
from torch import Tensor, nn

from toptag._kernels import JetViews
from toptag.taggers.variants import NetworkKind

Predictor = Callable[..., Tensor]


def adamw(network: nn.Module, weight_decay: float) -> list[torch.optim.Optimizer]:
    return [torch.optim.AdamW(network.parameters(), weight_decay=weight_decay, foreach=True)]


@dataclass(frozen=True)
class Recipe:
    """A network's default training."""

    batch_size: int
    rate: float
    weight_decay: float
    schedule: Callable[[float], float]
    """The factor on the rate, from the share of the run that is done."""
    optimisers: Callable[[nn.Module, float], list[torch.optim.Optimizer]] = adamw
    """From the network and the weight decay. They share the rate."""
    blurs: bool = False
    """Train on `JetViews.blurred` copies."""
    favours_hard_jets: bool = False


class Network(nn.Module, ABC):
    """Maps the tensors of `inputs` to logits of shape (jets, 2): QCD, then top."""

    recipe: ClassVar[Recipe]
    cpu_batch_size: ClassVar[int]
    """For scoring."""
    stored_dtype: ClassVar[torch.dtype | None] = None
    """What its weights are rounded to when they are saved."""

    @abstractmethod
    def __init__(self, view: str) -> None:
        super().__init__()

    @staticmethod
    @abstractmethod
    def inputs(jets: JetViews) -> tuple[Tensor, ...]: ...

    @abstractmethod
    def to_onnx(self) -> onnx.ModelProto:
        """The network in eval mode, from the C++ core's inputs to the top probability."""

    def predictor(self) -> Predictor:
        """The fastest way to this network's output with its present weights, in eval mode."""
        return self

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def network_class(kind: NetworkKind) -> type[Network]:
    found: type[Network] = pkgutil.resolve_name(kind.implementation)
    return found


def build(kind: NetworkKind, seed: int = 0) -> Network:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return network_class(kind)(kind.view)

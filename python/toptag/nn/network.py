"""What training and scoring need of a network."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import ClassVar

import onnx
import torch
from torch import Tensor, nn

from toptag._base import DEFAULT_RADIUS, JetBatch
from toptag.arguments import RecipeName
from toptag.nn.kinds import NetworkKind
from toptag.nn.onnx_export import export_model
from toptag.nn.recipes import Recipe

Predictor = Callable[..., Tensor]


class Network(nn.Module):
    """Maps the tensors of `inputs` to logits of shape (jets, classes), the background's first.

    The linear layer that gives them is the last that it creates.
    """

    recipes: ClassVar[Mapping[RecipeName, Recipe]]
    """The first is the default."""
    cpu_batch_size: ClassVar[int] = 64
    """For scoring in Torch."""
    least_bfloat16_batch: ClassVar[int] = 1
    """On a CPU, mixed precision would slow the training of smaller batches."""
    stored_dtype: ClassVar[torch.dtype | None] = None
    """What its weights are rounded to when they are saved."""

    def __init__(self, kind: NetworkKind, classes: int) -> None:
        super().__init__()
        self.kind, self.classes = kind, classes

    @classmethod
    def recipe(cls, name: RecipeName | None) -> Recipe:
        return cls.recipes[name] if name else next(iter(cls.recipes.values()))

    @property
    def outputs(self) -> slice:
        """The classes whose probabilities it hands on. Of two, the signal's says all."""
        return slice(1 if self.classes == 2 else 0, self.classes)

    def inputs(self, jets: JetBatch) -> tuple[Tensor, ...]:
        arrays = jets.inputs(self.kind.builder, self.kind.builder_version)
        return tuple(map(torch.from_numpy, arrays.values()))

    def take_over(self, trained: "Network", rows: Mapping[int, int]) -> None:
        """Copy its weights. `rows` gives its place for each of our classes that it knows."""
        last = [name for name, layer in self.named_modules() if isinstance(layer, nn.Linear)][-1]
        own, state = self.state_dict(), trained.state_dict()
        for name in (f"{last}.weight", f"{last}.bias"):
            own[name][list(rows)] = state[name][list(rows.values())]
            state[name] = own[name]
        self.load_state_dict(state)

    def to_onnx(self) -> onnx.ModelProto:
        """The network in eval mode, from its builder's inputs to the probabilities of `outputs`."""
        return export_model(self, self.example(), self.outputs, self.stored_dtype)

    def example(self) -> dict[str, Tensor]:
        """The inputs of two empty jets. The exporter would take a batch of one for a fixed size."""
        empty = JetBatch(self.kind.view, DEFAULT_RADIUS, 2)
        arrays = empty.inputs(self.kind.builder, self.kind.builder_version)
        return {name: torch.from_numpy(values) for name, values in arrays.items()}

    def predictor(self) -> Predictor:
        """The fastest way to this network's output with its present weights, in eval mode."""
        return self

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def network_class(kind: NetworkKind) -> type[Network]:
    found: type[Network] = pkgutil.resolve_name(kind.implementation)
    return found


def build(kind: NetworkKind, seed: int = 0, classes: int = 2) -> Network:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return network_class(kind)(kind, classes)

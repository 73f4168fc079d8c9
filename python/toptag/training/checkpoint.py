"""A training's state on disk, from which it resumes after a kill."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from toptag._base import Error
from toptag.formats.manifest import Epoch
from toptag.nn.network import Network
from toptag.schema import Model

Groups = dict[str, dict[str, Tensor]]


class Position(Model):
    fingerprint: str
    """Of the jets and the settings, which a resumed run must share."""
    step: int = 0
    loss_sum: float = 0
    """Over the steps of the unfinished epoch."""
    history: tuple[Epoch, ...] = ()


@dataclass
class TrainingState:
    network: Network
    optimisers: list[torch.optim.Optimizer]
    position: Position
    best: dict[str, Tensor] = field(default_factory=dict)
    errors: dict[str, Tensor] = field(default_factory=dict)
    """The "latest" of each training jet, and those that the present buffer was "drawn" by."""

    def _packed(self, groups: Groups, metadata: dict[str, str] | None = None) -> bytes:
        """With the network and its optimisers."""
        groups = groups | {"network": self.network.state_dict()}
        for number, optimiser in enumerate(self.optimisers):
            states = optimiser.state_dict()["state"]
            groups |= {f"{number}.{index}": state for index, state in states.items()}
        tensors = {
            f"{group}/{name}": value.cpu().contiguous()
            for group, values in groups.items()
            for name, value in values.items()
        }
        return safetensors.torch.save(tensors, metadata)

    def _restore(self, tensors: dict[str, Tensor]) -> None:
        groups: Groups = {}
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor.clone()
        self.network.load_state_dict(groups.pop("network"))
        self.best, self.errors = groups.pop("best", {}), groups.pop("errors", self.errors)
        for number, optimiser in enumerate(self.optimisers):
            moments = {
                int(name.partition(".")[2]): values
                for name, values in groups.items()
                if name.startswith(f"{number}.")
            }
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})

    def handover(self) -> bytes:
        """What a further round needs. None of it refers to this round's jets."""
        return self._packed({})

    def take_over(self, handover: bytes) -> None:
        self._restore(safetensors.torch.load(handover))

    def save(self, path: Path) -> None:
        groups = {"best": self.best, "errors": self.errors}
        partial = path.with_name(f".{path.name}.partial")
        with partial.open("wb") as file:
            file.write(self._packed(groups, {"position": self.position.model_dump_json()}))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    def resume(self, path: Path) -> None:
        try:
            with safetensors.safe_open(path, "pt") as file:
                position = Position.model_validate_json(file.metadata()["position"])
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (safetensors.SafetensorError, ValueError, LookupError, TypeError):
            raise Error(f"{path}: the checkpoint is damaged. Remove it to start afresh.") from None
        if position.fingerprint != self.position.fingerprint:
            raise Error(
                f"{path}: this checkpoint is of a training with other jets or settings. "
                "Repeat that command to resume it, or remove the file to start afresh."
            )
        self.position = position
        self._restore(tensors)

"""A network's files in a tagger folder."""

from pathlib import Path

import safetensors.torch

from toptag._base import ONNX_FILE
from toptag.formats.manifest import WEIGHTS_FILE
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network, build


def save_network(network: Network, folder: Path) -> None:
    state = {
        name: value.to("cpu", network.stored_dtype).contiguous()
        for name, value in network.state_dict().items()
    }
    (folder / WEIGHTS_FILE).write_bytes(safetensors.torch.save(state))
    (folder / ONNX_FILE).write_bytes(network.eval().to_onnx().SerializeToString())


def load_network(kind: NetworkKind, classes: int, weights: bytes) -> Network:
    """It lies on the CPU, until its user moves it to a device."""
    network = build(kind, classes=classes)
    network.load_state_dict(safetensors.torch.load(weights))
    return network

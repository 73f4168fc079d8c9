"""A network's files in a tagger folder."""

from pathlib import Path

import safetensors.torch

from toptag.nn.hardware import choose_device
from toptag.nn.network import Network, build
from toptag.taggers.manifest import ONNX_FILE, WEIGHTS_FILE
from toptag.taggers.variants import NetworkKind


def save_network(network: Network, folder: Path) -> None:
    state = {
        name: value.to("cpu", network.stored_dtype).contiguous()
        for name, value in network.state_dict().items()
    }
    (folder / WEIGHTS_FILE).write_bytes(safetensors.torch.save(state))
    (folder / ONNX_FILE).write_bytes(network.eval().to_onnx().SerializeToString())


def load_network(kind: NetworkKind, folder: Path) -> Network:
    network = build(kind)
    network.load_state_dict(safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes()))
    return network.to(choose_device())

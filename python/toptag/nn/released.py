"""The weights that the paper's authors released, under our layers' names."""

import re
from pathlib import Path

import torch
from torch import Tensor

from toptag._base import Error
from toptag.nn.kinds import NetworkKind
from toptag.nn.network import Network, build

RENAMES = {
    r"^module\.": "",
    r"^input_net\.0": "stem.conv",
    r"^input_net\.1": "stem.norm",
    r"\.net\.0": ".first.conv",
    r"\.net\.1": ".first.norm",
    r"\.net\.3": ".second.conv",
    r"\.net\.4": ".second.norm",
    r"\.downsample": ".shortcut",
    r"^output_net\.2": "head",
    r"^LGEBs": "blocks",
    r"phi_e\.0": "pair",
    r"phi_e\.1": "pair_norm",
    r"phi_e\.3": "message",
    r"phi_m\.0": "gate",
    r"phi_x\.0": "shift_hidden",
    r"phi_x\.2": "shift",
    r"phi_h": "update",
    r"^graph_dec": "head",
}


def _renamed(name: str) -> str:
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


def load_released(kind: NetworkKind, path: Path) -> Network:
    if not path.is_file():
        raise Error(f"{path}: no such file. Check the path.")
    try:
        stored = torch.load(path, map_location="cpu", weights_only=True)
        state: dict[str, Tensor] = {_renamed(name): value for name, value in stored.items()}
        finite = all(value.isfinite().all() for value in state.values())
    except Exception:  # Damage shows as many kinds of exception.
        finite = False
    if not finite:
        raise Error(
            f"{path}: not a Torch file of finite tensors alone; nothing in it was run. "
            "Give one of the authors' best-val-model.pt files."
        )
    network = build(kind)
    shapes = [
        {name: value.shape for name, value in s.items()} for s in (network.state_dict(), state)
    ]
    if shapes[0] != shapes[1]:
        raise Error(f"{path}: these are not the weights of a {kind.name}. Check --as.")
    network.load_state_dict(state)
    return network

"""ParT and L-GATr-slim from their authors' packages, given all that swift is given."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

PACKAGES = Path(__file__).parents[2] / "build" / "peers"
VERSIONS = ("weaver-core==0.5.5", "lgatr==2.0.0", "onnxruntime==1.24.2")
SCALARS = 9
MOMENTUM_UNIT = 20
NO_BJET = 100.0
"""An eta that is far from every jet."""


def install() -> None:
    """The environment has all that is used of their dependencies."""
    if len(list(PACKAGES.glob("*.dist-info"))) < len(VERSIONS):
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--upgrade",
            "--target",
        ]
        subprocess.run([*pip, str(PACKAGES), *VERSIONS], check=True)
    sys.path.append(str(PACKAGES))


def scalars(momenta: Tensor, charges: Tensor, mask: Tensor, bjets: Tensor) -> Tensor:
    """ParT's kinematic inputs, the charge, and the closeness to `bjets`, of shape (jets, n, 2)."""

    def coordinates(p: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pt = torch.hypot(p[..., 1], p[..., 2]).clamp(min=0.01)
        return pt, torch.asinh(p[..., 3] / pt), torch.atan2(p[..., 2], p[..., 1])

    def wrapped(angle: Tensor) -> Tensor:
        return (angle + torch.pi) % (2 * torch.pi) - torch.pi

    pt, eta, phi = coordinates(momenta)
    jet_pt, jet_eta, jet_phi = coordinates(momenta.sum(1, keepdim=True))
    offsets = (eta - jet_eta, wrapped(phi - jet_phi))
    to_bjet = torch.hypot(
        eta[..., None] - bjets[:, None, :, 0], wrapped(phi[..., None] - bjets[:, None, :, 1])
    ).amin(-1)
    columns = (
        0.7 * (pt.log() - 1.7),
        0.7 * ((pt / jet_pt).log() + 4.7),
        *(4 * offset for offset in offsets),
        0.7 * (torch.hypot(*offsets) + 0.01).log() + 1.1,
        charges,
        2 * charges.abs() - 1,
        *(2 / (1 + (to_bjet / width) ** 2) for width in (0.08, 0.4)),
    )
    return torch.stack(columns, -1) * mask[..., None]


class ParT(nn.Module):
    def __init__(self, width: int, layers: int, pair_width: int) -> None:
        from weaver.nn.model.ParticleTransformer import ParticleTransformer

        super().__init__()
        no_dropout = dict.fromkeys(("dropout", "attn_dropout", "activation_dropout"), 0)
        self.net = ParticleTransformer(
            SCALARS,
            2,
            embed_dims=(width, 4 * width, width),
            pair_embed_dims=(pair_width,) * 2,
            num_heads=width // 16,
            num_layers=layers,
            num_cls_layers=1,
            block_params=no_dropout,
            cls_block_params=no_dropout,
            trim=False,
        )

    def forward(self, momenta: Tensor, charges: Tensor, mask: Tensor, bjets: Tensor) -> Any:
        features = scalars(momenta, charges, mask, bjets)
        return self.net(features.mT, momenta[..., [1, 2, 3, 0]].mT, mask[:, None])


class LGATrSlim(nn.Module):
    def __init__(self, width: int, layers: int, vectors: int) -> None:
        import lgatr

        super().__init__()
        self.net = lgatr.LGATrSlim(
            num_blocks=layers,
            in_v_channels=1,
            out_v_channels=1,
            hidden_v_channels=vectors,
            in_s_channels=SCALARS,
            out_s_channels=2,
            hidden_s_channels=width,
            num_heads=width // 16,
        )

    def forward(self, momenta: Tensor, charges: Tensor, mask: Tensor, bjets: Tensor) -> Any:
        features = scalars(momenta, charges, mask, bjets)
        vectors = momenta[:, :, None] / MOMENTUM_UNIT
        _, logits = self.net(vectors, features, attn_mask=mask[:, None, None])
        return (logits * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

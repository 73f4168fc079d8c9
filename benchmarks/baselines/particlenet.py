"""The ParticleNets that Qu, Li and Qian trained on JetClass (arXiv:2202.03772), for comparison."""

import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import awkward as ak
import numpy as np
import torch

import toptag
from benchmarks.baselines import peers
from toptag._base import KINDS
from toptag.arrays import Scores

WEIGHTS = Path(__file__).parents[3] / "shared" / "data" / "peers"
OUTPUTS = {"qcd": 0, "h": 1, "z": 6, "w": 7, "top": 8, "leptonic_top": 9}
NEIGHBOURS, WIDTHS, MOST_PARTICLES, LEAST_PARTICLES = 16, (64, 128, 256), 128, 18
Inputs = tuple[Scores, Scores, Scores]


def inputs_of(jets: toptag.Jets, with_tracks: bool) -> Inputs:
    """The points, features and mask, each of shape (jets, values, particles)."""

    def padded(field: str) -> Scores:
        lists = ak.pad_none(jets[f"eflow_{field}"], MOST_PARTICLES, clip=True)
        values: Scores = ak.to_numpy(ak.fill_none(lists, 0)).astype(np.float32)
        return values

    pt, eta, kind = padded("pt"), padded("eta"), padded("kind")
    mask, pt = pt > 0, np.maximum(pt, 1e-6)
    jet_pt, jet_eta, jet_phi, mass = (jets[name][:, None] for name in ("pt", "eta", "phi", "mass"))
    energy, jet_energy = pt * np.cosh(eta), np.hypot(jet_pt * np.cosh(jet_eta), mass)
    points = [
        (eta - jet_eta) * np.where(jet_eta > 0, 1, -1),
        (padded("phi") - jet_phi + np.pi) % (2 * np.pi) - np.pi,
    ]
    features = [
        0.7 * (np.log(pt) - 1.7),
        0.7 * (np.log(energy) - 2),
        0.7 * (np.log(pt / jet_pt) + 4.7),
        0.7 * (np.log(energy / jet_energy) + 4.7),
        4 * (np.hypot(*points) - 0.2),
        padded("charge"),
        *(kind == code for code in range(1, len(KINDS))),
    ]
    for name in ("d0", "dz") * with_tracks:
        features += [np.tanh(padded(name)), np.minimum(padded(f"{name}_error"), 1)]
    a, b, c = (
        (np.stack(each, 1).clip(-5, 5) * mask[:, None]).astype(np.float32)
        for each in (points, features + points, [mask])
    )
    return a, b, c


class ParticleNet:
    """`name` is "full", which reads impact parameters, or "kinpid"."""

    def __init__(self, name: str) -> None:
        peers.install()
        from weaver.nn.model.ParticleNet import ParticleNet as Network

        self.with_tracks = name == "full"
        self.network = Network(
            17 if self.with_tracks else 13,
            10,
            conv_params=[(NEIGHBOURS, (width,) * 3) for width in WIDTHS],
            fc_params=[(256, 0.1)],
            use_fusion=False,
            trim=False,
        ).eval()
        state = torch.load(WEIGHTS / f"ParticleNet_{name}.pt", "cpu", weights_only=True)
        self.network.load_state_dict({key.removeprefix("mod."): state[key] for key in state})

    def in_torch(self, inputs: Inputs) -> Scores:
        with torch.inference_mode():
            logits: Scores = self.network(*map(torch.from_numpy, inputs)).numpy()
        return logits

    @cached_property
    def in_onnx_runtime(self) -> Callable[[Inputs], Scores]:
        import onnxruntime

        names = ["points", "features", "mask"]
        example = tuple(torch.ones(2, size, 30) for size in (2, 17 if self.with_tracks else 13, 1))
        axes = {name: {0: "jets", 2: "particles"} for name in names}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with tempfile.NamedTemporaryFile() as model:
            torch.onnx.export(
                self.network,
                example,
                model.name,
                input_names=names,
                dynamic_axes=axes,
                dynamo=False,
            )
            session = onnxruntime.InferenceSession(model.name, options)
        return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))[0]

    def logits(
        self, jets: toptag.Jets, run: Callable[[Inputs], Scores] | None = None, batch_size: int = 1
    ) -> Scores:
        """Of shape (jets, outputs). Jets of like size share a batch."""
        inputs, sizes = inputs_of(jets, self.with_tracks), jets["n_eflow"]
        order, logits = np.argsort(sizes), np.empty((len(jets), 10), np.float32)
        for start in range(0, len(jets), batch_size):
            rows = order[start : start + batch_size]
            size = max(sizes[rows].max(), LEAST_PARTICLES)
            a, b, c = (np.ascontiguousarray(each[rows, :, :size]) for each in inputs)
            logits[rows] = (run or self.in_onnx_runtime)((a, b, c))
        return logits

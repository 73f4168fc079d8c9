"""The `toptag` command, with a swift whose layers cost next to nothing.

All that a training then spends its time on is reading, sampling, smearing and building inputs.
"""

import runpy

import torch
from torch import Tensor

from toptag.nn.swift import Swift


def from_means(network: Swift, *inputs: Tensor, **named: Tensor) -> Tensor:
    means = torch.stack([each.flatten(1).mean(1) for each in (*inputs, *named.values())], 1)
    logits: Tensor = means @ network.membership.weight[: network.classes, : means.shape[1]].T
    return logits


if __name__ == "__main__":
    Swift.forward = from_means  # type: ignore[assignment,method-assign]
    runpy.run_module("toptag", run_name="__main__")

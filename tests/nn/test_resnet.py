import copy

import numpy as np
import pytest
import torch

from toptag.nn.network import build
from toptag.nn.normalisation import norm_add_relu
from toptag.taggers.variants import VARIANTS


def test_size_is_the_paper_s():
    assert sum(p.numel() for p in build(VARIANTS["cnn-trck"].network).parameters()) == 271_714


@pytest.mark.parametrize("name", ["cnn-trck", "cnn-calo"])
def test_fast_scoring_equals_torch_s_layers(trained, fresh_jets, name):
    tagger, jets = trained(name), fresh_jets[0][:25]
    exact = tagger.torch_network().eval().double()
    with torch.no_grad():
        expected = exact(
            torch.from_numpy(jets.images(tagger.variant.network.view)).double()
        ).softmax(1)[:, 1]
    np.testing.assert_allclose(tagger.score(jets), expected, atol=1e-4)
    np.testing.assert_allclose(tagger.score(jets[7:8]), expected[7], atol=1e-4)


@pytest.mark.parametrize("channels", [16, 32, 64])
@pytest.mark.parametrize("with_shortcut", [True, False])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.bfloat16, 2e-2)])
def test_fused_normalisation_equals_torch_s(channels, with_shortcut, dtype, tolerance):
    generator = torch.Generator().manual_seed(0)
    x, shortcut, d_y = (
        (torch.randn(3, 3, 16, 16, channels, generator=generator) + 0.5)
        .to(dtype)
        .permute(0, 1, 4, 2, 3)
    )
    norm = torch.nn.BatchNorm2d(channels)
    with torch.no_grad():
        norm.weight.normal_(generator=generator)
        norm.bias.normal_(generator=generator)
    results = []
    for layer, kind in ((copy.deepcopy(norm).double(), torch.float64), (norm, dtype)):
        leaves = [t.to(kind).detach().requires_grad_() for t in (x, shortcut)[: 1 + with_shortcut]]
        y = norm_add_relu(layer, leaves[0], leaves[1] if with_shortcut else None)
        y.backward(d_y.to(kind))
        results.append([y, *(t.grad for t in (*leaves, *layer.parameters())), *layer.buffers()])
    assert "NormAddRelu" in y.grad_fn.name()
    torch.testing.assert_close(
        results[1], results[0], atol=tolerance, rtol=tolerance, check_dtype=False
    )

import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from scipy.special import logit

import toptag
from tests.support import command, in_torch
from toptag.nn.inference import TorchRunner


def exported(tagger, folder):
    command("export", tagger.path, "-o", folder / "model.onnx", check=True)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return ReferenceEvaluator(str(folder / "model.onnx"))


def test_the_graph_network_runs_without_toptag_at_any_size(trained, fresh_jets, tmp_path):
    tagger, model = trained("gnn-trck"), exported(trained("gnn-trck+bdt-calo"), tmp_path)
    lists = [fresh_jets[0][f"eflow_{field}"] for field in ("pt", "eta", "phi", "charge")]
    for row, count in enumerate((1, 2, 25, 200)):
        jet = toptag.Jets.from_arrays(*(each[row : row + 1, :count] for each in lists))
        momenta, charges, mask = jet.graphs()
        [found] = model.run(None, {"momenta": momenta[mask], "charges": charges[mask]})
        np.testing.assert_allclose(found, tagger.score(jet, extrapolate=True), atol=1e-5)


def test_the_image_network_takes_a_batch(trained, fresh_jets, tmp_path):
    tagger, jets = trained("cnn-calo"), fresh_jets[1][:2]
    [found] = exported(tagger, tmp_path).run(None, {"images": jets.images("tower")})
    np.testing.assert_allclose(found, tagger.score(jets), atol=1e-4)


def test_the_default_runs_without_toptag(fresh_jets, tmp_path):
    tagger, jets = toptag.load("default"), fresh_jets[0][:20]
    [found] = exported(tagger, tmp_path).run(None, jets.clusters())
    np.testing.assert_allclose(found, tagger.score(jets), atol=1e-5)


def test_a_bdt_has_nothing_to_export(trained, tmp_path):
    with pytest.raises(toptag.Error, match="no network to export"):
        toptag.export(trained("bdt-calo"), output=tmp_path / "model.onnx")


@pytest.mark.parametrize("name", ["cnn-calo", "cnn-trck", "gnn-calo", "gnn-trck", "swift"])
def test_the_core_scores_as_torch_does(trained, fresh_jets, name):
    tagger, jets = trained(name), fresh_jets[0][:80]
    expected = in_torch(tagger, jets)
    np.testing.assert_allclose(tagger.score(jets), expected, atol=1e-4)
    assert np.nanstd(expected) > 1e-3


def test_an_exported_network_is_small_portable_and_names_no_path(trained, fresh_jets, tmp_path):
    tagger, jets = trained("swift"), fresh_jets[0][:3]
    [found] = exported(tagger, tmp_path).run(None, tagger.inputs(jets))
    np.testing.assert_allclose(
        logit(found), tagger.log_ratios(jets, jets.offer, 1)[:, 0], atol=1e-3
    )
    model = (tmp_path / "model.onnx").read_bytes()
    assert b".py" not in model
    assert len(model) < 1.1 * (tagger.path / "weights.safetensors").stat().st_size


def test_torch_runs_in_full_precision_and_is_left_as_it_was(fresh_jets):
    tagger, seen = toptag.load("default"), set()
    kernels = torch.backends.cudnn.conv, torch.backends.cuda.matmul
    before, network = [each.fp32_precision for each in kernels], tagger.torch_network()
    network.register_forward_hook(lambda *_: seen.update(each.fp32_precision for each in kernels))
    TorchRunner(network).logits(fresh_jets[0][:2].batch(tagger.request(frozenset())), 1)
    assert seen == {"ieee"}
    assert [each.fp32_precision for each in kernels] == before != ["ieee"] * 2

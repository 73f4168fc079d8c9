import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

import toptag
from tests.support import command
from toptag._core import OnnxNetwork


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


@pytest.mark.parametrize("name", ["cnn-calo", "cnn-trck", "gnn-calo", "gnn-trck"])
def test_the_core_scores_as_torch_does(trained, fresh_jets, name):
    tagger, jets = trained(name), fresh_jets[0][:80]
    view = tagger.variant.network.view
    core = OnnxNetwork((tagger.path / "model.onnx").read_bytes(), view, tagger.radius)
    in_torch = tagger.scorer.probabilities(jets.view(view), 2)
    np.testing.assert_allclose(core.probabilities(jets.view(view)), in_torch, atol=1e-4)
    assert np.nanstd(in_torch) > 1e-3

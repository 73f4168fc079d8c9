"""Our own models in the authors' layout, and theirs, which test the whole chain from outside."""

import os

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

import toptag
from benchmarks.baselines.programs import tmva_reader
from tests.reference.released_layout import write_stack, write_weights

BIN = (700, 900)


@pytest.fixture(scope="module")
def leading(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    found = []
    for label in ("top", "qcd"):
        events = toptag.generate(
            label, pt=BIN, events=2500, seed=21, output=folder / f"{label}_events.root"
        )
        found.append(
            toptag.extract(events, label=label, pt=BIN, leading=True, output=folder / label)
        )
    return found[0][found[0]["contained"]], found[1]


def auc(top, qcd):
    return roc_auc_score(np.arange(len(top) + len(qcd)) < len(top), np.concatenate([top, qcd]))


@pytest.mark.parametrize("name", ["cnn-trck", "gnn-trck", "gnn-trck+bdt-calo"])
def test_an_imported_tagger_scores_as_its_original(trained, fresh_jets, tmp_path, name):
    network, _, bdt = name.partition("+")
    imported = toptag.import_released(
        write_weights(trained(network), tmp_path / "best-val-model.pt"),
        name=network,
        pt=BIN,
        stack=write_stack(trained(name), tmp_path / "weights.xml") if bdt else None,
        output=tmp_path / "imported",
    )
    assert (imported.name, imported.pt, imported.radius) == (name, BIN, 0.8)
    assert imported.working_points == {}
    for jets in fresh_jets:
        np.testing.assert_array_equal(
            imported.score(jets[:60], extrapolate=True), trained(name).score(jets[:60])
        )


@pytest.mark.parametrize("name", ["cnn", "gnn"])
def test_our_files_have_the_layout_of_the_authors(shared, trained, tmp_path, name):
    ours, theirs = (
        {key: (each.shape, each.dtype) for key, each in torch.load(path, "cpu").items()}
        for path in (
            write_weights(trained(f"{name}-trck"), tmp_path / "w.pt"),
            shared / f"released_{name}_700_900.pt",
        )
    )
    assert ours == theirs


def test_the_gnn_and_its_stack(shared, leading, tmp_path):
    xml = shared / "released_gnn_stack_700_900.xml"
    stack = toptag.import_released(
        shared / "released_gnn_700_900.pt",
        name="gnn-trck",
        pt=BIN,
        stack=xml,
        output=tmp_path / "s",
    )
    assert (stack.name, stack.radius, stack.working_points) == ("gnn-trck+bdt-calo", 0.8, {})
    outputs = [stack.network_scores(part, None)[:, 0] for part in leading]
    assert auc(*outputs) > 0.982  # Three standard errors below what large samples give.

    inputs = np.c_[leading[0].matrix(toptag.FEATURES[:5]), outputs[0]]
    inputs[:, 4] = 2 * inputs[:, 4] - 1
    expected, _ = tmva_reader(xml, stack.manifest.bdt.inputs, inputs)
    np.testing.assert_allclose(stack.score(leading[0]), expected, rtol=0, atol=1e-6)
    assert len(toptag.calibrate(stack, leading[0], output=tmp_path / "c").working_points) == 3


def test_the_cnn_prefers_our_orientation(shared, leading, tmp_path):
    tagger = toptag.import_released(
        shared / "released_cnn_700_900.pt", name="cnn-trck", pt=BIN, output=tmp_path / "c"
    )
    ours = auc(*(tagger.score(part) for part in leading))
    assert ours > 0.97
    predict = tagger.torch_network().eval().predictor()
    for change in (lambda x: x.flip(2), lambda x: x.flip(3), lambda x: x.mT, lambda x: x.flip(1)):
        with torch.inference_mode():
            batches = [
                change(torch.from_numpy(part.images())).contiguous().split(4) for part in leading
            ]
            assert (
                auc(*(torch.cat([predict(x) for x in each]).diff()[:, 0] for each in batches))
                < ours
            )


def test_the_radius_follows_the_bin(trained, tmp_path):
    weights = write_weights(trained("cnn-trck"), tmp_path / "best-val-model.pt")
    assert (
        toptag.import_released(
            weights, name="cnn-trck", pt=(300, 500), output=tmp_path / "a"
        ).radius
        == 1.2
    )
    with pytest.raises(toptag.Error, match="no bin 700-800"):
        toptag.import_released(weights, name="cnn-trck", pt=(700, 800), output=tmp_path / "b")
    with pytest.raises(toptag.Error, match="not the weights of a gnn-trck"):
        toptag.import_released(weights, name="gnn-trck", pt=BIN, output=tmp_path / "b")


def test_a_pickle_is_not_executed(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "executed"),)

    torch.save({"weight": MakesAFolder()}, tmp_path / "w.pt")
    with pytest.raises(toptag.Error, match="nothing in it was run"):
        toptag.import_released(tmp_path / "w.pt", name="gnn-trck", pt=BIN, output=tmp_path / "t")
    assert [path.name for path in tmp_path.iterdir()] == ["w.pt"]

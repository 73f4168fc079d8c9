"""Our own models in the authors' layout, and theirs, which test the whole chain from outside."""

import os

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

import toptag
from benchmarks.baselines.programs import tmva_reader
from tests.reference.plain_images import plain_turned_image
from tests.reference.released_layout import write_stack, write_weights
from toptag.training.released_files import released_files

BIN = (700, 900)


@pytest.fixture(scope="module")
def leading(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    found = []
    for label in ("top", "qcd"):
        events = toptag.generate(
            label,
            pt=BIN,
            events=1100,
            seed=21,
            hard_range="window",
            output=folder / f"{label}_events.root",
        )
        found.append(
            toptag.extract(events, label=label, pt=BIN, leading=True, output=folder / label)
        )
    return found[0][found[0]["contained"]], found[1]


def auc(top, qcd):
    return roc_auc_score(np.arange(len(top) + len(qcd)) < len(top), np.concatenate([top, qcd]))


@pytest.mark.parametrize("name", ["gnn-trck", "gnn-trck+bdt-calo"])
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


def test_an_imported_cnn_reads_images_that_were_turned_after_filling(trained, fresh_jets, tmp_path):
    weights = write_weights(trained("cnn-trck"), tmp_path / "best-val-model.pt")
    imported = toptag.import_released(weights, name="cnn-trck", pt=BIN, output=tmp_path / "t")
    network = trained("cnn-trck").torch_network().eval()
    for jets in (each[:40] for each in fresh_jets):
        fields = ("pt", "eta", "phi", "charge", "subjet_eta", "subjet_phi")
        rows = zip(*(jets[f"eflow_{name}"].to_list() for name in fields), strict=True)
        images = np.float32([plain_turned_image(*map(np.array, row), 0.8) for row in rows])
        np.testing.assert_allclose(imported.inputs(jets)["images"], images, atol=1e-5)
        with torch.inference_mode():
            expected = network(torch.from_numpy(images)).softmax(1)[:, 1]
        np.testing.assert_allclose(imported.score(jets, extrapolate=True), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["cnn", "gnn"])
def test_our_files_have_the_layout_of_the_authors(shared, trained, tmp_path, name):
    ours, theirs = (
        {key: (each.shape, each.dtype) for key, each in torch.load(path, "cpu").items()}
        for path in (
            write_weights(trained(f"{name}-trck"), tmp_path / "w.pt"),
            released_files(shared / "authors", f"{name}-trck", BIN)[0],
        )
    )
    assert ours == theirs


def test_the_gnn_and_its_stack(shared, leading, tmp_path):
    _, xml = released_files(shared / "authors", "gnn-trck+bdt-calo", BIN)
    stack = toptag.import_released(
        shared / "authors", name="gnn-trck+bdt-calo", pt=BIN, output=tmp_path / "s"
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
        shared / "authors", name="cnn-trck", pt=BIN, output=tmp_path / "c"
    )
    ours = auc(*(tagger.score(part) for part in leading))
    assert ours > 0.974
    predict = tagger.torch_network().eval().predictor()
    for change in (lambda x: x.flip(2), lambda x: x.flip(3), lambda x: x.mT, lambda x: x.flip(1)):
        with torch.inference_mode():
            batches = [
                change(torch.from_numpy(tagger.inputs(part)["images"])).contiguous().split(4)
                for part in leading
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


def test_a_folder_that_is_no_clone_is_refused(tmp_path):
    with pytest.raises(toptag.Error, match=r"GNN_trk/logs/700_900/best-val-model\.pt: no such"):
        toptag.import_released(tmp_path, name="gnn-trck", pt=BIN, output=tmp_path / "t")
    with pytest.raises(toptag.Error, match="have released no gnn-calo"):
        toptag.import_released(tmp_path, name="gnn-calo", pt=BIN, output=tmp_path / "t")


def test_a_pickle_is_not_executed(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "executed"),)

    torch.save({"weight": MakesAFolder()}, tmp_path / "w.pt")
    with pytest.raises(toptag.Error, match="nothing in it was run"):
        toptag.import_released(tmp_path / "w.pt", name="gnn-trck", pt=BIN, output=tmp_path / "t")
    assert [path.name for path in tmp_path.iterdir()] == ["w.pt"]

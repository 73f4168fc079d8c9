"""A tagger is what its folder said when it was loaded."""

import json
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from scipy.special import softmax

import toptag
from tests.support import as_arrays, assert_same_jets, flat, friend
from toptag.formats.manifest import Score
from toptag.nn.network import build
from toptag.nn.storage import save_network


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(toptag.load("default").path, tmp_path / "mine")


def test_a_loaded_tagger_outlives_its_folder(
    fresh_events, fresh_jets, folder, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    tagger, top = toptag.load("mine"), fresh_jets[0]
    shutil.rmtree(folder)
    shutil.copytree(toptag.load("default-R1.2").path, folder)
    monkeypatch.chdir(folder)
    expected = toptag.load("default").score(top)
    np.testing.assert_array_equal(tagger.score(top), expected)
    toptag.tag(fresh_events["top"], tagger, output="f.root", min_pt=450)
    assert set(flat(friend("f.root").score).round(3)) >= set(expected[:3].round(3))
    np.testing.assert_array_equal(toptag.calibrate(tagger, top, output="c").score(top), expected)
    exported = toptag.export(tagger, output="m.onnx").read_bytes()
    assert exported == (toptag.load("default").path / "model.onnx").read_bytes()


def test_results_cross_between_processes(fresh_events, fresh_jets, tmp_path):
    tagger, jets = toptag.load("default"), fresh_jets[0][::3]
    expected, _ = tagger.score(jets), jets.images()
    extract = partial(toptag.extract, label="top", pt=jets.record.pt, output=tmp_path / "j.root")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for each in (jets, as_arrays(jets)):
            found = pool.submit(tagger.score, each).result()
            np.testing.assert_allclose(found, expected, atol=1e-5)
        assert_same_jets(pool.submit(extract, fresh_events["top"]).result(), fresh_jets[0])
        summary = pool.submit(toptag.tag, fresh_events["top"], tagger, output=tmp_path / "f")
        assert (summary.result().events, summary.result().outputs) == (200, [tmp_path / "f"])


def test_a_pickle_notices_that_its_jet_file_was_replaced(fresh_jets, tmp_path):
    stored = pickle.dumps(toptag.Jets(shutil.copy(fresh_jets[0].path, tmp_path / "j.root")))
    shutil.copy(fresh_jets[1].path, tmp_path / "j.root")
    with pytest.raises(toptag.Error, match="has changed since it was opened"):
        pickle.loads(stored)


def test_classes_scores_and_working_points_are_data(fresh_events, fresh_jets, folder, tmp_path):
    """No code knows these names."""
    default, jets = toptag.load("default"), fresh_jets[0]
    network, classes = (
        build(default.network_kind, classes=3).half().float().eval(),
        ("a", "b", "c"),
    )
    save_network(network, folder)
    with torch.no_grad():
        a, b, c = softmax(
            network(*network.inputs(jets.batch(default.request(jets.offer)))).numpy(), axis=1
        ).T
    cut = float(np.median(c / (c + b)))
    point = default.manifest.working_points["tight"].model_copy(update={"score": "c_b", "cut": cut})
    changes = {
        "name": "by hand",
        "classes": classes,
        "network": default.manifest.network.model_copy(update={"outputs": classes}),
        "scores": {
            "score": Score(signal="b", background="a"),
            "c_b": Score(signal="c", background="b"),
        },
        "working_points": {"half": point},
    }
    default.manifest.model_copy(update=changes).write(folder)

    scores = toptag.load(folder).scores(jets)
    np.testing.assert_allclose(scores["score"], b / (b + a), atol=1e-5)
    np.testing.assert_allclose(scores["c_b"], c / (c + b), atol=1e-5)
    summary = toptag.tag(fresh_events["top"], folder, output=tmp_path / "f.root")
    tree = friend(tmp_path / "f.root")
    same = (tree.pt >= jets.record.pt[0]) & (tree.pt < jets.record.pt[1])
    np.testing.assert_allclose(flat(tree.c_b[same]), scores["c_b"], atol=1e-5)
    np.testing.assert_array_equal(flat(tree.half), flat(tree.c_b) >= np.float32(cut))
    assert "medium" not in tree.fields
    assert (summary.working_points, summary.passed) == (["half"], [flat(tree.half).sum()])


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["format"], 99, "a newer toptag wrote this tagger, in format 99"),
        (["network", "inputs", "version"], 7, "version 7 of the input builder clusters.*Upgrade"),
        (["network", "outputs"], ["w"], "damaged .*outputs are not its classes"),
        (["scores", "score", "signal"], "w", "damaged .*not of its classes"),
        (["working_points", "tight", "score"], "other", "damaged .*tight has no score"),
        (["working_points", "a b"], {"score": "score", "cut": 0}, "cannot be called 'a b'"),
        (["working_points", "pt"], {"score": "score", "cut": 0}, "cannot be called 'pt'"),
        (["jets", "radius"], "wide", "damaged"),
    ],
)
def test_all_interfaces_refuse_a_description_alike(fresh_events, folder, place, value, message):
    description = inner = json.loads(toptag.load(folder).folder.description())
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    (folder / "tagger.json").write_text(json.dumps(description))
    with pytest.raises(toptag.Error, match=message):
        toptag.load(folder)
    with pytest.raises(toptag.Error, match=message):
        toptag.tag(fresh_events["top"], folder, output=folder / "f.root")


def test_the_friend_file_says_what_made_it(fresh_events, tmp_path):
    toptag.tag(fresh_events["top"], radius=1.2, min_pt=250, extrapolate=True, output=tmp_path / "f")
    found, tagger = toptag.info(tmp_path / "f"), toptag.load("default-R1.2")
    assert (found["definition"]["radius"], found["definition"]["pt"]) == (1.2, [250, None])
    assert (found["extrapolate"], found["held_out_weight"]) == (True, 1)
    [entry] = found["taggers"]
    assert (entry["files"], entry["cuts"]) == (tagger.manifest.files, tagger.working_points)

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import toptag
from tests.support import WINDOW, in_torch
from toptag.training.importance_sampling import MOST_DRAWS, sample_buffer
from toptag.training.muon import Muon


def auc(tagger, fresh_jets):
    top, qcd = fresh_jets[0][fresh_jets[0]["contained"]], fresh_jets[1]
    scores = np.concatenate([tagger.score(part) for part in (top, qcd)])
    return roc_auc_score(np.arange(len(scores)) < len(top), scores)


@pytest.mark.parametrize("name", ["swift", "swift+bdt-trck"])
def test_it_learns_from_nothing(trained, fresh_jets, name):
    assert auc(trained(name), fresh_jets) > 0.95


def test_torch_and_the_core_agree_and_ignore_the_batch(fresh_jets):
    tagger, jets = toptag.load("default"), fresh_jets[0]
    scores = tagger.score(jets, threads=1)
    np.testing.assert_allclose(scores, in_torch(tagger, jets), atol=1e-5)
    rows = np.random.default_rng(0).integers(len(jets), size=1500)
    np.testing.assert_allclose(tagger.score(jets[rows], threads=2), scores[rows], atol=1e-6)
    assert len(tagger.score(jets[:0])) == 0


def test_fine_tuning_starts_from_the_given_network(jets, fresh_jets, trained, tmp_path):
    settings = {"epochs": 1, "max_jets": 100}
    tuned = toptag.train("swift", jets, start="default", output=tmp_path / "tuned", **settings)
    fresh = toptag.train("swift", jets, output=tmp_path / "fresh", **settings)
    assert auc(tuned, fresh_jets) > max(0.98, auc(fresh, fresh_jets))
    assert tuned.manifest.rho == fresh.manifest.rho == toptag.load("default").manifest.rho
    assert np.isin(toptag.load("default").seen_events, tuned.seen_events).all()
    with pytest.raises(toptag.Error, match="cannot be fine-tuned into gnn-trck"):
        toptag.train("gnn-trck", jets, start="default", output=tmp_path / "no")
    with pytest.raises(toptag.Error, match="--start has no effect"):
        toptag.train("bdt-trck", jets, start="default", output=tmp_path / "no")


def test_after_all_splits_nothing_counts_as_held_out(events, jets, fresh_jets, tmp_path):
    tagger = toptag.train("swift", jets, all_splits=True, epochs=1, output=tmp_path / "t")
    usable = sum((part["contained"] | (part["label"] == 0)).sum() for part in jets)
    assert sum(tagger.manifest.provenance["network"].values()) == pytest.approx(
        0.9 * usable, rel=0.03
    )
    output = tmp_path / "no"
    for attempt in (
        lambda: toptag.evaluate([tagger], jets, output=output),
        lambda: toptag.train("swift+bdt-calo", jets, network=tagger, output=output),
        lambda: toptag.tag(events["top"], tagger, held_out=True, output=output),
    ):
        with pytest.raises(toptag.Error, match="trained on every split"):
            attempt()
    assert toptag.tag(fresh_jets[0].record.inputs[0].path, tagger, output=output).scored > 100


def test_b_jets_must_be_as_in_training(fresh_events, fresh_jets, tmp_path):
    blind = toptag.extract(
        fresh_events["top"], label="top", pt=WINDOW, btag_branch="none", output=tmp_path / "j"
    )
    with pytest.raises(toptag.Error, match="a --btag-branch, not none"):
        toptag.load("default").score(blind)
    with pytest.raises(toptag.Error, match="a --btag-branch, not none"):
        toptag.tag(fresh_events["top"], btag_branch="none", output=tmp_path / "f.root")


@given(st.integers(0, 2**32), st.integers(1, 300))
def test_importance_sampling_keeps_each_jet_s_expected_weight(seed, count):
    random = np.random.default_rng(seed)
    weights, errors = (
        random.uniform(0.1, 2, count),
        random.uniform(0.05, 1, count).astype(np.float32),
    )
    rows, drawn = sample_buffer(weights, errors, random)
    assert len(rows) == count
    # A jet that is expected n times comes the whole number below or above that.
    expected = weights[rows] / drawn
    assert (abs(np.bincount(rows)[rows] - expected) < 1).all()
    assert (np.diff((expected / weights[rows])[np.argsort(errors[rows])]) > -1e-9).all()


def test_no_jet_is_drawn_without_end():
    weights = np.r_[500, np.ones(9999)]
    rows, _ = sample_buffer(weights, np.ones(10_000, np.float32), np.random.default_rng(0))
    assert MOST_DRAWS <= np.sum(rows == 0) <= 1.2 * MOST_DRAWS


def test_muon_steps_as_torch_s_does():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((40, 64), (64, 40), (40, 64))]
    ours, theirs = ([each.clone().requires_grad_() for each in start] for _ in range(2))
    optimisers = (
        Muon(ours, 0.1, is_mixed=True),
        torch.optim.Muon(theirs, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for a, b in zip(ours, theirs, strict=True):
            a.grad = torch.randn_like(a)
            b.grad = a.grad.clone()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.01
            optimiser.step()
    for a, b, first in zip(ours, theirs, start, strict=True):
        assert (a - b).norm() < 0.03 * (b - first).norm()  # Torch's rounds to bfloat16.

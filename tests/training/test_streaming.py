import shutil

import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import load_file

import toptag
from tests.support import as_arrays, assert_same_jets, command
from toptag._base import SPLITS
from toptag.formats.manifest import HANDOVER_FILE
from toptag.jets import storage
from toptag.jets.pool import Pool
from toptag.nn import swift
from toptag.training import batches, loop, stream
from toptag.training.examples import Examples
from toptag.training.task import Task
from toptag.training.weights import training_weights

BRIEF = {"epochs": 2, "max_jets": 600, "batch_size": 16, "threads": 1}


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(stream, "BUFFER_CONSTITUENTS", 10_000)


@pytest.fixture
def no_export(trained, monkeypatch):
    """Exporting takes most of a short training's time, and these tests read no scores."""
    model = trained("swift").folder.file("model.onnx")
    monkeypatch.setattr(swift.Swift, "to_onnx", lambda _: onnx.load_from_string(model))


@pytest.mark.usefixtures("small_buffers")
@pytest.mark.parametrize("from_arrays", [False, True])
def test_buffers_hold_every_example_once_and_a_fair_share_of_a_rare_class(jets, from_arrays):
    random = np.random.default_rng(0)
    parts = [jets[0][jets[0]["contained"]][:100], jets[1][random.permutation(len(jets[1]))]]
    if from_arrays:
        parts = [as_arrays(part, label=part.record.label) for part in parts]
    examples = Examples.of(Task(), Pool.open(parts), SPLITS, 1, None)
    request = parts[0].request("clusters", "eflow")
    streamed, whole = stream.Stream(examples, request), examples.pool.batch(request)
    first, second = (list(streamed.read(streamed.buffers(random))) for _ in range(2))
    assert len(first) > 10
    assert sorted(np.concatenate([block.places for block in first])) == list(range(len(whole)))
    assert set(first[0].places) != set(second[0].places)
    for places, held in first:
        assert held.checksum() == whole.take(places).checksum()
        assert held.sizes().sum() < 1.5 * stream.BUFFER_CONSTITUENTS
        assert 0.4 < examples.targets[places].mean() / examples.targets.mean() < 2


def test_files_beyond_the_open_ones_are_read_again(jets):
    first, *others = (toptag.Jets(jets[0].path) for _ in range(storage.OPEN_FILES + 2))
    assert storage._directory_of.cache_info().currsize == storage.OPEN_FILES < len(others)
    assert_same_jets(first, jets[0])


@pytest.mark.usefixtures("small_buffers", "no_export")
def test_a_streamed_training_resumes_anywhere_with_the_same_weights(jets, tmp_path, monkeypatch):
    whole = toptag.train("swift", jets, output=tmp_path / "whole", **BRIEF)
    step, taken = loop.Fit._step, []

    def failing(fit, state, number, batch):
        taken.append(number)
        if len(taken) % 11 == 0:
            raise KeyboardInterrupt
        return step(fit, state, number, batch)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "STEPS_PER_CHECK", 1)
    monkeypatch.setattr(loop.Fit, "_step", failing)
    interruptions = 0
    while not (tmp_path / "resumed").exists():
        try:
            toptag.train("swift", jets, output=tmp_path / "resumed", **BRIEF)
        except KeyboardInterrupt:
            interruptions += 1
    assert interruptions > 5
    assert toptag.load(tmp_path / "resumed").manifest == whole.manifest


@pytest.mark.usefixtures("small_buffers", "no_export")
def test_a_first_epoch_draws_the_jets_that_the_network_gets_wrong(jets, tmp_path, monkeypatch):
    sample, drawn = batches.sample_buffer, []

    def spy(weights, errors, *others):
        rows, shares = sample(weights, errors, *others)
        drawn.append((errors[rows].mean() / errors.mean(), shares.mean() / weights.mean()))
        return rows, shares

    monkeypatch.setattr(batches, "sample_buffer", spy)
    toptag.train(
        "swift",
        jets,
        start="default",
        output=tmp_path / "t",
        epochs=1,
        batch_size=32,
        rate=1e-4,
        threads=1,
    )
    favour, totals = np.array(drawn, dtype=float).T
    assert len(drawn) > 5
    assert favour.mean() > 3
    assert totals.mean() == pytest.approx(1, abs=0.1)


@pytest.mark.usefixtures("no_export")
def test_rounds_go_on_without_the_earlier_jets(jets, tmp_path, monkeypatch):
    step, rates, starts = loop.Fit._step, [], []

    def spy(fit, state, number, batch):
        if number == 0:
            moments = sum(len(optimiser.state) for optimiser in state.optimisers)
            starts.append((state.network.head[0].weight.detach().clone(), moments))
        loss = step(fit, state, number, batch)
        rates.append(state.optimisers[0].param_groups[0]["lr"])
        return loss

    def train(number, **options):
        folder = tmp_path / "jets"
        folder.mkdir()
        for part in jets:
            part[part["key"] // 10 % 3 == number].save(folder / part.path.name)
        tagger = toptag.train("swift", folder / "*", output=tmp_path / str(number), **options)
        shutil.rmtree(folder)
        return tagger

    monkeypatch.setattr(loop.Fit, "_step", spy)
    first = train(0, rounds=2, **BRIEF)
    second = train(1, after=first, rounds=3, max_jets=600)
    third = train(2, after=second, max_jets=600)
    handed = load_file(first.path / HANDOVER_FILE)["network/head.0.weight"]
    assert torch.equal(starts[1][0], handed)
    assert [moments > 0 for _, moments in starts] == [False, True, True]
    falling = np.diff(rates[np.argmax(rates) :])
    assert -0.02 * max(rates) < falling.min() <= falling.max() < 0
    assert rates[-1] < 0.02 * max(rates)
    settings = third.manifest.network.settings
    assert (settings.round, settings.begin, settings.batch_size) == (3, 0.75, 16)
    assert len(third.manifest.provenance["earlier_rounds"]) == 2
    assert set(third.seen_events) > set(first.seen_events)
    assert third.manifest.network.history[-1].loss < first.manifest.network.history[0].loss
    for options, message in (
        ({"after": third}, "its training is complete"),
        ({"after": second, "rounds": 2}, "Give --rounds 3 or more"),
        ({"after": first, "start": first}, "Leave --start out"),
    ):
        with pytest.raises(toptag.Error, match=message):
            toptag.train("swift", jets, output=tmp_path / "refused", **options)


def test_only_networks_have_rounds(jets, tmp_path):
    paths = [part.path for part in jets]
    done = command("train", "bdt-calo", *paths, "--rounds", 2, "-o", tmp_path / "t")
    assert "--rounds suits only a lone network" in done.stderr


def test_samples_with_weights_in_other_units_count_by_their_jets():
    random = np.random.default_rng(1)
    pt = random.uniform(300, 3000, 9000)
    samples = np.repeat([0, 1, 2], [4000, 4000, 1000])
    physical = np.where(samples == 2, 1, (pt / 300) ** -5) * random.choice([1, 10], len(pt))
    targets = np.int8(samples > 0)
    weights = training_weights(pt, targets, physical, samples)
    for is_hard in (pt < 1500, pt >= 1500):
        shares = np.bincount(samples[is_hard], weights[is_hard]) / weights[is_hard].sum()
        assert shares == pytest.approx([0.5, 0.4, 0.1], abs=0.02)

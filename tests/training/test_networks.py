import subprocess
import time

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score

import toptag
from benchmarks.baselines.programs import tmva_reader
from tests.support import WINDOW
from toptag.formats.manifest import best_epoch
from toptag.nn import lorentznet, resnet
from toptag.taggers.variants import VARIANTS
from toptag.training import loop, stages
from toptag.training.network import NetworkJob

SMALL = {"epochs": 2, "max_jets": 100, "batch_size": 4}
# Rounding sends a short training another way, as another seed does. Over four seeds, the ResNets
# reach 0.68 to 0.83 and LorentzNets 0.92 to 0.96. Guessing gives 0.50 +- 0.025.
LEAST_AUC = {"cnn": 0.6, "gnn": 0.85, "bdt": 0.95}


def options(**settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_there_are_the_paper_s_14():
    assert len([name for name in VARIANTS if name[:3] in ("bdt", "cnn", "gnn")]) == 14


@pytest.mark.parametrize("name", [name for name in VARIANTS if name[:3] in ("bdt", "cnn", "gnn")])
def test_every_tagger_learns(trained, fresh_jets, name):
    parts = fresh_jets[0][fresh_jets[0]["contained"]], fresh_jets[1]
    is_top = np.repeat([True, False], [len(part) for part in parts])

    def scores(tagger):
        return np.concatenate([tagger.score(part) for part in parts])

    tagger, (network, _, stacked) = trained(name), name.partition("+")
    found = scores(tagger)
    assert roc_auc_score(is_top, found) > LEAST_AUC[(stacked or name)[:3]]
    if stacked:
        # Its BDT would pass that on the features alone. So the network must have learnt too, and
        # be what the BDT reads.
        output = scores(trained(network))
        assert roc_auc_score(is_top, output) > LEAST_AUC[network[:3]]
        *features, last = inputs = tagger.manifest.bdt.inputs
        assert last == "score"
        columns = np.c_[np.concatenate([part.matrix(features) for part in parts]), output]
        expected, _ = tmva_reader(tagger.path / "bdt.xml", inputs, columns)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)
        assert tagger.manifest.bdt.ranking["score"] > 0


def test_the_schedules_are_the_paper_s():
    cnn, gnn = (
        [module.schedule(epoch / 35) for epoch in range(35)] for module in (resnet, lorentznet)
    )
    assert cnn[:6] == pytest.approx([1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 0.9 / 16])
    assert np.divide(cnn[30:], cnn[29:-1]) == pytest.approx([0.9, 0.1, 0.1, 0.1, 0.1])
    assert gnn[:5] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])
    optimiser = torch.optim.SGD([torch.zeros(1)], 1.0)
    cycles = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimiser, 4, 2)
    for rate in gnn[4:32]:
        assert rate == pytest.approx(cycles.get_last_lr()[0])
        optimiser.step()
        cycles.step()
    assert np.divide(gnn[32:], gnn[31:-1]) == pytest.approx([0.5] * 3)


def test_a_stack_s_bdt_learns_from_events_that_the_network_never_saw(jets, tmp_path, monkeypatch):
    seen, seen_scores = {}, []
    run, train_bdt = NetworkJob.fit, stages.train_bdt

    def spy_network(job, training, validation):
        seen["network"] = {*training.pool["key"], *validation.pool["key"]}
        return run(job, training, validation)

    def spy_bdt(columns, examples, folder):
        seen.setdefault("bdt", set()).update(examples.pool["key"])
        seen_scores.append((examples.pool, columns["score"]))
        return train_bdt(columns, examples, folder)

    monkeypatch.setattr(NetworkJob, "fit", spy_network)
    monkeypatch.setattr(stages, "train_bdt", spy_bdt)
    stack = toptag.train("gnn-calo+bdt-calo", jets, output=tmp_path / "a", epochs=1, max_jets=600)
    other = toptag.train("gnn-calo+bdt-trck", jets, output=tmp_path / "b", network=stack)
    assert min(map(len, seen.values())) > 300
    assert not seen["network"] & seen["bdt"]
    for pool, scores in seen_scores:
        np.testing.assert_array_equal(scores, stack.network_scores(pool, None)[:, 0])
    assert weights(other.path) == weights(stack.path)
    assert other.manifest.bdt.inputs == (*toptag.FEATURES, "score")
    with pytest.raises(toptag.Error, match="cannot be the network of"):
        toptag.train("cnn-calo+bdt-calo", jets, output=tmp_path / "c", network=stack)


@pytest.mark.parametrize("name", ["cnn-calo", "gnn-calo"])
def test_the_budget_recipe_learns_and_leaves_the_default_alone(
    trained, jets, fresh_jets, tmp_path, name
):
    options = {"epochs": 2, "max_jets": 400, "batch_size": 16}
    tagger = toptag.train(name, jets, output=tmp_path / "t", recipe="budget", **options)
    settings = [each.manifest.network.settings for each in (tagger, trained(name))]
    assert [(each.recipe, each.keeps_best) for each in settings] == [
        ("budget", "loss"),
        (None, "accuracy"),
    ]
    tops, qcd = (
        tagger.score(each) for each in (fresh_jets[0][fresh_jets[0]["contained"]], fresh_jets[1])
    )
    assert np.mean(tops[:, None] > qcd) > 0.88


def test_swift_has_no_recipe_of_the_paper(jets, tmp_path):
    with pytest.raises(toptag.Error, match="swift has no recipe 'paper'"):
        toptag.train("swift", jets, output=tmp_path / "t", recipe="paper")


def test_the_best_epoch_is_kept(jets, tmp_path, monkeypatch):
    accuracies, snapshots = iter([0.6, 0.9, 0.7]), []

    def validate(_, network):
        snapshots.append(network.head[0].bias.detach().numpy().copy())
        return 1.0, next(accuracies)

    monkeypatch.setattr(loop.Fit, "_validate", validate)
    tagger = toptag.train("gnn-calo", jets, output=tmp_path / "t", epochs=3, max_jets=100)
    assert best_epoch(tagger.manifest.network.history, "accuracy").number == 2
    kept = load_file(tagger.path / "weights.safetensors")["head.0.bias"]
    assert [np.array_equal(kept, snapshot) for snapshot in snapshots] == [False, True, False]


@pytest.mark.parametrize("name", ["gnn-calo", "cnn-calo", "swift"])
def test_an_interruption_within_an_epoch_changes_nothing(jets, tmp_path, monkeypatch, name):
    before = torch.get_rng_state(), torch.get_num_threads()
    whole = toptag.train(name, jets, output=tmp_path / "whole", **SMALL)
    assert torch.equal(torch.get_rng_state(), before[0])
    assert torch.get_num_threads() == before[1]
    step, taken = loop.Fit._step, []

    def failing(fit, state, number, batch):
        taken.append(number)
        if len(taken) == 37:
            raise KeyboardInterrupt
        return step(fit, state, number, batch)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop.Fit, "_step", failing)
    with pytest.raises(KeyboardInterrupt):
        toptag.train(name, jets, output=tmp_path / "resumed", **SMALL)
    with pytest.raises(toptag.Error, match="other jets or settings"):
        toptag.train(name, jets, output=tmp_path / "resumed", seed=1, **SMALL)
    resumed = toptag.train(name, jets, output=tmp_path / "resumed", **SMALL)
    assert taken[37] == 30
    assert resumed.manifest == whole.manifest
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]


def test_a_checkpoint_refuses_the_same_events_with_other_b_tags(
    events, jets, tmp_path, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(NetworkJob, "write", stop)
    options = {"output": tmp_path / "t", "epochs": 1, "max_jets": 100}
    with pytest.raises(KeyboardInterrupt):
        toptag.train("swift", jets, **options)
    untagged = [
        toptag.extract(
            path,
            label=label,
            pt=jets[0].record.pt,
            btag_branch="Jet",
            btag_bit=5,
            output=tmp_path / label,
        )
        for label, path in events.items()
    ]
    with pytest.raises(toptag.Error, match="other jets or settings"):
        toptag.train("swift", untagged, **options)


def test_training_resumes_after_a_kill(jets, tmp_path):
    settings = SMALL | {"epochs": 3}
    command = [
        "toptag",
        "train",
        "gnn-calo",
        *(part.path for part in jets),
        *options(**settings),
        "-o",
        "t",
    ]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not (tmp_path / "t.checkpoint").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "t").exists()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["t"]
    whole = toptag.train("gnn-calo", jets, output=tmp_path / "whole", **settings)
    assert weights(tmp_path / "t") == weights(whole.path)


RANK = """
import os, pathlib, toptag.cli
from toptag.training.loop import Fit

def run(fit, network, original=Fit.run):
    history = original(fit, network)
    sums = [parameter.sum().item() for parameter in network.parameters()]
    pathlib.Path("rank" + os.environ["RANK"]).write_text(str(sums))
    return history

Fit.run = run
toptag.cli.main()
"""


@pytest.mark.parametrize("name", ["gnn-calo+bdt-calo", "swift"])
def test_two_ranks_train_one_network(jets, tmp_path, name):
    (tmp_path / "rank.py").write_text(RANK)
    # With --standalone, the system picks a free port.
    launch = ["torchrun", "--nproc-per-node=2", "--standalone", "--local-addr=127.0.0.1"]
    settings = options(epochs=2, max_jets=600 if name == "swift" else 400, batch_size=16)
    job = [
        "rank.py",
        "train",
        name,
        *(part.path for part in jets),
        *settings,
        "-o",
        "t",
    ]
    done = subprocess.run([*launch, *job], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert done.stdout.count("medium") == 1
    assert {path.name for path in tmp_path.iterdir()} == {"t", "rank.py", "rank0", "rank1"}
    assert (tmp_path / "rank0").read_text() == (tmp_path / "rank1").read_text()
    history = toptag.load(tmp_path / "t").manifest.network.history
    assert history[-1].loss < history[0].loss < 0.75
    assert best_epoch(history, "accuracy").accuracy > 0.8


def test_a_loss_that_turns_nan_is_an_error(jets, tmp_path):
    for name in ("gnn-calo", "cnn-calo"):
        with pytest.raises(toptag.Error, match=r"loss turned NaN.*Lower --rate"):
            toptag.train(name, jets, output=tmp_path / "t", rate=1e12, **SMALL)
    assert not list(tmp_path.iterdir())


def test_jets_without_towers_stay_unscored(trained, rewritten, tmp_path):
    jets = toptag.extract(
        rewritten("no_towers_in_event"), label="top", pt=WINDOW, output=tmp_path / "j.root"
    )
    for name in ("gnn-calo", "cnn-calo+bdt-calo"):
        np.testing.assert_array_equal(np.isnan(trained(name).score(jets)), jets["n_tower"] == 0)

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import distributed
import numpy as np
import pytest

import toptag
from tests.support import ROOT, WINDOW, command, hear_ctrl_c
from toptag.studies.card import read_card
from toptag.studies.datasets import jet_files
from toptag.studies.plan import StudyPlan

SMOKE = ROOT / "benchmarks" / "studies" / "smoke.toml"


def steps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("steps/[!.]*")}


def wait_for(process, folder, pattern):
    while not list(folder.glob(pattern)):
        assert process.poll() is None
        time.sleep(0.02)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "smoke"
    command("study", SMOKE, "-o", folder, check=True)
    return folder


@pytest.mark.slow
def test_the_smoke_study(finished):
    text = (finished / "results.json").read_text()
    results = json.loads(text)
    taggers = results["bins"]["550-650_R0.8"]["taggers"]
    assert all(tagger["nominal"]["classifier"]["auc"]["value"] > 0.9 for tagger in taggers.values())
    assert results["truth_scan"][0]["efficiency"]["0.8"]["value"] == pytest.approx(0.77, abs=0.07)
    assert "/" not in text
    assert toptag.load(finished / "taggers" / "550-650_R0.8" / "gnn-calo+bdt-calo").working_points
    assert {path.name for path in finished.rglob("*.root")} == {"jets.root"}
    assert (finished / "tables" / "figure1.tex").exists()
    [dataset, _] = StudyPlan(read_card(SMOKE), finished).bins[0].datasets["train"]
    sizes = [len(toptag.Jets(path)) for path in jet_files([dataset])]
    assert sum(sizes[:-1]) < 1800 <= sum(sizes)


@pytest.mark.slow
def test_kills_of_the_study_and_of_a_worker_change_nothing(finished, tmp_path):
    """On a scheduler that is given by its address, and then on a local cluster."""
    folder = tmp_path / "out"
    shutil.copytree(finished, folder, symlinks=True)
    for pattern in ("shard-*-1", "gnn-*", "bdt-trck-*"):
        for path in folder.glob(f"steps/{pattern}"):
            shutil.rmtree(path)
    for path in (folder / "results.json", *folder.glob("steps/scores-*")):
        path.unlink()
    kept = steps(folder)

    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        card = tmp_path / "card.toml"
        card.write_text(
            f'{SMOKE.read_text()}\n[cluster]\nkind = "scheduler"\n'
            f'address = "{cluster.scheduler_address}"'
        )
        processes = [
            subprocess.Popen(worker),
            subprocess.Popen(["toptag", "study", card, "-o", folder]),
        ]
        try:
            wait_for(processes[1], folder, "steps/.shard*/events.root")
            processes[0].kill()
            processes.append(subprocess.Popen(worker))
            assert "another run is at work" in command("study", card, "-o", folder).stderr
            wait_for(processes[1], folder, "steps/*.checkpoint")
        finally:
            for process in processes:
                process.kill()
                process.wait()

    with subprocess.Popen(
        ["toptag", "study", SMOKE, "-o", folder], start_new_session=True
    ) as study:
        wait_for(study, folder, "steps/.*bdt*partial*")
        os.killpg(study.pid, signal.SIGKILL)
    command("study", SMOKE, "-o", folder, check=True)
    assert (folder / "results.json").read_text() == (finished / "results.json").read_text()
    assert kept.items() < steps(folder).items()
    assert not [*folder.glob("steps/.*partial-*"), *folder.glob("steps/*.checkpoint")]


def test_ctrl_c_in_a_terminal_ends_the_workers_quietly(tmp_path):
    words = ["toptag", "study", SMOKE, "-o", tmp_path / "out"]
    options = {"start_new_session": True, "preexec_fn": hear_ctrl_c, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, **options) as study:
        wait_for(study, tmp_path / "out", "steps/.shard*/events.root")
        os.killpg(study.pid, signal.SIGINT)
        assert b"Traceback" not in study.communicate(timeout=60)[1]
    assert study.returncode == 130
    assert not (tmp_path / "out" / "results.json").exists()


@pytest.mark.slow
def test_changing_one_tagger_redoes_only_that(finished, tmp_path):
    (tmp_path / "card.toml").write_text(SMOKE.read_text().replace("epochs = 2", "epochs = 1"))
    left = [
        step.name
        for step in toptag.plan_study(tmp_path / "card.toml", output=finished)
        if step.left
    ]
    assert left == ["550-650_R0.8 gnn-calo", "550-650_R0.8 gnn-calo+bdt-calo"]


def test_a_study_of_the_user_s_files_with_an_imported_tagger(
    events, fresh_events, trained, tmp_path, monkeypatch
):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    (tmp_path / "card.toml").write_text(
        f"""
        title = "<mine>"
        [[bins]]
        pt = {list(WINDOW)}
        leading = false
        taggers = ["bdt-calo"]
        imported.old.tagger = "{trained("bdt-calo").path}"
        train = {{ top = ["{events["top"]}"], qcd = [{{ files = ["{events["qcd"]}"] }}] }}
        herwig.top = ["{fresh_events["top"]}"]
        herwig.qcd = ["{fresh_events["qcd"].parent}/qcd_fres[h].root"]
        """
    )
    [part] = toptag.study(tmp_path / "card.toml", output=tmp_path / "out").bins.values()
    assert part.taggers["old"].nominal == part.taggers["bdt-calo"].nominal
    assert set(part.herwig.ratios["old"]) == {"background", "signal", "both"}
    assert not part.like_paper
    assert "<mine>" not in (tmp_path / "out" / "report.html").read_text()
    assert events["top"].exists()
    assert (
        "OMP_NUM_THREADS" not in os.environ
    )  # Dask sets it, and networks would train on one core.


MIXED = """
mixture = [
  { process = "top", jets = 500, detector = "CMS" },
  { process = "qcd", jets = 300, detector = "ATLAS" },
  { process = "bottom", jets = 100, mpi = true },
]
simulation.shard_events = 200
training.swift = { epochs = 1, batch_size = 32, all_splits = true }
"""
MIXED_BIN = """
[[bins]]
pt = [300, 3000]
mixture = true
taggers = ["swift"]
test = { top = ["top.root"], qcd = ["qcd.root"] }
"""


@pytest.mark.slow
def test_a_mixture_serves_two_radii(fresh_events, tmp_path):
    for label, path in fresh_events.items():
        (tmp_path / f"{label}.root").symlink_to(path)
    first = MIXED_BIN + 'leading = false\nimported.default = { tagger = "default" }\n'
    second = MIXED_BIN + 'radius = 1.2\nstart = "300-3000_R0.8"\ntraining.swift = { epochs = 2 }'
    (tmp_path / "card.toml").write_text(MIXED + first + second)
    command("study", "card.toml", "-o", "out", cwd=tmp_path, check=True)
    narrow, wide = (
        toptag.load(tmp_path / f"out/taggers/300-3000_{name}/swift")
        for name in ("R0.8", "R1.2_leading")
    )
    assert (
        wide.manifest.provenance["network"]["qcd"]
        < 0.7 * narrow.manifest.provenance["network"]["qcd"]
    )
    assert (wide.radius, len(wide.manifest.network.history)) == (1.2, 2)
    assert wide.manifest.provenance["fine_tuned_from"] == narrow.network_identity

    parts = [toptag.Jets(path) for path in tmp_path.glob("out/steps/shard-*/jets_R1.2.root")]
    made = [part.record.inputs[0].generation for part in parts]
    assert {(each["process"], each["card"], each["mpi"]) for each in made} == {
        ("top", "delphes_card_CMS.tcl", False),
        ("qcd", "delphes_card_ATLAS.tcl", False),
        ("bottom", "toptag's ATLAS card", True),
    }
    for part in parts:
        assert np.average(part["pt"] > 1000, weights=part["weight"]) < 0.03
        assert 0.15 < (part["pt"] > 1000).mean() < 0.7

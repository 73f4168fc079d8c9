"""Studies on stand-ins for Slurm's and HTCondor's commands, which run jobs on this machine."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from queue import SimpleQueue

import dask.config
import pytest

import toptag
from tests.support import hear_ctrl_c
from toptag.studies import batch_jobs
from toptag.studies.batch_options import batch_cluster
from toptag.studies.card import Cluster

CARD = """
simulation.shard_events = 100
truth_scan = {{ tops = 20, bins = [[700, 900]], radii = [0.8] }}
[cluster]
kind = "{kind}"
workers = 1
options.scheduler_options.host = "127.0.0.1"
options.worker_extra_args = ["--host", "127.0.0.1", "--no-dashboard"]
"""
LOOPBACK = {"scheduler_options": {"host": "127.0.0.1"}}
COMMANDS = {
    "slurm": ("sbatch", "squeue", "scancel"),
    "htcondor": ("condor_submit", "condor_q", "condor_rm"),
}
RECEIPTS = {
    "slurm": "echo Submitted batch job $job",
    "htcondor": 'echo "Submitting job(s)."; echo "1 job(s) submitted to cluster $job."',
}
WAITING = {"slurm": "PENDING QOSMaxJobsPerUserLimit", "htcondor": "1 undefined undefined"}
RUN_ON_SLURM = """
log=$(sed -n 's/^#SBATCH -e //p' "$1")
setsid bash -c "$(cat "$1")" >/dev/null 2>"${log/\\%J/$job}" &
echo $! >$job.pid
"""


class StandIns:
    """Jobs are numbered from 1, and all have the state `listed`. Each command notes its calls."""

    def __init__(self, folder, kind, submit, listed, queue, cancel):
        self.folder, self.card, self.output = folder, folder / "card.toml", folder / "out"
        self.card.write_text(CARD.format(kind=kind))
        self._names = dict(zip(("submit", "queue", "cancel"), COMMANDS[kind], strict=True))
        listing = f'for job in $(seq $(wc -l <submit.calls)); do echo "$job {listed}"; done'
        for role, script in {
            "submit": f"job=$(wc -l <submit.calls)\n{submit}\n{RECEIPTS[kind]}",
            "queue": queue or listing,
            "cancel": cancel,
        }.items():
            path = folder / self._names[role]
            path.write_text(f'#!/bin/bash\ncd {folder}\necho "$@" >>{role}.calls\n{script}\n')
            path.chmod(0o755)
            (folder / f"{role}.calls").touch()

    def calls(self, role):
        return (self.folder / f"{role}.calls").read_text().splitlines()

    def wait_for(self, role, count=1):
        wait_until(lambda: len(self.calls(role)) >= count)

    def study(self):
        return toptag.study(self.card, output=self.output)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(batch_jobs, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(batch_jobs, "LONGEST_POLL_SECONDS", 0.03)

    def install(kind, submit="", listed=None, queue=None, cancel=""):
        return StandIns(tmp_path, kind, submit, listed or WAITING[kind], queue, cancel)

    return install


def test_slurm_jobs_do_the_work_after_a_rejection_and_a_lost_job(batch, monkeypatch):
    """The second job reaches its time limit in the middle of a step."""
    monkeypatch.setattr(batch_jobs, "GRACE_SECONDS", 0.5)
    slurm = batch(
        "slurm",
        submit=f"[ $job != 1 ] || exit 1\n{RUN_ON_SLURM}",
        listed="RUNNING None",
        cancel="for job; do kill -KILL -- -$(cat $job.pid); done",
    )

    def end_the_job():
        wait_until(lambda: list(slurm.output.glob("steps/.shard*")))
        os.killpg(int((slurm.folder / "2.pid").read_text()), signal.SIGKILL)

    (killer := threading.Thread(target=end_the_job)).start()
    slurm.study()
    killer.join()
    assert json.loads((slurm.output / "results.json").read_text())["truth_scan"][0]["tops"] >= 20
    assert slurm.calls("cancel") == ["2", "3"]
    assert not list(slurm.output.glob("steps/.*"))


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_rejected_job_ends_the_study(batch, kind):
    system = batch(kind, submit="echo 'error: invalid partition specified' >&2; exit 1")
    with pytest.raises(toptag.Error, match=f"{COMMANDS[kind][0]} did not.*\n.*invalid partition"):
        system.study()


@pytest.mark.parametrize(
    ("kind", "answer", "words"),
    [
        ("slurm", {"listed": "OUT_OF_MEMORY OutOfMemory"}, "OUT_OF_MEMORY"),
        ("slurm", {"listed": "PENDING PartitionTimeLimit"}, "PartitionTimeLimit"),
        ("slurm", {"listed": "PENDING QOSMaxWallDurationPerJobLimit"}, "QOSMaxWall"),
        ("slurm", {"queue": "echo Invalid job id specified >&2; exit 1"}, "no longer in"),
        ("htcondor", {"listed": "5 14 Cannot access initial working directory"}, "Cannot access"),
        ("htcondor", {"queue": "true"}, "no longer in"),
    ],
)
def test_a_job_that_will_never_connect_ends_the_study(batch, kind, answer, words):
    system = batch(kind, **answer)
    with pytest.raises(toptag.Error, match=f"Job 3 never connected.*{words}"):
        system.study()
    assert system.calls("cancel") == ["1", "2", "3"]


def test_the_error_shows_the_log_of_a_job_that_died(batch):
    slurm = batch("slurm", submit=f"{RUN_ON_SLURM}wait", listed="FAILED NonZeroExitCode")
    slurm.card.write_text(slurm.card.read_text() + 'options.python = "/nowhere/python"')
    with pytest.raises(toptag.Error, match=r"(?s)FAILED.*/nowhere/python: No such file"):
        slurm.study()


def test_a_queue_that_stays_unreadable_ends_the_study(batch, monkeypatch):
    monkeypatch.setattr(batch_jobs, "UNREADABLE_SECONDS", 0.3)
    slurm = batch("slurm", queue="echo Unable to contact slurm controller >&2; exit 1")
    with pytest.raises(toptag.Error, match="Unable to contact"):
        slurm.study()
    assert slurm.calls("cancel") == ["1"]


@contextmanager
def keeping_jobs(system, kind, steps, options=None):
    failures = SimpleQueue()
    settings = Cluster(kind=kind, workers=3, options=LOOPBACK | (options or {}))
    with (
        batch_cluster(settings, system.folder) as cluster,
        batch_jobs.BatchJobs(cluster, 3, steps.__len__, failures.put),
    ):
        yield
    assert failures.empty()


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("slurm", {}),
        ("slurm", {"queue": "echo Socket timed out >&2; exit 1"}),
        ("htcondor", {}),
        ("htcondor", {"listed": "5 16 Spooling input data files"}),
    ],
)
def test_jobs_may_wait_in_the_queue(batch, kind, answer):
    system = batch(kind, **answer)
    with keeping_jobs(system, kind, range(5)):
        system.wait_for("queue", 10)
        assert not system.calls("cancel")
    assert system.calls("cancel") == ["1 2 3"]


def test_a_limit_on_jobs_leaves_the_accepted_ones(batch):
    slurm = batch("slurm", submit="[ $job -le 2 ] || { echo QOSMaxSubmitJob >&2; exit 1; }")
    with pytest.warns(match="QOSMaxSubmitJob"), keeping_jobs(slurm, "slurm", range(5)):
        slurm.wait_for("queue", 10)
    assert (len(slurm.calls("submit")), slurm.calls("cancel")) == (3, ["1 2"])


def test_jobs_without_steps_are_cancelled(batch, monkeypatch):
    monkeypatch.setattr(batch_jobs, "GRACE_SECONDS", 0.05)
    slurm, steps = batch("slurm"), [1, 2, 3]
    with keeping_jobs(slurm, "slurm", steps):
        slurm.wait_for("queue")
        del steps[1:]
        slurm.wait_for("cancel")
    assert slurm.calls("cancel")[0] == "3 2"


@pytest.mark.parametrize(
    ("kind", "submit", "options", "where"),
    [
        ("slurm", "echo Submitted batch job $job on cluster b; exit", {}, "--clusters=b"),
        ("htcondor", "", {"submit_command_extra": ["-spool", "-name", "b"]}, "-name b"),
    ],
)
def test_jobs_are_sought_where_they_were_sent(batch, kind, submit, options, where):
    system = batch(kind, submit=submit)
    with keeping_jobs(system, kind, [1], options):
        system.wait_for("queue")
    assert system.calls("queue")[0].startswith(where)
    assert system.calls("cancel") == [f"{where} 1"]


def test_a_command_that_hangs_is_left_behind(batch, monkeypatch):
    monkeypatch.setattr(batch_jobs, "LEAVING_SECONDS", 1)
    slurm = batch("slurm", submit="[ $job = 1 ] || { echo $$ >hung; sleep 600; }")
    with keeping_jobs(slurm, "slurm", [1, 2]):
        wait_until((slurm.folder / "hung").exists)
    assert slurm.calls("cancel") == ["1"]
    wait_until(lambda: not os.access(f"/proc/{int((slurm.folder / 'hung').read_text())}", os.F_OK))


@pytest.mark.parametrize(
    ("kind", "words", "number"),
    [
        ("slurm", ["toptag", "study", "card.toml", "-o", "out"], signal.SIGINT),
        (
            "htcondor",
            [sys.executable, "-c", "import toptag; toptag.study('card.toml', output='out')"],
            signal.SIGTERM,
        ),
    ],
)
def test_a_signal_cancels_even_a_job_that_is_being_submitted(batch, kind, words, number):
    system = batch(kind, submit="sleep 1")
    options = {"start_new_session": True, "preexec_fn": hear_ctrl_c, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=system.folder, **options) as study:
        try:
            system.wait_for("submit")
            os.killpg(study.pid, number)
            assert b"Traceback" not in study.communicate(timeout=60)[1]
        finally:
            study.kill()
    assert study.returncode == 128 + number
    assert system.calls("cancel") == ["1"]
    assert not list(system.output.glob(".*"))


@pytest.mark.parametrize(
    ("kind", "options", "configured", "lines"),
    [
        ("slurm", {"queue": "short"}, {}, ["-p short", "-t 04:00:00", "--mem=4G"]),
        ("slurm", {}, {"walltime": "02:00:00", "processes": 4}, ["-t 02:00:00"]),
        ("slurm", {"walltime": "00:30:00"}, {"walltime": "02:00:00"}, ["-t 00:30:00"]),
        ("slurm", {"cores": 8}, {}, ["--nworkers 8", "--mem=30G"]),
        ("slurm", {"job_extra_directives": "--qos=long"}, {}, ["#SBATCH --qos=long"]),
        ("htcondor", {"memory": "3GiB"}, {}, ["MY.DaskWorkerMemory = 3221225472"]),
        ("htcondor", {"job_extra_directives": {"getenv": "PATH"}}, {}, ["getenv = PATH"]),
        (
            "htcondor",
            {"job_extra_directives": {"+JobFlavour": '"workday"'}},
            {"job-extra-directives": {"accounting_group": "atlas"}},
            ["getenv = true", '+JobFlavour = "workday"', "accounting_group = atlas"],
        ),
    ],
)
def test_options_go_on_top_of_the_defaults(tmp_path, kind, options, configured, lines):
    settings = Cluster(kind=kind, workers=2, options=options | LOOPBACK)
    batch_cluster(settings, tmp_path).close()  # Dask's configuration now has a section for it.
    with (
        dask.config.set({f"jobqueue.{kind}.{key}": value for key, value in configured.items()}),
        batch_cluster(settings, tmp_path) as made,
    ):
        for line in (*lines, "--tls-key", "--nthreads 1"):
            assert line in made.job_script()


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("slurm", {"partition": "short"}, "partition"),
        ("slurm", {"n_workers": 5}, "cluster.workers"),
        ("slurm", {"job_extra_directives": {"qos": "long"}}, "must be a list"),
        ("htcondor", {"job_extra_directives": ["a = b"]}, "must be a table"),
    ],
)
def test_unfit_options_are_refused(tmp_path, kind, options, message):
    with pytest.raises(toptag.Error, match=message):
        batch_cluster(Cluster(kind=kind, workers=2, options=options | LOOPBACK), tmp_path)

"""Ctrl-C, a full disk, and two runs with one output."""

import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import toptag
from tests.support import WINDOW, command, hear_ctrl_c
from toptag._base import PendingOutput


@pytest.fixture(scope="module")
def many_files(fresh_events, tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for number in range(100):
        shutil.copyfile(fresh_events["qcd"], folder / f"{number}.root")
    return folder / "*.root"


def interrupt(words, folder):
    """Press Ctrl-C once the command has begun to write, and give its exit status."""
    with subprocess.Popen(["toptag", *map(str, words)], cwd=folder, preexec_fn=hear_ctrl_c) as job:
        while not list(folder.glob(".*partial*/output")) and job.poll() is None:
            time.sleep(0.005)
        job.send_signal(signal.SIGINT)
        return job.wait(60)


@pytest.mark.parametrize("name", ["extract", "tag", "train"])
def test_ctrl_c_reaches_into_the_core(many_files, jets, trained, tmp_path, name):
    words = {
        "extract": [many_files, "--label", "qcd", "--pt", *WINDOW],
        "tag": [many_files, "--tagger", trained("gnn-trck").path],
        "train": ["bdt-trck", *(part.path for part in jets)],
    }[name]
    assert interrupt([name, *words, "-o", "out"], tmp_path) == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["generate", "tag", "train", "calibrate", "evaluate", "export"])
def test_a_full_disk_leaves_nothing(events, jets, tmp_path, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    paths = [part.path for part in jets]
    words = {
        "generate": ["top", "--pt", *WINDOW, "--events", 20],
        "tag": [events["top"]],
        "train": ["bdt-calo", *paths, "--max-jets", 1000],
        "calibrate": ["default", *paths],
        "evaluate": ["default", "--jets", *paths],
        "export": ["default"],
    }[name]
    done = command(name, *words, "-o", "out", cwd=tmp_path, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "partial" not in done.stderr
    assert "space" in done.stderr
    assert not list(tmp_path.iterdir())


def test_of_runs_that_finish_together_one_wins(tmp_path):
    def write(target, text):
        try:
            with PendingOutput(target) as pending:
                pending.write_text(text)
        except toptag.Error as problem:
            return str(problem)
        return text

    with ThreadPoolExecutor(4) as pool:
        for target in (tmp_path / str(number) for number in range(100)):
            said = list(pool.map(write, [target] * 4, "abcd"))
            assert [each for each in said if "already exists" not in each] == [target.read_text()]
    assert len(list(tmp_path.iterdir())) == 100


@pytest.mark.parametrize("name", ["generate", "extract", "export"])
def test_a_file_is_never_named_as_a_folder(fresh_events, tmp_path, name):
    words = {
        "generate": ["top", "--pt", *WINDOW, "--events", 20],
        "extract": [fresh_events["top"], "--label", "top", "--pt", *WINDOW],
        "export": ["default"],
    }[name]
    done = command(name, *words, "-o", "out/", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "this names a folder" in done.stderr


def test_no_work_is_spent_before_the_threads_are_checked(tmp_path):
    for call, first in (
        (toptag.train, "bdt-calo"),
        (toptag.calibrate, "gone"),
        (toptag.evaluate, "gone"),
    ):
        with pytest.raises(toptag.Error, match="0 threads"):
            call(first, "gone.root", output=tmp_path / "out", threads=0)


def test_a_second_training_leaves_the_checkpoint_alone(jets, tmp_path):
    with PendingOutput(tmp_path / "t") as pending:
        with pytest.raises(toptag.Error, match="another run is writing this"):
            toptag.train("swift", jets, output=tmp_path / "t")
        pending.touch()
    assert [path.name for path in tmp_path.iterdir()] == ["t"]

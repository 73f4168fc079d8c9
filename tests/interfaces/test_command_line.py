import json
import resource
import signal
import subprocess
import sys
import time

import pytest
import uproot

from tests.support import WINDOW, command, hear_ctrl_c

EXTRACT = ["--label", "qcd", "--pt", *map(str, WINDOW)]


def test_the_chain(events, fresh_events, tmp_path):
    def run(*arguments):
        return command(*arguments, cwd=tmp_path, check=True).stdout

    for label, path in events.items():
        flow = run("extract", path, "--label", label, "--pt", *WINDOW, "-o", f"jets/{label}.root")
        assert "2,000" in flow
    assert "medium" in run("train", "bdt-calo", "jets/*.root", "-o", "t")
    assert "medium" in run("calibrate", "t", "jets/top.root", "-o", "c")
    assert "rejection at 70%" in run(
        "evaluate", "t", "c", "--jets", "jets/top.root", "jets/qcd.root", "-o", "report/"
    )
    assert "pass tight" in run("tag", fresh_events["top"], "--tagger", "c", "-o", "scores.root")
    for path, kind in {
        events["top"]: "Delphes file",
        "jets/top.root": "jet file",
        "t": "tagger",
        "scores.root": "friend file",
    }.items():
        assert json.loads(run("info", path, "--json"))["kind"] == kind
        assert run("info", path).startswith(f"kind: {kind}\n")


def tree_position(path):
    with uproot.open(path) as file:
        return file.key("Delphes").fSeekKey


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (None, "No such file"),
        (lambda data, _: b"", "is empty"),
        (lambda data, _: b"pt,eta\n" * 50, "not a ROOT file"),
        (lambda data, _: data[: len(data) // 2], "truncated"),
        (lambda data, at: data[: at + 200] + bytes(500) + data[at + 700 :], "corrupt"),
        (lambda data, at: data[:9000] + bytes(at - 9000) + data[at:], "corrupt"),
    ],
)
def test_a_bad_file_gets_one_message(fresh_events, tmp_path, damage, message):
    if damage:
        (tmp_path / "in.root").write_bytes(
            damage(fresh_events["qcd"].read_bytes(), tree_position(fresh_events["qcd"]))
        )
    done = command("extract", "in.root", *EXTRACT, "-o", "out.root", cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert line.startswith("toptag: error: in.root: ")
    assert message in line
    assert (done.returncode, done.stdout) == (1, "")
    assert {path.name for path in tmp_path.iterdir()} <= {"in.root"}


def test_other_root_files_are_not_delphes(jets, tmp_path):
    with uproot.recreate(tmp_path / "other.root") as file:
        file["note"] = "text"
    assert (
        "not a Delphes file"
        in command("extract", tmp_path / "other.root", *EXTRACT, "-o", tmp_path / "j").stderr
    )
    assert (
        "this is a jet file"
        in command("extract", jets[0].path, *EXTRACT, "-o", tmp_path / "j").stderr
    )


def test_an_existing_output_is_kept(fresh_events, tmp_path):
    (tmp_path / "out.root").write_text("precious")
    done = command("extract", fresh_events["qcd"], *EXTRACT, "-o", tmp_path / "out.root")
    assert (done.returncode, (tmp_path / "out.root").read_text()) == (1, "precious")
    assert "already exists" in done.stderr


def test_bad_usage_exits_with_2():
    assert command("extract", "x.root", "--label", "higgs").returncode == 2


def test_a_failed_write_leaves_nothing(events, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = command(
        "extract",
        events["qcd"],
        *EXTRACT,
        "-o",
        "out.root",
        cwd=tmp_path,
        preexec_fn=limit_file_size,
    )
    assert done.returncode == 1
    assert "toptag: error: out.root: cannot be written" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_job_leaves_nothing(tmp_path, stop):
    arguments = [
        "toptag",
        "generate",
        "top",
        "--pt",
        "550",
        "650",
        "--events",
        "1000000",
        "-o",
        "e.root",
    ]
    with subprocess.Popen(arguments, cwd=tmp_path, preexec_fn=hear_ctrl_c) as process:
        while not list(tmp_path.glob(".*/*/events.root")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert process.wait(60) == 128 + stop
    assert not list(tmp_path.iterdir())


def test_importing_loads_neither_root_nor_torch():
    code = (
        "import toptag, toptag.cli; toptag.Jets; toptag.load; print(open('/proc/self/maps').read())"
    )
    libraries = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "libtoptag_base" in libraries
    assert "libCore" not in libraries
    assert "libtorch" not in libraries

"""root:// URLs, against a server on loopback."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import toptag
from tests.reference.skims import skim
from tests.reference.xrootd_server import Relay, serve
from tests.support import ROOT, WINDOW, assert_same_jets, command, flat, friend, hear_ctrl_c

EXTRACT = ["--label", "top", "--pt", *WINDOW, "-o", "out.root", "--threads", 2]


@pytest.fixture(scope="module")
def port(fresh_events, columns):
    with serve() as (folder, port):
        for label, path in fresh_events.items():
            (folder / label).mkdir()
            shutil.copyfile(path, folder / label / "events.root")
        shutil.copyfile(fresh_events["top"], folder / fresh_events["top"].name)
        (folder / "cut.root").write_bytes(fresh_events["top"].read_bytes()[:100_000])
        for kind in ("TTree", "RNTuple"):
            skim(folder / f"{kind}.root", columns, kind, name="skims/events", cuts=(10,))
        yield port


@pytest.fixture
def server(port):
    return f"root://127.0.0.1:{port}/"


@pytest.mark.parametrize("threads", [1, 3])
def test_the_same_jets_in_few_round_trips(port, fresh_events, fresh_jets, extract, threads):
    with Relay(port) as relay:
        jets = extract(f"{relay.url}/top/events.root?token=secret", threads=threads)
    assert_same_jets(jets, fresh_jets[0])
    assert [each.path for each in jets.record.inputs] == [f"{relay.url}/top/events.root"]
    assert relay.requests < 45
    assert relay.bytes < 1.5 * fresh_events["top"].stat().st_size


@pytest.mark.parametrize("kind", ["TTree", "RNTuple"])
def test_a_skim_on_a_server(server, columns, extract, tmp_path, kind):
    local = extract(skim(tmp_path / "s.root", columns))
    assert_same_jets(extract(Path(f"{server}/{kind}.root:skims/events")), local)
    assert toptag.info(f"{server}/{kind}.root")["tree"] == "skims/events"


def test_friends_of_a_pattern(server, fresh_events, tmp_path):
    local = toptag.tag([fresh_events["qcd"], fresh_events["top"]], output=tmp_path / "local")
    macro = f'{ROOT}/macros/tag.C("{server}/*/ev*.root", "default", "far")'
    subprocess.run(["root", "-l", "-b", "-q", macro], cwd=tmp_path, check=True)
    for label, expected in zip(("qcd", "top"), local.outputs, strict=True):
        found = friend(tmp_path / "far" / label / "events.toptag.root")
        np.testing.assert_allclose(flat(found.score), flat(friend(expected).score), atol=1e-5)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["/gone.root?token=secret"], r"gone.root: cannot be opened \(.*\). Check the path."),
        (["/gone/*.root"], "no file matches"),
        (["/top"], "cannot be opened .*directory"),
        (["/cut.root"], "truncated"),
        (["/top/events.root", "/top//events.root?again"], "given twice"),
    ],
)
def test_bad_urls_are_named(server, extract, tmp_path, paths, message):
    with pytest.raises(toptag.Error, match=f"^{server}.*{message}") as raised:
        extract([server + path for path in paths])
    assert "secret" not in str(raised.value)
    assert not list(tmp_path.iterdir())


def test_a_file_and_its_url_are_one(server, fresh_events, extract):
    with pytest.raises(toptag.Error, match="given twice"):
        extract([fresh_events["top"], f"{server}/{fresh_events['top'].name}"])


@pytest.mark.parametrize(("limit", "dies"), [(0, True), (500_000, True), (500_000, False)])
def test_a_failing_server_gives_one_message(port, tmp_path, limit, dies):
    environment = os.environ | {"XRD_REQUESTTIMEOUT": "2"}
    with Relay(port, limit, dies) as relay:
        url = f"{relay.url}/top/events.root"
        done = command("extract", url, *EXTRACT, cwd=tmp_path, env=environment, timeout=40)
    [line] = done.stderr.splitlines()
    assert line.startswith(f"toptag: error: {url}: ")
    assert "that it is up" in line
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(("name", "limit"), [("info", 0), ("extract", 0), ("extract", 500_000)])
def test_ctrl_c_ends_the_wait_for_a_silent_server(port, tmp_path, name, limit):
    with Relay(port, limit) as relay:
        words = [name, f"{relay.url}/top/events.root", *(EXTRACT if name == "extract" else [])]
        with subprocess.Popen(
            ["toptag", *map(str, words)], cwd=tmp_path, preexec_fn=hear_ctrl_c
        ) as job:
            assert relay.failed.wait(40)
            job.send_signal(signal.SIGINT)
            assert job.wait(20) == 130
    assert not list(tmp_path.iterdir())

"""Outputs on file systems whose locks stay on one machine, or that have none."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

# Stands in for the file system and for the machine's name.
SHIM = """
#include <cerrno>
#include <cstdlib>
#include <cstring>
extern "C" int flock(int, int) { errno = ENOLCK; return std::getenv("LOCAL_LOCKS") ? 0 : -1; }
extern "C" int gethostname(char* name, std::size_t size) {
  std::strncpy(name, std::getenv("NODE"), size);
  return 0;
}
"""
WRITER = """
import sys
from toptag._base import PendingOutput
with PendingOutput(sys.argv[1], alone=len(sys.argv) > 2) as pending:
    pending.write_text("begun")
    print(flush=True)
    pending.write_text(pending.read_text() + sys.stdin.read())
"""


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    shim = tmp_path_factory.mktemp("shim") / "shim.so"
    compile_it = [os.environ["CXX"], "-shared", "-fPIC", "-xc++", "-", "-o", shim]
    subprocess.run(compile_it, input=SHIM, text=True, check=True)

    @contextmanager
    def start(*arguments, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {"LD_PRELOAD": str(shim)} | variables
        words = [sys.executable, "-c", WRITER, *arguments]
        with subprocess.Popen(words, env=environment, text=True, **pipes) as process:
            process.stdout.readline()
            yield process

    return start


@pytest.mark.parametrize(
    ("other_node", "locks"), [("b", {"LOCAL_LOCKS": "1"}), ("b", {}), ("a", {})]
)
def test_a_second_run_leaves_the_first_one_s_work(writer, tmp_path, other_node, locks):
    target = tmp_path / "out"
    with (
        writer(target, NODE="a", **locks) as first,
        writer(target, NODE=other_node, **locks) as second,
    ):
        assert first.communicate(" and ended") == ("", "")
        assert "already exists" in second.communicate("")[1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["begun and ended"]


def test_without_locks_a_living_run_is_told_from_a_killed_one(writer, tmp_path):
    with writer(tmp_path / "out", NODE="a") as first:
        with writer(tmp_path / "out", "alone", NODE="a") as second:
            assert "another run is writing this" in second.communicate()[1]
        first.kill()
    with writer(tmp_path / "out", "alone", NODE="a") as third:
        assert third.communicate() == ("", "")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]

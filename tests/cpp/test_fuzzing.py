"""Builds the C++ tests with sanitizers, and runs them. TOPTAG_FUZZ=100 runs 100 times as many."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import uproot

from tests.reference.skims import read_columns, records, skim

EFFORT = int(os.environ.get("TOPTAG_FUZZ", "1"))
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fuzz(tmp_path_factory):
    build = tmp_path_factory.mktemp("fuzz")
    subprocess.run(["cmake", "-G", "Ninja", "-S", Path(__file__).parent, "-B", build], check=True)
    subprocess.run(["cmake", "--build", build], check=True)

    def run(target, seed_file, rounds):
        (build / "scratch").unlink(missing_ok=True)
        words = [build / "fuzz", target, seed_file, build / "scratch", rounds * EFFORT, EFFORT]
        # ROOT never frees its own tables.
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0", "TOPTAG_SIMD": "baseline"}
        done = subprocess.run(
            list(map(str, words)),
            capture_output=True,
            text=True,
            env=environment,
            timeout=60 * EFFORT,
        )
        assert done.returncode == 0, done.stderr
        assert "Error in <" not in done.stderr  # ROOT has parsed something damaged.
        # Both outcomes must be common, or the damage is too light or too heavy to tell anything.
        assert min(map(int, done.stdout.split())) > rounds * EFFORT / 50

    return run


@pytest.mark.parametrize("compression", ["uncompressed", "zlib", "lz4", "zstd"])
def test_the_basket_reader(fuzz, rewritten, fresh_events, compression):
    fuzz("baskets", fresh_events["top"] if compression == "zlib" else rewritten(compression), 300)


def test_the_way_to_the_tree(fuzz, fresh_events):
    fuzz("directory", fresh_events["top"], 400)


@pytest.mark.parametrize(("target", "kind"), [("ntuple", "RNTuple"), ("baskets", "TTree")])
def test_skims(fuzz, fresh_events, tmp_path, target, kind):
    columns = records(read_columns(fresh_events["top"], entry_stop=3))
    fuzz(target, skim(tmp_path / "skim.root", columns, kind, uproot.ZLIB(0), cuts=(2,)), 300)


def test_the_truth_walk(fuzz, fresh_events):
    fuzz("truth", fresh_events["top"], 600)


def test_the_bdt_loader(fuzz, trained, tmp_path):
    xml = (trained("bdt-trck").path / "bdt.xml").read_text()
    trees = re.findall(r"<BinaryTree.*?</BinaryTree>", xml, re.DOTALL)
    start = re.sub(r'NTrees="\d+"', 'NTrees="4"', xml.partition("<BinaryTree")[0])
    (tmp_path / "bdt.xml").write_text(
        start + "".join(trees[:4]) + xml.rpartition("</BinaryTree>")[2]
    )
    fuzz("bdt", tmp_path / "bdt.xml", 2000)


def test_jets_and_network_inputs(fuzz, fresh_events):
    fuzz("jets", fresh_events["top"], 300)

import os
import subprocess
import sys
import sysconfig

import numpy as np
import pytest

import toptag
from tests.support import ROOT, command

PROGRAM = """
#include <iostream>
#include <thread>
#include <toptag/toptag.hpp>

int main(int, char** argv) {
  const toptag::Tagger tagger(argv[1]);
  toptag::Event event;
  event.eflow = {{300, 0.1f, 0.2f, 1}, {200, 0.3f, -0.1f, 0}, {100, -0.2f, 0.1f, -1}};
  float scores[2];
  {
    std::jthread first([&] { scores[0] = tagger.tag(event).at(0).score; });
    std::jthread second([&] { scores[1] = tagger.tag(event).at(0).score; });
  }
  std::cout << scores[0] << " " << scores[1] << "\\n";
  std::cout << toptag::Tagger().tag(event).at(0).score << "\\n";
  event.eflow[0].pt = -1;
  try {
    tagger.tag(event);
  } catch (const toptag::Error& problem) {
    std::cout << problem.what();
  }
}
"""


def run(*words, **options):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)


def test_a_downstream_cmake_project(trained, tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(mine CXX)\nfind_package(toptag REQUIRED)\n"
        "add_executable(mine main.cpp)\ntarget_link_libraries(mine toptag::toptag)\n"
    )
    where = command("config", "cmake", check=True).stdout.strip()
    run("cmake", "-G", "Ninja", "-B", "build", f"-Dtoptag_DIR={where}", cwd=tmp_path, check=True)
    run("cmake", "--build", "build", cwd=tmp_path, check=True)
    tagger = trained("gnn-trck")
    printed = run(tmp_path / "build" / "mine", tagger.path, check=True).stdout
    scores, default, message = printed.splitlines()
    jet = toptag.Jets.from_arrays(
        [[300, 200, 100]], [[0.1, 0.3, -0.2]], [[0.2, -0.1, 0.1]], [[1, 0, -1]], bjets=([[]], [[]])
    )
    assert float(default) == pytest.approx(toptag.load("default").score(jet)[0], rel=1e-4)
    assert list(map(float, scores.split())) == pytest.approx([tagger.score(jet)[0]] * 2, abs=1e-4)
    assert "impossible pT -1" in message


def test_what_ships_with_the_package():
    folders = dict(line.split(": ") for line in command("config", check=True).stdout.splitlines())
    for name, file in {
        "include": "toptag/toptag.hpp",
        "macros": "tag.C",
        "cards": "smoke.toml",
        "lib": "libtoptag.so",
    }.items():
        assert file.split("/")[0] in os.listdir(folders[name])  # noqa: PTH208


@pytest.mark.parametrize(
    ("hidden", "message"),
    [
        ("-DCMAKE_DISABLE_FIND_PACKAGE_ROOT=ON", "needs ROOT"),
        ("-DFASTJET_LIBRARY=OFF", "needs FastJet"),
    ],
)
def test_a_missing_dependency_stops_the_build(tmp_path, hidden, message):
    done = run(
        "cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, "-DSKBUILD_PROJECT_VERSION=0", hidden
    )
    assert done.returncode
    assert message in done.stderr
    assert "environment.yml" in done.stderr


ROOT_FREE = """
import sys, toptag
top, qcd = sys.argv[1:]
tagger = toptag.train("gnn-calo", [top, qcd], epochs=1, max_jets=100, output="tagger")
print(*tagger.score(toptag.Jets(top)[:5]))
print(*toptag.load("default").score(toptag.Jets(top)[:5]))
assert "libCore" not in open("/proc/self/maps").read()
try:
    toptag.train("bdt-calo", [top, qcd], output="bdt")
except toptag.Error as problem:
    print(problem)
"""


@pytest.mark.slow
def test_the_root_free_build_from_an_sdist_trains_networks(jets, tmp_path):
    run(
        sys.executable,
        "-c",
        f"import scikit_build_core.build as b; b.build_sdist('{tmp_path}')",
        cwd=ROOT,
        check=True,
    )
    [sdist] = tmp_path.glob("*.tar.gz")
    options = [
        "--no-build-isolation",
        "--no-deps",
        "--no-cache-dir",
        "-Ccmake.define.TOPTAG_WITH_ROOT=OFF",
        "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0",  # It compiles in half the time.
    ]
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        *options,
        "--target",
        tmp_path / "site",
        sdist,
        check=True,
    )
    # Without site.py, the editable installation is not found first.
    environment = os.environ | {
        "PYTHONPATH": f"{tmp_path / 'site'}:{sysconfig.get_path('purelib')}"
    }
    done = run(
        sys.executable,
        "-S",
        "-c",
        ROOT_FREE,
        *(part.path for part in jets),
        cwd=tmp_path,
        env=environment,
    )
    assert done.returncode == 0, done.stderr
    *lines, message = done.stdout.splitlines()
    for scores, folder in zip(lines, (tmp_path / "tagger", "default"), strict=True):
        expected = toptag.load(folder).score(jets[0][:5])
        np.testing.assert_allclose(np.float64(scores.split()), expected, atol=1e-5)
    assert "needs toptag's ROOT parts" in message

"""`./run` in a checkout of its own, with stand-ins for micromamba and pip that note their calls."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support import ROOT

MICROMAMBA = f"""
echo environment >>"$CALLS"
prefix=$6
{sys.executable} -m venv --without-pip "$prefix"
mkdir -p "$prefix/etc/conda/activate.d"
echo 'export ROOTSYS=$CONDA_PREFIX' >"$prefix/etc/conda/activate.d/root.sh"
ln -s "$(type -P true)" "$prefix/bin/toptag"
site=$prefix/lib/python{sysconfig.get_python_version()}/site-packages
echo 'import os; print("build", file=open(os.environ["CALLS"], "a"))' >"$site/pip.py"
echo 'print("ours")' >"$site/numpy.py"
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "checkout").mkdir()
    for name in ("run", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path / "checkout")
    for name, script in {"micromamba": MICROMAMBA, "flock": "exit 71"}.items():
        (tmp_path / name).write_text(f"#!/bin/bash\nset -e\n{script}\n")
        (tmp_path / name).chmod(0o755)
    plain = {"PATH": f"{tmp_path}:{os.defpath}", "CALLS": str(tmp_path / "calls")}

    def start(*words, script="checkout/run", **variables):
        return subprocess.Popen(
            [tmp_path / script, *words],
            env=plain | variables,
            stdout=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
        )

    return start


def printed(process):
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 0
    return output.splitlines()


def test_it_sets_up_once_without_flock_and_through_any_link(start, tmp_path):
    (tmp_path / "link").symlink_to("checkout")
    (tmp_path / "shortcut").symlink_to("checkout/run")
    scripts = ("link/run", "checkout/run", "shortcut")
    for process in [start("true", script=script) for script in scripts]:
        printed(process)
    for script in scripts:
        printed(start("true", script=script))
    assert (tmp_path / "calls").read_text().split() == ["environment", "build"]
    assert not (tmp_path / "checkout/build/setting-up").exists()


def test_the_lock_of_a_killed_set_up_expires(start, tmp_path):
    (lock := tmp_path / "checkout/build/setting-up").mkdir(parents=True)
    os.utime(lock, (0, 0))
    assert printed(start("echo", "done")) == ["done"]


def test_another_installation_is_hidden_and_the_user_s_modules_are_not(start, tmp_path):
    view, mine = tmp_path / "view", tmp_path / "my code"
    for path in (
        *(view / name for name in ("lib/libCore.so", "include/TROOT.h", "site-packages/bokeh.py")),
        *(mine / name for name in ("numpy.py", "analysis.py")),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"print('{path.parent.name}')")
    program = (
        "import importlib.util, os, numpy, analysis; print(importlib.util.find_spec('bokeh'));"
        "[print(os.getenv(name)) for name in ('LD_LIBRARY_PATH', 'ROOT_INCLUDE_PATH', 'ROOTSYS')]"
    )
    variables = {
        "PYTHONPATH": f"{view}/site-packages:{mine}",
        "PYTHONHOME": str(view),
        "ROOTSYS": str(view),
        "LD_LIBRARY_PATH": f"{view}/lib:{mine}",
        "ROOT_INCLUDE_PATH": f"{view}/include",
    }
    expected = ["ours", "my code", "None", str(mine), "None", str(tmp_path / "checkout/build/env")]
    assert printed(start("python", "-c", program, **variables)) == expected
    assert printed(start("checkout/run", "python", "-c", program, **variables)) == expected

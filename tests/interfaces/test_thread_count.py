import os

import pytest

from toptag import cores
from toptag.arguments import thread_count

V1 = "4:memory:/a\n3:cpu,cpuacct:/a/b\n0::/\n"


@pytest.fixture(autouse=True)
def sixteen_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)))
    monkeypatch.setattr(cores, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(cores, "CGROUPS", tmp_path)
    for name in ("OMP_NUM_THREADS", "LOCAL_WORLD_SIZE"):
        monkeypatch.delenv(name, raising=False)


def v1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        ("0::/\n", {"cpu.max": "6400000 100000"}, 16),
        ("0::/a/b\n", {"a/b/cpu.max": "max 100000"}, 16),
        ("0::/a/b\n", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "100000 50000"}, 2),
        (V1, v1("cpu/a/b", 400_000) | v1("cpu", -1), 4),
        (V1, v1("cpu", 500_000), 5),
        (V1, v1("cpu/a/b", -1) | v1("cpu/other", 100_000), 16),
    ],
)
def test_quotas_limit_the_default(tmp_path, membership, files, expected):
    for name, text in (files | {"cgroup": membership.strip()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (thread_count(None), thread_count(32)) == (expected, 32)


@pytest.mark.parametrize(
    ("asked", "expected"), [("1", 1), ("4,2", 4), ("64", 16), ("", 16), ("0", 16), ("auto", 16)]
)
def test_omp_num_threads_limits_the_default(monkeypatch, asked, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert (thread_count(None), thread_count(32)) == (expected, 32)


@pytest.mark.parametrize(("asked", "expected"), [("1", 4), ("3", 3), ("8", 4)])
def test_torchrun_s_ranks_share_the_cores(monkeypatch, asked, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    assert thread_count(None, processes=4) == expected

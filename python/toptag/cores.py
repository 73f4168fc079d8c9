"""How many cores this process may keep busy.

joblib and Dask count cores too, but are slow to import, and miss the quota of a parent group.
"""

import os
from pathlib import Path

from toptag import _base

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def default_threads(processes: int = 1) -> int:
    """For each of `processes` that share this machine. OMP_NUM_THREADS can only lower it."""
    return _base.default_threads(processes, len(os.sched_getaffinity(0)), MEMBERSHIPS, CGROUPS)

"""How many cores this process may keep busy.

joblib and Dask count cores too, but are slow to import, and miss the quota of a parent group.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def _quotas() -> Iterator[float]:
    """In cores, of each control group that holds this process, and of the groups above it."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # Version 2
            mount, files = CGROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            with suppress(OSError):  # A container sees its own group alone, at the top.
                quota, period = " ".join((mount / level / f).read_text() for f in files).split()
                if quota not in ("max", "-1"):
                    yield int(quota) / int(period)


def default_threads(processes: int = 1) -> int:
    """For each of `processes` that share this machine. OMP_NUM_THREADS can only lower it."""
    cores = min([len(os.sched_getaffinity(0)), *map(math.ceil, _quotas())])
    share = max(cores // processes, 1)
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    # torchrun sets it to 1 whenever it starts several ranks and the user has not set it.
    by_torchrun = asked == "1" and os.environ.get("LOCAL_WORLD_SIZE", "1") != "1"
    return min(share, int(asked) or share) if asked.isdecimal() and not by_torchrun else share

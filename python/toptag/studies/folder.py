"""A study's folder, which one run at a time may use."""

import json
import shutil
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLease, Timeout

from toptag._base import Error
from toptag.arguments import HardRange

STUDY_FORMAT = 2
# By format. A stored study goes on with the samples that it has.
DEFAULT_HARD_RANGES: dict[int, HardRange] = {1: "paper", 2: "wide"}
MARKER_FILE = "study.json"
LOCK_FILE = ".study.lock"
SCRATCH_MARK = ".toptag-partial-"
# The lock is a file that its holder keeps touching. flock would not do: some cluster file systems
# lack it, and others keep it to one node.
HEARTBEAT_SECONDS = 1.0
LEASE_SECONDS = 60.0
ABANDONED_SECONDS = 24 * 3600


def default_hard_range(folder: Path) -> HardRange:
    """That of the study's samples, unless its card names one. Refuses a folder that is no study."""
    marker = folder / MARKER_FILE
    if marker.is_file():
        text = marker.read_text().strip() or json.dumps({"format": STUDY_FORMAT})
        for number, hard_range in DEFAULT_HARD_RANGES.items():
            if text == json.dumps({"format": number}):
                return hard_range
        raise Error(
            f"{folder}: the study has a format that this toptag does not know. Upgrade toptag."
        )
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Error(f"{folder}: already exists, and is not a study. Choose another output name.")
    return DEFAULT_HARD_RANGES[STUDY_FORMAT]


@contextmanager
def claim_study_folder(folder: Path) -> Iterator[Callable[[], None]]:
    """Yields a check that the folder is still this run's. One that is suspended can lose it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / MARKER_FILE).open("a") as marker:
        if not marker.tell():
            print(json.dumps({"format": STUDY_FORMAT}), file=marker)
    lease = SoftFileLease(
        folder / LOCK_FILE, lease_duration=LEASE_SECONDS, heartbeat_interval=HEARTBEAT_SECONDS
    )

    def is_ours() -> bool:
        return (owner := lease.owner) is not None and owner.token == lease.token

    def check_claim() -> None:
        if not is_ours():
            raise Error(
                f"{folder}: another run took the folder while this one was suspended. "
                "Let that one finish, or run the study again."
            )

    _acquire(lease, folder)
    try:
        inherited = _scratch_folders(folder)
        try:
            yield check_claim
        finally:  # Workers that were killed leave their events behind.
            for scratch in _scratch_folders(folder) if is_ours() else ():
                if scratch not in inherited or _is_useless(scratch):
                    shutil.rmtree(scratch, ignore_errors=True)
    finally:
        lease.release()


def _acquire(lease: SoftFileLease, folder: Path) -> None:
    """A dead run on this machine gives way at once, and one elsewhere when its lease ends."""
    heartbeats: list[int] = []
    while len(set(heartbeats)) < 2:
        with suppress(Timeout):
            lease.acquire(timeout=HEARTBEAT_SECONDS)
            return
        with suppress(FileNotFoundError):
            heartbeats.append((folder / LOCK_FILE).stat().st_mtime_ns)
        if len(heartbeats) == 5:
            warnings.warn(
                f"{folder}: an earlier run seems to have been killed. Waiting up to "
                f"{LEASE_SECONDS:g} s to be sure.",
                stacklevel=1,
            )
    raise Error(f"{folder}: another run is at work here. Wait for it, or stop it.")


def _scratch_folders(folder: Path) -> set[Path]:
    return set(folder.glob(f"steps/.*{SCRATCH_MARK}*"))


def _is_useless(scratch: Path) -> bool:
    """Of another run's scratch folder, in which a worker on another machine may still write."""
    if scratch.with_name(scratch.name[1:].rpartition(SCRATCH_MARK)[0]).exists():
        return True
    try:
        changed = max(path.lstat().st_mtime for path in (scratch, *scratch.rglob("*")))
    except FileNotFoundError:
        return False
    return time.time() - changed > ABANDONED_SECONDS

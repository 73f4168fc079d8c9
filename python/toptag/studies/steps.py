"""Units of work, each kept in the study's folder under a hash of all that decides its result."""

import fcntl
import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toptag._kernels import Error, PendingOutput

STUDY_FORMAT = 1
MARKER_FILE = "study.json"
SAMPLED_BYTES = 1 << 20


def digest(*settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(path: Path) -> str:
    """Tells files apart by content, wherever they lie.

    Of a large ROOT file, the size and both ends suffice: they hold its UUID and its index.
    """
    with path.open("rb") as file:
        if (size := path.stat().st_size) <= 16 * SAMPLED_BYTES:
            return hashlib.sha256(file.read()).hexdigest()
        head = file.read(SAMPLED_BYTES)
        file.seek(-SAMPLED_BYTES, 2)
        return f"{size}-{hashlib.sha256(head + file.read()).hexdigest()}"


@dataclass(frozen=True)
class Step:
    path: Path
    work: Callable[[Path], object]
    """Makes the given path appear whole. It is sent to a worker, and so must pickle."""

    @property
    def is_done(self) -> bool:
        return self.path.exists()

    def run(self) -> None:
        try:
            self.work(self.path)
        except Error:
            if not self.is_done:  # A worker that was given up for dead may have finished it.
                raise


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    with PendingOutput(path) as folder:
        folder.mkdir()
        yield folder


def check_study_folder(folder: Path) -> None:
    marker = folder / MARKER_FILE
    if marker.is_file():
        if marker.read_text().strip() not in ("", json.dumps({"format": STUDY_FORMAT})):
            raise Error(
                f"{folder}: the study has a format that this toptag does not know. Upgrade toptag."
            )
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Error(f"{folder}: already exists, and is not a study. Choose another output name.")


@contextmanager
def claim_study_folder(folder: Path) -> Iterator[None]:
    """One run at a time has the folder. The lock ends with its process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / MARKER_FILE).open("a") as marker:
        try:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(
                f"{folder}: another run is at work here. Wait for it, or stop it."
            ) from None
        if not marker.tell():
            print(json.dumps({"format": STUDY_FORMAT}), file=marker, flush=True)
        try:
            yield
        finally:  # Workers that were killed leave their events behind.
            for abandoned in folder.glob("steps/.*.toptag-partial-*"):
                shutil.rmtree(abandoned, ignore_errors=True)

"""Units of work, each kept in the study's folder under a hash of all that decides its result."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toptag._base import Error, PendingOutput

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

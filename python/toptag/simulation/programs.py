"""Runs the generators' executables, and stops them all when one fails."""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from toptag._base import Error
from toptag.installation import FOLDERS

LOG_LINES = 12
# The programs report every few seconds, or every few minutes in a very large shard.
SILENCE_SECONDS = 1800.0

# Delphes 3.5.1's SimpleCalorimeter reads its list of tracks at the index of a particle, and so far
# past the end in busy events. Nothing that toptag reads depends on the value, but the read crashes
# unless the memory there is mapped. These settings of glibc see to that, with address space alone.
PADDED_HEAP = {"MALLOC_TOP_PAD_": str(256 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


def find_program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise Error(
            f"{name} is not on the PATH. Start toptag through ./run, or install the packages "
            "of environment.yml from conda-forge."
        )
    return Path(found)


def simulator() -> str:
    """toptag's own program, which runs Pythia."""
    program = FOLDERS["lib"] / "toptag-simulate"
    if not program.exists():
        raise Error(
            "This toptag was built without Pythia and Delphes. Install pythia8 and delphes from "
            "conda-forge, and then toptag again."
        )
    return str(program)


def cache_folder(name: str = "") -> Path:
    """A folder for what is made on first use and then kept."""
    folder = Path(os.environ.get("TOPTAG_CACHE") or Path.home() / ".cache" / "toptag", name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise Error(
            f"{folder}: cannot be created ({problem.strerror}). "
            "Set TOPTAG_CACHE to a folder that you can write to."
        ) from None
    return folder.absolute()


def failure(problem: str, log: str) -> Error:
    return Error(f"{problem} The last lines of its log:\n{log}")


class _Watchdog(threading.Thread):
    """Kills a program that has fallen silent, as one in an endless loop does."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        super().__init__(daemon=True)
        self._process, self._done = process, threading.Event()
        self.heard_at, self.fired = time.monotonic(), False

    def __enter__(self) -> "_Watchdog":
        self.start()
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._done.set()
        if raised:
            self._process.kill()

    def run(self) -> None:
        while not self._done.wait(self.heard_at + SILENCE_SECONDS - time.monotonic()):
            if time.monotonic() - self.heard_at >= SILENCE_SECONDS:
                self.fired = True
                self._process.kill()
                return


class Programs:
    """The programs of one job. Leaving the `with` block kills those that still run."""

    def __init__(self) -> None:
        self._started: list[subprocess.Popen[str]] = []
        self._stopped = False
        self._lock = threading.Lock()

    def __enter__(self) -> "Programs":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopped = True
            for process in self._started:
                process.kill()

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        on_line: Callable[[str], None] = lambda _: None,
        environment: Mapping[str, str] | None = None,
    ) -> str:
        """Run `command` in `folder` and return the end of its log."""
        with self._lock:
            if self._stopped:
                raise Error("The job was stopped.")
            process = subprocess.Popen(
                [find_program(command[0]), *command[1:]],
                cwd=folder,
                env={**PADDED_HEAP, **os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            self._started.append(process)
        last_lines: deque[str] = deque(maxlen=LOG_LINES)
        with process, _Watchdog(process) as watchdog:
            for line in process.stdout or ():
                watchdog.heard_at = time.monotonic()
                on_line(line)
                if line.strip():
                    last_lines.append(f"    {line.rstrip()}")
        log = "\n".join(last_lines)
        name = Path(command[0]).name
        if watchdog.fired:
            raise failure(f"{name} was stopped after {SILENCE_SECONDS:g} s of silence.", log)
        if process.returncode < 0:
            reason = signal.strsignal(-process.returncode)
            raise failure(f"{name} was ended ({reason}). Check its memory and disk space.", log)
        if process.returncode:
            raise failure(f"{name} failed with status {process.returncode}.", log)
        return log

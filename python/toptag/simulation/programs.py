"""Runs the generators' executables, and stops them all when one fails."""

import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from toptag._kernels import Error

LOG_LINES = 12


def find_program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise Error(
            f"{name} is not on the PATH. Start toptag through ./run, or install delphes and "
            "pythia8 from conda-forge."
        )
    return Path(found)


def failure(problem: str, log: str) -> Error:
    return Error(f"{problem} The last lines of its log:\n{log}")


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
    ) -> str:
        """Run `command` in `folder` and return the end of its log."""
        with self._lock:
            if self._stopped:
                raise Error("The job was stopped.")
            process = subprocess.Popen(
                [find_program(command[0]), *command[1:]],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            self._started.append(process)
        last_lines: deque[str] = deque(maxlen=LOG_LINES)
        with process:
            for line in process.stdout or ():
                on_line(line)
                if line.strip():
                    last_lines.append(f"    {line.rstrip()}")
        log = "\n".join(last_lines)
        if process.returncode:
            raise failure(f"{command[0]} failed with status {process.returncode}.", log)
        return log

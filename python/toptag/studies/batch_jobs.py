"""Keeps as many batch jobs in the queue as a study's steps can use.

Dask's adaptive scaling would wait for ever on a job that is rejected, or dies before it connects.
"""

import math
import os
import shlex
import signal
import subprocess
import textwrap
import threading
import time
import warnings
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

from toptag._base import Error
from toptag.studies.batch_systems import BatchSystem, HTCondor, Slurm

TICK_SECONDS = 0.2
# A worker that crashes is restarted inside its job, and one without a step may soon get another.
GRACE_SECONDS = 15
# The pause between two looks at the queue grows to this, to spare the batch system.
LONGEST_POLL_SECONDS = 60
COMMAND_SECONDS = 300
LEAVING_SECONDS = 10
# After a failure, for as long as other jobs work: the user may have reached a limit on jobs.
RETRY_SECONDS = 600
UNREADABLE_SECONDS = 1800
# How often in a row all jobs may fail. Once may be a bad node or a busy controller.
ATTEMPTS = 3
LOG_LINES = 12


@dataclass
class _Job:
    worker_name: str
    seen_at: float | None = None
    """When a worker of it was last connected."""


class BatchJobs:
    """Works in a thread, where no signal can fall between submitting a job and noting it."""

    def __init__(
        self,
        cluster: Any,
        limit: int,
        steps_left: Callable[[], int],
        on_failure: Callable[[Exception], None],
    ) -> None:
        self._cluster, self._limit = cluster, limit
        self._steps_left, self._on_failure = steps_left, on_failure
        self._pattern = self._describe("pattern")
        is_slurm = self._pattern.submit_command == Slurm.submit_command
        self._system: BatchSystem = Slurm() if is_slurm else HTCondor(self._pattern)
        self._jobs: dict[str, _Job] = {}
        self._names = (f"toptag-{index}" for index in count())
        self._commands: set[subprocess.Popen[str]] = set()
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)
        self._started = self._all_needed_at = self._queue_read_at = time.monotonic()
        self._next_poll = self._retry_at = 0.0
        self._attempts = 0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._cancel(list(self._jobs), LEAVING_SECONDS)
        self._thread.join(LEAVING_SECONDS)  # A submission may be under way.
        for process in list(self._commands):
            _kill(process)
        self._cancel(list(self._jobs), LEAVING_SECONDS)

    def _describe(self, worker_name: str) -> Any:
        spec, scheduler = self._cluster.new_spec, self._cluster.scheduler
        address = scheduler.contact_address or scheduler.address
        return spec["cls"](address, name=worker_name, **spec["options"])

    def _keep_up(self) -> None:
        try:
            while not self._leaving.wait(TICK_SECONDS):
                self._adjust()
        except Exception as problem:
            self._on_failure(problem)

    def _adjust(self) -> None:
        now, busy = time.monotonic(), set()
        jobs = dict(self._jobs)
        for worker in list(self._cluster.scheduler.workers.values()):
            for number, job in jobs.items():
                if f"{worker.name}-".startswith(f"{job.worker_name}-"):
                    job.seen_at, self._attempts, self._queue_read_at = now, 0, now
                    busy |= {number} if worker.processing else set()
        waiting = [number for number, job in jobs.items() if job.seen_at is None]
        idle = [n for n, job in jobs.items() if job.seen_at == now and n not in busy]
        gone = [n for n, job in jobs.items() if job.seen_at and now - job.seen_at > GRACE_SECONDS]
        wanted = min(self._limit, math.ceil(self._steps_left() / self._pattern.worker_processes))
        if len(jobs) <= wanted:
            self._all_needed_at = now

        if gone:  # As at their time limit. Others take their place.
            self._cancel(gone)
        elif now - self._all_needed_at > GRACE_SECONDS:
            self._cancel([*reversed(waiting), *idle][: len(jobs) - wanted])
        elif len(jobs) < wanted and self._may_submit(now):
            for _ in range(wanted - len(jobs)):
                if self._leaving.is_set() or not self._submit():
                    break
        elif waiting and now >= self._next_poll:
            self._next_poll = now + self._poll_seconds
            self._check_queue(waiting)

    @property
    def _poll_seconds(self) -> float:
        return min(1 + (time.monotonic() - self._started) / 10, LONGEST_POLL_SECONDS)

    def _may_submit(self, now: float) -> bool:
        """After a failure, jobs that still wait must first show whether they fare better."""
        jobs = list(self._jobs.values())
        is_working = any(job.seen_at for job in jobs)
        return not self._retry_at or (now >= self._retry_at and (is_working or not jobs))

    def _submit(self) -> bool:
        name = next(self._names)
        job = self._describe(name)
        with job.job_file() as script:
            answer = self._run([*shlex.split(job.submit_command), script])
        if answer.returncode or not (number := self._system.job_number(answer.stdout)):
            self._failed(f"{self._system.submit_command} did not accept a job:\n{_words(answer)}")
            return False
        if not self._jobs:
            self._queue_read_at = time.monotonic()
        self._jobs[number], self._retry_at = _Job(name), 0
        self._next_poll = time.monotonic() + self._poll_seconds
        return True

    def _check_queue(self, waiting: Sequence[str]) -> None:
        answer = self._run(self._system.queue_command(waiting))
        if (fates := self._system.fates(answer)) is None:
            if time.monotonic() - self._queue_read_at > UNREADABLE_SECONDS:
                raise Error(
                    f"No job has connected, and {answer.args[0]} has long been failing:\n"
                    f"{_words(answer)}\nRun the study again once that command works."
                )
            return
        self._queue_read_at = time.monotonic()
        lost = {n: fate for n in waiting if (fate := fates.get(n, "no longer in the queue"))}
        if lost:
            self._cancel(lost)  # Those that are held would stay.
            number, fate = next(iter(lost.items()))
            self._failed(
                f"Job {number} never connected to the study. {answer.args[0]} says: {fate}."
                + self._logs(number)
            )

    def _failed(self, cause: str) -> None:
        if self._leaving.is_set():
            return
        if self._jobs:
            if not self._retry_at:
                warnings.warn(f"{cause}\nThe study goes on with its other jobs.", stacklevel=1)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return
        self._attempts += 1
        if self._attempts == ATTEMPTS:
            raise Error(
                f"{cause}\nAll jobs failed {ATTEMPTS} times in a row. Correct the card's "
                "cluster.options, and run the study again. Its finished steps are kept."
            )
        self._retry_at = time.monotonic() + self._poll_seconds

    def _logs(self, number: str) -> str:
        paths = sorted(Path(self._pattern.log_directory).glob(f"*-{number}.*"))
        ends = {p: p.read_text(errors="replace").strip().splitlines()[-LOG_LINES:] for p in paths}
        return "".join(
            f"\nThe last lines of {path}:" + "".join(f"\n    {line}" for line in lines)
            for path, lines in ends.items()
            if lines
        )

    def _cancel(self, numbers: Collection[str], seconds: float = COMMAND_SECONDS) -> None:
        """The command fails for a job that is gone already. One that it misses finds no study."""
        if numbers:
            self._run(self._system.cancel_command(numbers), seconds)
        for number in numbers:
            self._jobs.pop(number, None)

    def _run(
        self, words: Sequence[str], seconds: float = COMMAND_SECONDS
    ) -> subprocess.CompletedProcess[str]:
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,  # Ctrl-C must cut short neither a receipt nor a cancel.
            )
        except OSError as problem:
            return subprocess.CompletedProcess(words, 127, "", str(problem))
        self._commands.add(process)
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            _kill(process)
            output, errors = "", f"no answer in {seconds:g} s"
        self._commands.discard(process)
        return subprocess.CompletedProcess(words, process.wait(), output, errors)


def _kill(command: "subprocess.Popen[str]") -> None:
    """With its children, as sites wrap these commands in scripts."""
    with suppress(ProcessLookupError):
        os.killpg(command.pid, signal.SIGKILL)


def _words(answer: subprocess.CompletedProcess[str]) -> str:
    said = f"{answer.stdout.strip()}\n{answer.stderr.strip()}".strip()
    return textwrap.indent(said or f"exit status {answer.returncode}", "    ")

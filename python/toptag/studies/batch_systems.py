"""What Slurm's and HTCondor's commands say about a job."""

import re
import shlex
from collections.abc import Collection
from itertools import pairwise
from subprocess import CompletedProcess
from typing import Any, Protocol

Fates = dict[str, str | None]
"""For each job listed: the batch system's words if it has ended or cannot start, and else None."""


class BatchSystem(Protocol):
    submit_command: str

    def job_number(self, receipt: str) -> str | None:
        """From what the submit command printed."""

    def cancel_command(self, numbers: Collection[str]) -> list[str]: ...
    def queue_command(self, numbers: Collection[str]) -> list[str]: ...
    def fates(self, answer: CompletedProcess[str]) -> Fates | None:
        """None if the queue could not be read."""


class Slurm:
    submit_command = "sbatch"
    ENDED = re.compile(
        "BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT"
    )
    # Slurm accepts such jobs, and then keeps them waiting for ever.
    HOPELESS = re.compile(
        "PartitionTimeLimit|PerJob|BadConstraints|InvalidAccount|InvalidQOS|NeverSatisfied"
        "|requeued.held"
    )

    def __init__(self) -> None:
        self._cluster: list[str] = []

    def job_number(self, receipt: str) -> str | None:
        found = re.search(r"(?:batch job |^)(\d+)(?:(?: on cluster |;)(\S+))?$", receipt, re.M)
        if found and found[2]:
            self._cluster = [f"--clusters={found[2]}"]
        return found[1] if found else None

    def cancel_command(self, numbers: Collection[str]) -> list[str]:
        return ["scancel", *self._cluster, *numbers]

    def queue_command(self, numbers: Collection[str]) -> list[str]:
        options = ["--noheader", "--states=all", "--format=%i %T %r"]
        return ["squeue", *self._cluster, *options, f"--jobs={','.join(numbers)}"]

    def fates(self, answer: CompletedProcess[str]) -> Fates | None:
        if answer.returncode:  # A lone job that Slurm has forgotten is an error.
            return {} if "Invalid job id" in answer.stderr else None
        return {
            number: f"{state} ({reason})"
            if self.ENDED.match(state) or self.HOPELESS.search(reason)
            else None
            for number, state, reason in re.findall(r"^(\d+) (\S+) ?(.*)", answer.stdout, re.M)
        }


class HTCondor:
    submit_command = "condor_submit"
    REMOVED, COMPLETED, HELD = "3", "4", "5"
    # Every job that is submitted with -spool is held while its input is copied.
    SPOOLING = "16"

    def __init__(self, job: Any) -> None:
        self._cancel = shlex.split(job.cancel_command)
        self._queue: list[str] = []
        for option, value in pairwise(shlex.split(job.submit_command)):
            if option in ("-name", "-remote", "-pool"):
                self._queue += [option.replace("-remote", "-name"), value]

    def job_number(self, receipt: str) -> str | None:
        found = re.search(r"submitted to cluster (\d+)", receipt)
        return found[1] if found else None

    def cancel_command(self, numbers: Collection[str]) -> list[str]:
        return [*self._cancel, *self._queue * (len(self._cancel) == 1), *numbers]

    def queue_command(self, numbers: Collection[str]) -> list[str]:
        columns = ["ClusterId", "JobStatus", "HoldReasonCode", "HoldReason"]
        return ["condor_q", *self._queue, *numbers, "-af", *columns]

    def fates(self, answer: CompletedProcess[str]) -> Fates | None:
        if answer.returncode:
            return None
        ended = {self.REMOVED: "removed", self.COMPLETED: "completed"}
        rows = re.findall(r"^(\d+) (\d) (\S+) (.*)", answer.stdout, re.M)
        return {
            number: f"held ({reason})"
            if status == self.HELD and code != self.SPOOLING
            else ended.get(status)
            for number, status, code, reason in rows
        }

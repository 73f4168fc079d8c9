"""The Dask cluster that runs a study's steps."""

import logging
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

import distributed

from toptag._kernels import Error
from toptag.arguments import thread_count
from toptag.studies.card import Cluster
from toptag.studies.steps import Step

SUBMIT_COMMANDS = {"slurm": "sbatch", "htcondor": "condor_submit"}
# One step a job, as each keeps a core busy. The card's options go on top.
JOB_DEFAULTS = {"cores": 1, "memory": "4GB"}
# A scheduler always serves a status page; this keeps it local and off a fixed port.
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
# A terminal sends Ctrl-C to the workers too, and each would print its tracebacks.
END_QUIETLY = """import signal
if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
"""
HTCONDOR_DEFAULTS = {"disk": "1GB", "job_extra_directives": {"getenv": "true"}}


def batch_cluster(settings: Cluster, folder: Path) -> Any:
    """The workers' temporary keys go into `folder`, which they all see."""
    import dask_jobqueue

    kind, defaults = {
        "slurm": (dask_jobqueue.SLURMCluster, JOB_DEFAULTS),
        "htcondor": (dask_jobqueue.HTCondorCluster, JOB_DEFAULTS | HTCONDOR_DEFAULTS),
    }[settings.kind]
    options = dict(settings.options)
    options["scheduler_options"] = NO_DASHBOARD | options.get("scheduler_options", {})
    try:
        return kind(
            **{"security": True, "shared_temp_directory": str(folder), **defaults, **options}
        )
    except (TypeError, ValueError) as problem:
        raise Error(f"The card's cluster.options do not suit dask-jobqueue: {problem}") from None


class Workers:
    """Runs steps. The cluster starts with the first one, so a finished study needs none.

    Whoever can reach a scheduler can run code on its workers, so our own ones require TLS keys.
    """

    def __init__(self, settings: Cluster, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._resources = ExitStack()
        self._running: dict[Any, Step] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @cached_property
    def _client(self) -> Any:
        settings, keep = self._settings, self._resources.enter_context
        target: Any = settings.address
        if settings.kind == "local":
            target = keep(
                distributed.LocalCluster(
                    n_workers=thread_count(settings.workers),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    security=True,
                    dashboard_address=None,
                    scheduler_kwargs=NO_DASHBOARD,
                    memory_limit=0,
                    preload=[END_QUIETLY],
                    silence_logs=logging.CRITICAL,
                )
            )
        elif settings.kind != "scheduler":
            if not shutil.which(submit := SUBMIT_COMMANDS[settings.kind]):
                raise Error(
                    f"{submit} is not on the PATH. Run the study on a {settings.kind} submit node."
                )
            target = keep(batch_cluster(settings, self._folder))
            target.adapt(minimum_jobs=0, maximum_jobs=settings.workers)
        try:
            return keep(distributed.Client(target, set_as_default=False))
        except OSError as problem:
            raise Error(f"No Dask scheduler answers ({problem}). Check cluster.address.") from None

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def start(self, steps: Iterable[Step]) -> None:
        """Start those that are neither done nor under way."""
        started = {step.path for step in self._running.values()}
        for step in steps:
            if step.path not in started and not step.is_done:
                started.add(step.path)
                future = self._client.submit(step.run, pure=False)
                self._running[future] = step
                future.add_done_callback(self._finished.put)

    def wait_for_any(self) -> None:
        """Dask hands the step of a worker that dies to another."""
        future = self._finished.get()
        step = self._running.pop(future)
        try:
            future.result()
        except distributed.KilledWorker:
            raise Error(
                f"{step.path}: every worker that took this step died. Give workers more memory "
                "or time, and run the study again."
            ) from None
        if not step.is_done:
            raise Error(
                f"{step.path}: a worker wrote this, but it is not here. Put the study in a "
                "folder that all machines share."
            )

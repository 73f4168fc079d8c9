"""The Dask cluster that runs a study's steps."""

import logging
import os
import shutil
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

import dask.config
import distributed

from toptag._base import Error
from toptag.arguments import thread_count
from toptag.studies.batch_jobs import LEAVING_SECONDS, BatchJobs
from toptag.studies.batch_options import NO_DASHBOARD, batch_cluster
from toptag.studies.batch_systems import HTCondor, Slurm
from toptag.studies.card import Cluster
from toptag.studies.steps import Step
from toptag.studies.tls_errors import separate_tls_errors

SUBMIT_COMMANDS = {"slurm": Slurm.submit_command, "htcondor": HTCondor.submit_command}
# A terminal sends Ctrl-C to the workers too, and each would print its tracebacks.
END_QUIETLY = """import signal
if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
"""


class Workers:
    """Runs steps. The cluster starts with the first one, so a finished study needs none.

    Whoever can reach a scheduler can run code on its workers, so our own ones require TLS keys.
    """

    def __init__(self, settings: Cluster, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._resources = ExitStack()
        self._running: dict[Any, Step] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        """Futures, or the error with which the batch jobs gave up."""
        names = dask.config.get("distributed.nanny.pre-spawn-environ")
        self._environment = {name: os.environ.get(name) for name in names}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()
        self._restore_environment()

    def _restore_environment(self) -> None:
        """Whenever Dask starts a local worker, it sets OMP_NUM_THREADS=1 in this process too."""
        for name, value in self._environment.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def _close(self, resource: Any) -> None:
        with suppress(TimeoutError):
            resource.close(timeout=LEAVING_SECONDS)

    @cached_property
    def _client(self) -> Any:
        settings, keep = self._settings, self._resources.enter_context
        keep(separate_tls_errors())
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
            target = batch_cluster(settings, self._folder)
            self._resources.callback(self._close, target)
        try:
            client = distributed.Client(target, set_as_default=False)
        except OSError as problem:
            raise Error(f"No Dask scheduler answers ({problem}). Check cluster.address.") from None
        self._resources.callback(self._close, client)
        if settings.kind in SUBMIT_COMMANDS:
            assert settings.workers
            keep(BatchJobs(target, settings.workers, self._running.__len__, self._finished.put))
        return client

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
        future = None
        while future is None:
            with suppress(Empty):  # Python acts on a signal to another thread only when we wake.
                future = self._finished.get(timeout=1)
        self._restore_environment()
        if isinstance(future, Exception):
            raise future
        step = self._running.pop(future)
        try:
            future.result()
        except distributed.KilledWorker:
            raise Error(
                f"{step.path}: every worker that took this step died. Give workers more memory "
                "or time, and run the study again."
            ) from None
        except CancelledError:
            raise Error(
                f"{step.path}: the Dask scheduler dropped this step, or has stopped. "
                "Run the study again once it is back."
            ) from None
        if not step.is_done:
            raise Error(
                f"{step.path}: a worker wrote this, but it is not here. Put the study in a "
                "folder that all machines share."
            )

"""The card's `cluster.options`, on top of toptag's defaults, as a dask-jobqueue cluster."""

import signal
from pathlib import Path
from typing import Any

import dask.config

from toptag._base import Error
from toptag.studies.card import Cluster

LOGS_FOLDER = "logs"
GIGABYTES_PER_CORE = 4
# Most queues allow this much, and the paper's longest steps take about 20 minutes.
SLURM_WALLTIME = "04:00:00"
# A scheduler always serves a status page; this keeps it local and off a fixed port.
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
LISTS = (
    "job_script_prologue",
    "job_directives_skip",
    "worker_extra_args",
    "submit_command_extra",
    "cancel_command_extra",
)


def batch_cluster(settings: Cluster, folder: Path) -> Any:
    """A scheduler, and the description of a job. Keys and logs go into `folder`, which all see."""
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    import dask_jobqueue

    if signal.getsignal(signal.SIGINT) != on_ctrl_c:  # The import makes Ctrl-C exit with success.
        signal.signal(signal.SIGINT, on_ctrl_c)
    kind = dask_jobqueue.SLURMCluster if settings.kind == "slurm" else dask_jobqueue.HTCondorCluster
    try:
        return kind(**_merged_options(settings, folder))
    except (TypeError, ValueError, AttributeError, LookupError, RuntimeError) as problem:
        raise Error(f"The card's cluster.options do not suit dask-jobqueue: {problem}") from None


def _merged_options(settings: Cluster, folder: Path) -> dict[str, Any]:
    """The card beats the user's Dask configuration, and that beats our defaults."""
    card = {key.replace("-", "_"): value for key, value in settings.options.items()}
    if "n_workers" in card:
        raise ValueError("give the number of jobs as cluster.workers, not as n_workers.")
    if "job_extra" in card:  # Its older name.
        card.setdefault("job_extra_directives", card.pop("job_extra"))
    is_slurm = settings.kind == "slurm"
    for key in (*LISTS, *["job_extra_directives"] * is_slurm):
        if isinstance(card.get(key), str):
            card[key] = [card[key]]
    if is_slurm and not isinstance(card.get("job_extra_directives", []), list):
        raise ValueError('job_extra_directives must be a list, such as ["--qos=long"].')

    def configured(key: str) -> Any:
        name = f"jobqueue.{card.get('config_name', settings.kind)}.{key}"
        stock = dask.config.get(name, None, config=dask.config.merge(*dask.config.defaults))
        return value if (value := dask.config.get(name, None)) != stock else None

    # A step keeps one core busy. A site's own job size would waste the others.
    cores = card.get("cores", 1)
    size = {"cores": cores, "processes": cores, "memory": f"{GIGABYTES_PER_CORE * cores}GB"}
    values: dict[str, Any] = {"shared_temp_directory": str(folder)}
    values |= {"log_directory": str(folder / LOGS_FOLDER)}
    tables: dict[str, dict[str, Any]] = {"scheduler_options": NO_DASHBOARD}
    if is_slurm:
        values["walltime"] = SLURM_WALLTIME
    else:
        values["disk"] = "1GB"
        tables["job_extra_directives"] = {"getenv": "true"}
        if not (card.get("log_directory") or configured("log_directory")):
            # dask-jobqueue streams any logs, which loads the submit machine.
            tables["job_extra_directives"] |= {"Stream_Output": False, "Stream_Error": False}

    options = size | {"security": True} | {k: configured(k) or v for k, v in values.items()} | card
    for key, table in tables.items():
        if not isinstance(card.get(key, {}), dict):
            raise ValueError(f"{key} must be a table, as in {{ name = value }}.")
        options[key] = table | (configured(key) or {}) | card.get(key, {})
    return options

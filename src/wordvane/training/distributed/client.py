"""Reaching a Dask cluster, and checking its version of wordvane."""

import logging
import os
import pkgutil
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from wordvane.errors import WordvaneError, import_extra
from wordvane.util.progress import hint
from wordvane.util.threads import thread_count
from wordvane.version import __version__

Check = Callable[[], None] | None

_SPAWNING = "distributed.nanny.pre-spawn-environ"
_NO_PROFILER = {"distributed.worker.profile.enabled": False}
_CONNECT_SECONDS = 5
_WORKER_SECONDS = 600  # a batch queue can take this long to start the first worker
_SILENT_SECONDS = 10
# A function of the standard library, which a process without wordvane can run too.
_VERSION = (pkgutil.resolve_name, "wordvane:__version__")


@contextmanager
def connected(cluster: Any, *, workers: int | None = None) -> Iterator[Any]:
    """A client with checked workers, from a client, a cluster, an address or `"local"`."""
    distributed = import_extra("distributed", "cluster")
    with ExitStack() as stack:
        if is_local := isinstance(cluster, str) and cluster == "local":
            stack.enter_context(_keeping_environment())  # A worker that restarts sets them again.
            with _keeping_environment():
                cluster = stack.enter_context(_local(distributed, thread_count(workers)))
        if isinstance(cluster, distributed.Client):
            client = cluster
        elif isinstance(cluster, str) or hasattr(cluster, "scheduler_address"):
            client = stack.enter_context(_connect(distributed, cluster))
        else:
            raise WordvaneError(
                f"cluster must be a Dask client, an address or 'local', not {cluster!r:.60}."
            )
        _check_scheduler(client)
        stack.enter_context(_wanting_workers(client))
        check_versions(client, live_workers(client))
        if is_local:  # A terminal's Ctrl-C reaches them too, and a last checkpoint needs them.
            client.run(_ignore_ctrl_c)
        yield client


@contextmanager
def _wanting_workers(client: Any) -> Iterator[None]:
    """An adaptive cluster starts workers only for tasks, and stops those that have none."""
    from wordvane.training.distributed.peers import hold_worker

    task = client.submit(hold_worker, pure=False)
    try:
        yield
    finally:
        if client.status == "running":
            task.cancel()


def live_workers(
    client: Any, check: Check = None, seconds: float = _WORKER_SECONDS
) -> dict[str, int]:
    """Each worker's address and threads. Waits for one if there is none."""
    began, demand, has_said = time.monotonic(), None, False
    while not (threads := _running(client).nthreads()):
        if (waited := time.monotonic() - began) > seconds:
            raise WordvaneError(
                f"The Dask cluster has had no worker for {seconds:.0f} seconds. If it had some, "
                "check their logs and their memory limit."
            )
        if waited > _SILENT_SECONDS and not has_said:
            hint(f"The Dask cluster has no worker. Waiting up to {seconds:.0f} seconds.", True)
            has_said = True
        if demand is None or demand.done():  # for an adaptive cluster that has lost them all
            demand = client.submit(time.sleep, 1, pure=False)
        if check:
            check()
        time.sleep(0.1)
    return dict(sorted(threads.items()))


def thread_total(client: Any) -> int:
    return sum(live_workers(client).values())


def check_versions(client: Any, workers: Iterable[str]) -> None:
    for worker, version in client.run(*_VERSION, workers=list(workers), on_error="return").items():
        if not isinstance(version, OSError):  # or it has left
            _require_version(version, f"worker at {worker}")


def _check_scheduler(client: Any) -> None:
    """The scheduler unpickles tasks, so it imports wordvane too."""
    try:
        version = _running(client).run_on_scheduler(*_VERSION)
    except (ImportError, AttributeError) as error:
        version = error
    _require_version(version, f"scheduler at {client.scheduler.address}")


def _require_version(version: object, who: str) -> None:
    if version != __version__:
        theirs = f"wordvane {version}" if isinstance(version, str) else "no working wordvane"
        raise WordvaneError(
            f"The Dask {who} has {theirs}, and this process has {__version__}. "
            "Install the same version on the scheduler and on every worker."
        )


def _running(client: Any) -> Any:
    if client.status != "running":
        raise WordvaneError("The Dask client is closed or has lost its scheduler.")
    return client


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _connect(distributed: Any, cluster: Any) -> Any:
    try:
        return distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordvaneError(
            f"Cannot reach a Dask scheduler at {cluster!r}: {error}. Check the address, such as "
            "tcp://host:8786, and that the scheduler is running."
        ) from error


@contextmanager
def _keeping_environment() -> Iterator[None]:
    """Dask sets variables for its workers, such as OMP_NUM_THREADS, in this process."""
    import dask

    names = [
        *dask.config.get(_SPAWNING),
        "PYTHONHASHSEED",
        "MALLOC_MMAP_THRESHOLD_",
        "__DASK_PARENT_PID",
    ]
    before = {name: os.environ.get(name) for name in names}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _local(distributed: Any, workers: int) -> Any:
    import dask

    # Dask's setting returns all freed memory at once, so each message would fault in new pages.
    malloc = {f"{_SPAWNING}.MALLOC_{name}_THRESHOLD_": 2**25 for name in ("TRIM", "MMAP")}
    try:
        with dask.config.set(malloc | _NO_PROFILER):
            return distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
    except RuntimeError as error:
        raise WordvaneError(
            "A local cluster could not start its processes. They import the calling script, so "
            'put its work under `if __name__ == "__main__":`.'
        ) from error

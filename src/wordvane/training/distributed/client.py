"""Reaching a Dask cluster, waiting for its workers, and trying again when they are lost."""

import logging
import os
import pkgutil
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from wordvane.errors import WordvaneError, import_extra
from wordvane.util.progress import hint
from wordvane.version import __version__

Check = Callable[[], None] | None  # called during a wait, which it may end by raising
Threads = dict[str, int]  # by each worker's address
Outcome = TypeVar("Outcome")

_SPAWNING = "distributed.nanny.pre-spawn-environ"
_CONNECT_SECONDS = 5
_WORKER_SECONDS = 600  # a batch queue can take this long to start the first worker
_RESTART_SECONDS = 30  # for workers that die again and again
_SILENT_SECONDS = 10
_MOST_FAILURES = 10
# A function of the standard library, which a process without wordvane can run too.
_VERSION = (pkgutil.resolve_name, "wordvane:__version__")


@contextmanager
def connected(cluster: Any, *, workers: int) -> Iterator[Any]:
    """A client, from a client, a cluster, an address, or `"local"` with so many `workers`."""
    distributed = import_extra("distributed", "cluster")
    with ExitStack() as stack:
        if isinstance(cluster, distributed.Client):
            client = cluster
        elif not (isinstance(cluster, str) or hasattr(cluster, "scheduler_address")):
            raise WordvaneError(
                f"cluster must be a Dask client, an address or 'local', not {cluster!r:.60}."
            )
        elif cluster == "local":
            stack.enter_context(_keeping_environment())  # A worker that restarts sets them again.
            with _keeping_environment():
                cluster = stack.enter_context(_local(distributed, workers))
            client = stack.enter_context(_connect(distributed, cluster))
            # A terminal's Ctrl-C reaches the workers too, and a last checkpoint needs them.
            client.run(_ignore_ctrl_c)
        else:
            client = stack.enter_context(_connect(distributed, cluster))
        try:  # The scheduler unpickles tasks, so it imports wordvane too.
            version = _running(client).run_on_scheduler(*_VERSION)
        except (ImportError, AttributeError) as error:
            version = error
        _require_version(version, f"scheduler at {client.scheduler.address}")
        check_versions(client, client.nthreads())
        yield client


def live_workers(client: Any, check: Check = None, seconds: float = _WORKER_SECONDS) -> Threads:
    """The workers that are there now. Waits for one if there is none."""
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
        if demand is None or demand.done():  # An adaptive cluster starts workers only for tasks.
            demand = client.submit(time.sleep, 1, pure=False)
        if check:
            check()
        time.sleep(0.1)
    return dict(sorted(threads.items()))


def retrying(client: Any, attempt: Callable[[Threads], Outcome], check: Check = None) -> Outcome:
    """Call `attempt` with the live workers, and again if it fails for the loss of one."""
    for failures in range(_MOST_FAILURES):
        seconds = _RESTART_SECONDS if failures > 1 else _WORKER_SECONDS
        try:
            return attempt(live_workers(client, check, seconds))
        except (OSError, CancelledError) as error:
            failure = str(error).partition("\n")[0] or "a task was cancelled"
            time.sleep(0.1)  # for the scheduler to notice who has left
    raise WordvaneError(
        f"The cluster failed {_MOST_FAILURES} times, last with: {failure}. Check the workers' logs "
        "and memory, and that they can reach each other. With a checkpoint folder the run can "
        "resume."
    )


def check_versions(client: Any, workers: Iterable[str]) -> None:
    for worker, version in client.run(*_VERSION, workers=list(workers), on_error="return").items():
        if not isinstance(version, OSError):  # or it has left
            _require_version(version, f"worker at {worker}")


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

    others = "PYTHONHASHSEED", "MALLOC_MMAP_THRESHOLD_", "__DASK_PARENT_PID"
    before = {name: os.environ.get(name) for name in (*dask.config.get(_SPAWNING), *others)}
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
        with dask.config.set(malloc | {"distributed.worker.profile.enabled": False}):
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

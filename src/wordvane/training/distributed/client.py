"""Reaching a Dask cluster, and checking its workers' version of wordvane."""

import logging
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from wordvane.errors import WordvaneError, import_extra
from wordvane.util.threads import thread_count
from wordvane.version import __version__

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 600  # a batch queue can take this long to start the first worker


@contextmanager
def connected(cluster: Any, *, workers: int | None = None) -> Iterator[Any]:
    """A client with checked workers, from a client, a cluster, an address or `"local"`."""
    distributed = import_extra("distributed", "cluster")
    with ExitStack() as stack:
        if isinstance(cluster, str) and cluster == "local":
            cluster = stack.enter_context(_local(distributed, thread_count(workers)))
        if isinstance(cluster, distributed.Client):
            client = cluster
        elif isinstance(cluster, str) or hasattr(cluster, "scheduler_address"):
            client = stack.enter_context(_connect(distributed, cluster))
        else:
            raise WordvaneError(
                f"cluster must be a Dask client, an address or 'local', not {cluster!r:.60}."
            )
        check_versions(client, live_workers(client))
        yield client


def live_workers(client: Any) -> dict[str, int]:
    """Each worker's address and threads. Waits for one if there is none."""
    if client.status != "running":
        raise WordvaneError("The Dask client is closed or has lost its scheduler.")
    try:
        if not client.nthreads():
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        return dict(sorted(client.nthreads().items()))
    except TimeoutError as error:
        raise WordvaneError(
            f"The Dask cluster has had no worker for {_WORKER_SECONDS // 60} minutes. Start one."
        ) from error


def thread_total(client: Any) -> int:
    return sum(live_workers(client).values())


def check_versions(client: Any, workers: Iterable[str]) -> None:
    # A function of the standard library, which a worker without wordvane can run too.
    versions = client.run(
        pkgutil.resolve_name, "wordvane:__version__", workers=list(workers), on_error="return"
    )
    for worker, version in versions.items():
        if version != __version__ and not isinstance(version, OSError):  # OSError: it has left
            theirs = f"wordvane {version}" if isinstance(version, str) else "no working wordvane"
            raise WordvaneError(
                f"The Dask worker at {worker} has {theirs}, and this process has {__version__}. "
                "Install the same version on every worker."
            )


def _connect(distributed: Any, cluster: Any) -> Any:
    try:
        return distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WordvaneError(
            f"Cannot reach a Dask scheduler at {cluster!r}: {error}. Check the address, such as "
            "tcp://host:8786, and that the scheduler is running."
        ) from error


def _local(distributed: Any, workers: int) -> Any:
    try:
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

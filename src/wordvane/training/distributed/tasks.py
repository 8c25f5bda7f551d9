"""Independent tasks on a Dask cluster, such as the runs of a study."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from itertools import cycle
from typing import Any, TypeVar

from wordvane.errors import WordvaneError, import_extra
from wordvane.training.distributed.client import connected, live_workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_FAILURES = 3  # in a row


def run_tasks(
    cluster: Any,
    local_workers: int,
    task: Callable[[Any, Item], Outcome],
    shared: object,
    items: Sequence[Item],
    keep: Callable[[Item, Outcome], None],
) -> None:
    """Run `task(shared, item)` for each item, and `keep` each outcome as it comes back."""
    distributed = import_extra("distributed", "cluster")
    waiting, failures = dict(enumerate(items)), 0
    with connected(cluster, workers=min(local_workers, len(items))) as client:
        while before := len(waiting):
            try:
                with closing(_outcomes(distributed, client, task, shared, dict(waiting))) as done:
                    for number, outcome in done:
                        keep(waiting.pop(number), outcome)
            except _Lost as error:
                failures = 1 if len(waiting) < before else failures + 1
                if failures == _MOST_FAILURES or isinstance(
                    error.__cause__, distributed.KilledWorker
                ):
                    raise WordvaneError(
                        "The cluster lost a run, as when its workers all stop or run out of "
                        f"memory: {str(error).partition(chr(10))[0] or 'it was cancelled'}"
                    ) from error


class _Lost(Exception):
    """The cluster failed, and not a task."""


def _outcomes(
    distributed: Any, client: Any, task: Callable[..., Any], shared: object, items: dict[int, Any]
) -> Generator[tuple[int, Any], None, None]:
    slots = [worker for worker, count in live_workers(client).items() for _ in range(count)]
    try:
        # To one worker, from which the others fetch it: Dask's memory manager would undo a
        # broadcast. In a list, or Dask would scatter a tuple's items one by one.
        [sent] = client.scatter([shared], hash=False)
    except (KeyError, OSError) as error:  # that worker has just left
        raise _Lost(error) from error
    pending = {}
    try:
        # Left to itself, Dask would queue every task on the worker that has the data.
        for (number, item), worker in zip(items.items(), cycle(slots)):
            place = {"workers": [worker], "allow_other_workers": True}
            pending[client.submit(task, sent, item, pure=False, **place)] = number
        for future in distributed.as_completed(pending, loop=client.loop):
            yield pending.pop(future), future.result()
    except (CancelledError, distributed.KilledWorker) as error:
        raise _Lost(error) from error
    finally:
        if client.status == "running":
            client.cancel([sent, *pending])

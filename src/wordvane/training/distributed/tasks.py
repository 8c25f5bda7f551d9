"""Independent tasks on a Dask cluster, such as the runs of a study."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, TypeVar

from wordvane.errors import WordvaneError, import_extra
from wordvane.training.distributed.client import Threads, check_versions, connected, retrying

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def run_tasks(
    cluster: Any,
    local_workers: int,
    task: Callable[[Any, Item], Outcome],
    shared: object,
    items: Sequence[Item],
    keep: Callable[[Item, Outcome], None],
) -> None:
    """Run `task(shared, item)` for each item, and `keep` each outcome as it comes back."""
    distributed, waiting = import_extra("distributed", "cluster"), dict(enumerate(items))

    def run_waiting(threads: Threads) -> None:
        check_versions(client, threads)
        try:
            # To one worker, from which the others fetch it: Dask's memory manager would undo a
            # broadcast. In a list, or Dask would scatter a tuple's items one by one.
            [sent] = client.scatter([shared], hash=False)
        except KeyError as error:
            raise ConnectionError("a worker has just left") from error
        # Left to itself, Dask would queue every task on the worker that has the data.
        slots, pending = [worker for worker, count in threads.items() for _ in range(count)], {}
        try:
            for (number, item), worker in zip(waiting.items(), cycle(slots)):
                place = {"workers": [worker], "allow_other_workers": True}
                pending[client.submit(task, sent, item, pure=False, **place)] = number
            for future in distributed.as_completed(pending, loop=client.loop):
                outcome = future.result()
                keep(waiting.pop(pending.pop(future)), outcome)
        except distributed.KilledWorker as error:
            raise WordvaneError(
                f"A run stopped its workers again and again, as when memory runs out: {error}"
            ) from error
        finally:
            if client.status == "running":
                client.cancel([sent, *pending])

    with connected(cluster, workers=min(local_workers, len(items))) as client:
        retrying(client, run_waiting)

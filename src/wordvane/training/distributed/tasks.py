"""Independent tasks on a Dask cluster, such as the runs of a study."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from wordvane.errors import WordvaneError, import_extra
from wordvane.training.distributed.client import connected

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
    distributed = import_extra("distributed", "cluster")
    with connected(cluster, workers=min(local_workers, len(items))) as client:
        # In a list, or Dask would scatter a tuple's items one by one.
        [sent] = client.scatter([shared], broadcast=True, hash=False)
        pending = {client.submit(task, sent, item, pure=False): item for item in items}
        try:
            for future in distributed.as_completed(pending, loop=client.loop):
                keep(pending[future], future.result())
                del pending[future]
        except (CancelledError, distributed.KilledWorker) as error:
            raise WordvaneError(
                "The cluster lost a run, as when its workers all stop or run out of memory: "
                f"{str(error).splitlines()[0] if str(error) else 'it was cancelled'}"
            ) from error
        finally:
            if client.status == "running":
                client.cancel([sent, *pending])

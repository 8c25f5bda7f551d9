"""A job's state on a Dask worker, and the calls that reach it from the driver and from peers.

Calls between workers use Dask's own connections, so they have the cluster's TLS.
"""

import asyncio
import dataclasses
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from distributed import get_worker, secede
from distributed.protocol.serialize import to_serialize

from wordvane.util.threads import Cancelled


class Lost(OSError):
    """A worker has left, or no longer has what it was given."""


@dataclasses.dataclass(frozen=True)
class Call:
    """A method of a job's state, with its arguments."""

    job: str
    method: Callable[..., Any]
    arguments: tuple[Any, ...]


@dataclasses.dataclass(frozen=True)
class Reply:
    """An error travels as a value, since Dask would log one that is raised."""

    value: Any = None
    error: Exception | None = None

    def opened(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


class Peers:
    """Calls from one worker to the others."""

    def __init__(self, worker: Any) -> None:
        self.address: str = worker.address
        self.threads: int = worker.state.nthreads
        self.memory_limit: int | None = worker.memory_manager.memory_limit
        self._worker = worker

    def send(self, address: str, call: Call) -> "Future[Any]":
        """The method runs in the peer's event loop, so it must be quick."""

        async def ask() -> Any:
            return (await self._worker.rpc(address).wordvane(call=to_serialize(call))).opened()

        if address != self.address:
            return asyncio.run_coroutine_threadsafe(ask(), self._worker.loop.asyncio_loop)
        done = Future[Any]()
        done.set_result(_answer(call, address).opened())
        return done


class JobState:
    """What one worker keeps for one job."""

    def __init__(self, job: str, peers: Peers) -> None:
        self.job, self.peers = job, peers
        self.closed = threading.Event()
        self.departed = set[str]()  # Dask would go on dialling them for half a minute
        self.executor = ThreadPoolExecutor(1, "wordvane")  # so the driver's calls take turns

    def ask(self, address: str, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call a quick method of this job's state on any worker."""
        reply = self.peers.send(address, Call(self.job, method, arguments))
        while not wait([reply], 0.5).done:
            if self.closed.is_set() or address in self.departed:
                reply.cancel()
                raise Lost(f"the worker at {address} has left")
        return reply.result()

    def note_departed(self, addresses: Collection[str]) -> None:
        self.departed = set(addresses)

    def close(self) -> None:
        _JOBS.pop((self.job, self.peers.address), None)
        self.closed.set()
        self.executor.shutdown(wait=False)


_JOBS: dict[tuple[str, str], JobState] = {}  # by address too, as workers may share a process


def open_job(job: str, kind: type[JobState], dask_worker: Any) -> None:
    async def from_peer(call: Call) -> Any:
        return to_serialize(_answer(call, dask_worker.address))

    dask_worker.handlers["wordvane"] = from_peer
    if earlier := _JOBS.get((job, dask_worker.address)):
        earlier.close()
    _JOBS[job, dask_worker.address] = kind(job, Peers(dask_worker))


def hold_worker(job: str | None = None) -> None:
    """A task that lasts until its job ends or it is cancelled, so that the worker is not idle.

    Dask cancels it if the driver dies, and the job's memory is then freed.
    """
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    state = JobState("", Peers(worker)) if job is None else _JOBS.get((job, worker.address))
    secede()
    while state and not state.closed.wait(0.2):
        if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            state.close()


async def from_driver(call: Call, at_once: bool, dask_worker: Any) -> Reply:
    state = _JOBS.get((call.job, dask_worker.address))
    if at_once or state is None:
        return _answer(call, dask_worker.address)
    return await asyncio.wrap_future(state.executor.submit(_answer, call, dask_worker.address))


def _answer(call: Call, address: str) -> Reply:
    if (state := _JOBS.get((call.job, address))) is None:
        return Reply(error=Lost(f"the worker at {address} has lost its data"))
    try:
        return Reply(call.method(state, *call.arguments))
    except Cancelled:  # which the driver must not take for its own Ctrl-C
        return Reply(error=Lost(f"the worker at {address} gave up"))
    except Exception as error:
        return Reply(error=error)

"""A Dask worker's part in a run: it keeps the tables, and trains its replicas span by span.

Calls between workers use Dask's own connections, so they have the cluster's TLS.
"""

import asyncio
import dataclasses
import gc
import inspect
import pickle
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import psutil
from distributed import get_worker, secede
from distributed.protocol.serialize import to_serialize

from wordvane.corpus.stream import FileStream
from wordvane.errors import WordvaneError
from wordvane.io.files import explained
from wordvane.kernels.tables import new_table
from wordvane.training.chunks import Chunk
from wordvane.training.distributed.exchange import Exchange, Message, Topic
from wordvane.training.loss import Loss
from wordvane.training.word2vec.replicas import SpanTrainer, table_copies
from wordvane.training.word2vec.rounds import Span
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats
from wordvane.util.threads import Cancelled, ThreadPool
from wordvane.util.validation import require_memory

_KILLED_AT = 0.95  # of its memory limit, by Dask's default
_WORKING_BYTES = 50 * 10**6  # for the kernels and the messages


@dataclasses.dataclass(frozen=True)
class Call:
    """A method of `Member`, for a team's members at these addresses. It is sent to the first."""

    team: str
    addresses: Sequence[str]
    method: Callable[..., Any]
    arguments: tuple[Any, ...]


class Member:
    """One worker in a team. `shares` has each member's replicas, by its address."""

    def __init__(self, team: str, shares: dict[str, list[int]], worker: Any) -> None:
        self._team, self._worker, self._members = team, worker, list(shares)
        self._place, self._replicas = self._members.index(worker.address), shares[worker.address]
        self._pool, self._stopped = ThreadPool(worker.state.nthreads), Future[Any]()
        self._mail: dict[tuple[Topic, str], asyncio.Future[Message]] = defaultdict(asyncio.Future)
        self._versions: dict[int, Sequence[Floats]] = {}  # of the tables, counted in spans
        self.executor = ThreadPoolExecutor(1, "wordvane")  # so that the driver's calls take turns

    def set_up(self, plan: TrainingPlan, stream: bytes, length: int, heights: list[int]) -> bool:
        """Returns whether this worker can open the pickled stream. If not, it needs its chunks."""
        try:
            tokens, is_shared = pickle.loads(stream), True
        except WordvaneError:
            file: Any = tempfile.TemporaryFile()  # noqa: SIM115
            self._file, tokens, is_shared = file, FileStream(file, 0, length), False
        plan, self._dim = reading(plan, tokens), plan.model.dim
        self._tables = new_table(heights[0], self._dim), new_table(heights[1], self._dim)
        self._before = [new_table(height, self._dim) for height in heights]
        threads = min(self._pool.threads, len(self._replicas))
        self._trainer = SpanTrainer(plan, self._tables, threads)
        self._exchange = Exchange(self._place, len(self._members), heights, self._dim)
        return is_shared

    def write_chunks(self, chunks: list[Chunk]) -> None:
        """Each goes to its own place in the stream. The gaps between them are never read."""
        with explained("write the corpus's tokens on the worker at", self._worker.address):
            for chunk in chunks:
                self._file.seek(chunk.position * chunk.tokens.itemsize)
                self._file.write(chunk.tokens.data)
            self._file.flush()

    def write_rows(self, side: int, rows: slice, values: Floats) -> None:
        self._tables[side][rows, : self._dim] = values

    def read_rows(self, version: int, side: int, rows: slice) -> Floats:
        if version not in self._versions:
            raise ConnectionError(f"the worker at {self._worker.address} has other tables")
        return self._versions[version][side][rows, : self._dim].copy()

    def train(self, version: int, span: Span) -> dict[int, Loss]:
        """Each replica's loss. The tables from before are kept, as any member may fail the span."""
        for table, before in zip(self._tables, self._before, strict=True):
            before[:] = table
        self._versions, merge = {version: self._before}, partial(self._exchange.merge, self._swap)
        try:
            losses = self._trainer.train(span, self._replicas, merge, self._pool)
        except Cancelled:  # which the driver must not take for its own Ctrl-C
            raise ConnectionError(f"the worker at {self._worker.address} stopped") from None
        self._versions[version + 1] = self._tables
        return dict(zip(self._replicas, losses, strict=True))

    async def stop(self) -> None:
        """Give up the span in progress. The tables can still be read."""
        self._pool.cancelled.set()
        if not self._stopped.done():
            self._stopped.set_result(None)

    async def deliver(self, topic: Topic, sender: str, message: Message) -> None:
        self._mail[topic, sender].set_result(message)

    def _swap(self, topic: Topic, messages: Sequence[Message]) -> Iterator[Message]:
        loop = self._worker.loop.asyncio_loop
        coming = asyncio.run_coroutine_threadsafe(self._send_and_receive(topic, messages), loop)
        yield messages[self._place]
        wait([coming, self._stopped], return_when=FIRST_COMPLETED)
        if coming.cancel():
            raise Cancelled
        yield from coming.result()

    async def _send_and_receive(self, topic: Topic, messages: Sequence[Message]) -> list[Message]:
        async def swap_with(peer: str, message: Message) -> Message:
            call = Call(self._team, [peer], Member.deliver, (topic, self._worker.address, message))
            await _send(call, self._worker)
            await self._mail[topic, peer]
            return self._mail.pop((topic, peer)).result()

        # Each begins with another peer, so that no link is crowded.
        places = [*range(self._place + 1, len(messages)), *range(self._place)]
        return await asyncio.gather(*(swap_with(self._members[at], messages[at]) for at in places))


_MEMBERS: dict[tuple[str, str], Member] = {}  # by address too, as workers may share a process


def reading(plan: TrainingPlan, stream: Any) -> TrainingPlan:
    """The plan with another stream, or with None to be sent where its own may not open."""
    return dataclasses.replace(plan, chunks=dataclasses.replace(plan.chunks, stream=stream))


def require_room(table_bytes: int, replicas: int, dask_worker: Any) -> None:
    size = table_bytes * table_copies(min(dask_worker.state.nthreads, replicas))
    what = f"The tables and their copies on the worker at {dask_worker.address}"
    cure = "Give it fewer threads or more memory, or use fewer words or dimensions."
    require_memory(size, what, cure)
    if limit := dask_worker.memory_manager.memory_limit:
        room = _KILLED_AT * limit - psutil.Process().memory_info().rss - _WORKING_BYTES
        if size > room:
            raise WordvaneError(
                f"{what} need up to {size / 1e6:,.0f} MB, and its memory_limit of "
                f"{limit / 1e6:,.0f} MB leaves {max(0, room) / 1e6:,.0f} MB. {cure}"
            )


def join(team: str, shares: dict[str, list[int]], dask_worker: Any) -> None:
    async def from_peer(call: Call) -> Any:
        return to_serialize(await answer(call, dask_worker))

    dask_worker.handlers["wordvane"] = from_peer
    _MEMBERS[team, dask_worker.address] = Member(team, shares, dask_worker)


async def leave(team: str, dask_worker: Any) -> None:
    if member := _MEMBERS.pop((team, dask_worker.address), None):
        await member.stop()
        # The traceback of a failed span holds the tables in a cycle, and a new team needs the room.
        dask_worker.loop.call_later(1, gc.collect)


def hold_worker(team: str) -> None:
    """A task that lasts until it is cancelled, so that an adaptive cluster keeps the worker.

    Dask cancels it if the driver dies, and the member's memory is then freed.
    """
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    secede()
    while task.state != "cancelled" and worker.status.name not in ("closing", "closed"):
        time.sleep(0.05)
    worker.loop.add_callback(leave, team, worker)


async def answer(call: Call, dask_worker: Any) -> list[Any]:
    """Each addressee's result. A member passes a call on to two others, to spare the driver."""
    if (member := _MEMBERS.get((call.team, dask_worker.address))) is None:
        raise ConnectionError(f"the worker at {dask_worker.address} has lost its data")
    method = partial(call.method, member, *call.arguments)
    is_quick = inspect.iscoroutinefunction(call.method)
    own = method() if is_quick else asyncio.wrap_future(member.executor.submit(method))
    middle = (len(call.addresses) + 1) // 2
    halves = filter(None, (call.addresses[1:middle], call.addresses[middle:]))
    others = (_send(dataclasses.replace(call, addresses=half), dask_worker) for half in halves)
    result, *rest = await asyncio.gather(own, *others)
    return [result, *(each for half in rest for each in half)]


async def _send(call: Call, worker: Any) -> Any:
    return await worker.rpc(call.addresses[0]).wordvane(call=to_serialize(call))

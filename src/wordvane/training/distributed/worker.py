"""What a Dask worker does for a run: keep the tables, and train its replicas span by span."""

import pickle
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing
from typing import Any, NamedTuple

import psutil

from wordvane.corpus.stream import TemporaryStream
from wordvane.errors import WordvaneError
from wordvane.kernels.tables import new_table
from wordvane.training.chunks import Chunk, Shard
from wordvane.training.distributed.exchange import Exchange, Mailbox, Message, Topic
from wordvane.training.distributed.peers import Call, JobState, Lost, Peers
from wordvane.training.loss import Loss
from wordvane.training.word2vec.merge import Sums
from wordvane.training.word2vec.replicas import SpanTrainer, table_copies
from wordvane.training.word2vec.rounds import Span
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool
from wordvane.util.validation import require_memory

_PIECE_FLOATS = 1 << 21
_KILLED_AT = 0.95  # of its memory limit, by Dask's default
_WORKING_BYTES = 50 * 10**6  # for the kernels and the messages


class Setup(NamedTuple):
    plan: TrainingPlan  # without its chunks
    counts: Integers
    replicas: int
    shapes: list[tuple[int, ...]]  # of the tables

    def pieces(self) -> Iterator[tuple[int, slice]]:
        """The tables in parts that are small enough to send."""
        for side, (rows, width) in enumerate(self.shapes):
            size = max(1, _PIECE_FLOATS // width)
            yield from ((side, slice(start, start + size)) for start in range(0, rows, size))


class Order(NamedTuple):
    attempt: int
    version: int  # of the tables that the span starts from, which is the number of spans before
    span: Span
    members: list[str]
    replicas: list[int]
    threads: int


class Outcome(NamedTuple):
    """Each replica's loss in a span, and what `Exchange` measured."""

    losses: list[Loss]
    sent: dict[str, int]
    sent_late: int
    waited: float
    changed_rows: int
    cpu_seconds: float


class StoredChunks(Mapping[int, Chunk]):
    """The chunks of this worker's replicas, in a temporary file."""

    def __init__(self) -> None:
        self._file = TemporaryStream()
        self._places: dict[int, tuple[int, ...]] = {}

    def add(self, index: int, chunk: Chunk) -> None:
        first = self._file.append(chunk.tokens)
        self._places[index] = (first, first + len(chunk.tokens), *chunk[1:])

    def __getitem__(self, index: int) -> Chunk:
        first, last, *rest = self._places[index]
        return Chunk(self._file.read(first, last), *rest)

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class RunState(JobState):
    """The tables, and a copy from the span's start, to which a failed span falls back.

    A span counts only once the driver orders the next, since a peer may not have finished it.
    """

    def __init__(self, job: str, peers: Peers) -> None:
        super().__init__(job, peers)
        self._mailbox = Mailbox()
        self._tables_version: int | None = None
        self._fallback_version: int | None = None
        self._pool: ThreadPool | None = None

    def set_up(self, setup: Setup) -> None:
        self._require_room(setup)
        self._setup, self._stored = setup, StoredChunks()
        self._tables = tuple(new_table(*shape) for shape in setup.shapes)
        self._fallback = tuple(new_table(*shape) for shape in setup.shapes)
        self._tables_version = self._fallback_version = None
        self._trainer: SpanTrainer | None = None
        self._arrangement = (0, 0)

    def setup(self) -> Setup:
        return self._setup

    def write_rows(self, side: int, rows: slice, values: Floats) -> None:
        self._tables[side][rows, : values.shape[1]] = values

    def set_version(self, version: int) -> None:
        self._tables_version = version

    def read_rows(self, version: int, side: int, rows: slice) -> Floats:
        if version not in (self._tables_version, self._fallback_version):
            raise Lost(f"the worker at {self.peers.address} has other tables")
        tables = self._tables if version == self._tables_version else self._fallback
        return tables[side][rows, : self._setup.plan.model.dim].copy()

    def copy_from(self, peer: str, version: int) -> None:
        self.set_up(self.ask(peer, RunState.setup))
        for piece in self._setup.pieces():
            self.write_rows(*piece, self.ask(peer, RunState.read_rows, version, *piece))
        self.set_version(version)

    def find_chunks(self, pickled: bytes) -> bool:
        """Open the corpus's file, if this worker can see it. If not, the driver sends chunks."""
        plan = self._setup.plan
        try:
            self._plan = plan.reading(pickle.loads(pickled))
        except WordvaneError:
            self._plan = plan.reading(Shard(self._stored, len(plan.chunks), plan.chunks.size))
            return False
        return True

    def store_chunks(self, chunks: dict[int, Chunk]) -> None:
        for index, chunk in chunks.items():
            self._stored.add(index, chunk)

    def train(self, order: Order) -> Outcome:
        began, threads = time.process_time(), min(order.threads, len(order.replicas))
        self._start_from(order.version)
        trainer, self._trainer = self._trainer, None  # a failure spoils it
        if trainer is None or self._arrangement != (threads, len(order.members)):
            del trainer
            trainer = self._arrange(threads, len(order.members))
        place = (order.members, self.peers.address, self._mailbox)
        with (
            ThreadPool(order.threads) as self._pool,
            closing(Exchange(order.attempt, *place, self._post, self._owned)) as exchange,
        ):
            self._mailbox.wait(order.attempt)
            losses = trainer.train(order.span, order.replicas, exchange, self._pool)
            exchange.finish()
        self._trainer, self._tables_version = trainer, order.version + 1
        costs = (exchange.sent_late, exchange.waited, exchange.changed_rows)
        return Outcome(losses, dict(exchange.sent), *costs, time.process_time() - began)

    def deliver(self, topic: Topic, message: Message) -> None:
        self._mailbox.put(topic, message)

    def give_up(self, attempt: int) -> None:
        self._mailbox.give_up(attempt, "the span was given up")
        if self._pool:
            self._pool.cancelled.set()

    def close(self) -> None:
        self.give_up(sys.maxsize)
        super().close()

    def _require_room(self, setup: Setup) -> None:
        copies = table_copies(min(self.peers.threads, setup.replicas))
        size = copies * sum(4 * rows * width for rows, width in setup.shapes)
        what = f"The tables and their copies on the worker at {self.peers.address}"
        cure = "Give it fewer threads or more memory, or use fewer words or dimensions."
        require_memory(size, what, cure)
        if limit := self.peers.memory_limit:
            room = _KILLED_AT * limit - psutil.Process().memory_info().rss - _WORKING_BYTES
            if size > room:
                raise WordvaneError(
                    f"{what} need up to {size / 1e6:,.0f} MB, and its memory_limit of "
                    f"{limit / 1e6:,.0f} MB leaves {max(0, room) / 1e6:,.0f} MB. {cure}"
                )

    def _post(self, peer: str, topic: Topic, message: Message) -> "Future[Any]":
        return self.peers.send(peer, Call(self.job, RunState.deliver, (topic, message)))

    def _start_from(self, version: int) -> None:
        if version == self._tables_version:
            sources, targets = self._tables, self._fallback
        elif version == self._fallback_version:
            sources, targets = self._fallback, self._tables
        else:
            raise Lost(f"the worker at {self.peers.address} has other tables")
        for source, target in zip(sources, targets, strict=True):
            target[:] = source
        self._tables_version, self._fallback_version = None, version

    def _arrange(self, threads: int, members: int) -> SpanTrainer:
        self._arrangement, dim = (threads, members), self._plan.model.dim
        shares = [-(-len(table) // members) for table in self._tables]
        self._owned = [[Sums(rows, dim) for rows in shares] for _ in range(2)]
        tables = (self._tables[0], self._tables[1])
        return SpanTrainer(self._plan, tables, self._setup.counts, threads)

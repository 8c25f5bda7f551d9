"""word2vec on threads that keep in step, so that timing cannot change the result.

In a round each thread plans one chunk, which tells the rows that it will use. A row that only one
thread uses is trained in place. Of the others each user trains a copy, and the changes are merged
as those of replicas are. So no thread reads what another writes. Threads sleep while they wait.
"""

from functools import partial

import numpy as np

from wordvane.kernels import lockstep
from wordvane.kernels.merging import Curvature
from wordvane.training.loss import Loss
from wordvane.training.schedule import MOST_COPIES
from wordvane.training.seeding import scattered
from wordvane.training.word2vec.curvature import curvatures
from wordvane.training.word2vec.worker import TrainingPlan, Worker
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_MOST_CHUNK = 1 << 16
_LEAST_CHUNK = 1 << 12  # tokens, so that waking a thread costs little beside its work
_LEAST_ROUNDS = 256  # in a run
_ROUNDS_AT_ONCE = 48  # between two looks at the curvature, the loss and the clock


def useful_threads(tokens: int, epochs: int, threads: int) -> int:
    """A run too short for many rounds on all of the threads uses fewer."""
    return max(1, min(threads, tokens * epochs // _LEAST_ROUNDS // _LEAST_CHUNK, tokens // 1024))


def chunk_tokens(tokens: int, epochs: int, threads: int) -> int:
    """The most tokens in a chunk, such that an epoch is whole rounds."""
    rounds = max(-(-_LEAST_ROUNDS // epochs), -(-tokens // (threads * _MOST_CHUNK)))
    return -(-tokens // (rounds * threads))


class Copies:
    """The threads' copies of one table's contested rows, which lie in its spare rows."""

    def __init__(self, table: Floats, rows: int, threads: int) -> None:
        self._table, self._rows, self._room = table, rows, min(rows, MOST_COPIES)
        self.marks = np.zeros((threads, -(-rows // 512) * 8), np.uint64)
        self.places = np.tile(np.arange(rows, dtype=np.int32), (threads, 1))
        self._copied, self._owned = np.empty((2, threads, self._room + 1), np.int32)
        self._counts = [(0, 0)] * threads

    def fit(self) -> bool:
        """Whether there is room for the rows that are now marked."""
        if self._room == self._rows:
            return True
        again = np.bitwise_or.accumulate(self.marks[:-1]) & self.marks[1:]
        contested = np.bitwise_or.reduce(again).view(np.uint8)
        return np.count_nonzero(np.unpackbits(contested)) <= self._room

    def make(self, thread: int) -> Integers:
        """Returns where the thread is to train each row."""
        first, places = self._rows + thread * self._room, self.places[thread]
        lists = self._copied[thread], self._counts[thread][0], self._owned[thread]
        self._counts[thread] = lockstep.copy_contested(
            self._table, self.marks, thread, first, places, *lists
        )
        return places

    def merge(self, thread: int, curvature: Curvature) -> None:
        """Merge this thread's share of the rows."""
        rows = self._owned[thread, : self._counts[thread][1]]
        summed = np.empty(self._table.shape[1], np.float32)
        lockstep.merge_copies(self._table, rows, self.places, curvature, summed)


class Lockstep:
    """A stepper whose step is a round. It gives the same bytes on a pool of any size."""

    def __init__(
        self,
        plan: TrainingPlan,
        tables: tuple[Floats, Floats],
        rows: tuple[int, int],
        threads: int,
        pool: ThreadPool,
    ) -> None:
        """After its `rows`, each table has room for each thread's copies."""
        self.steps = -(-len(plan.chunks) // threads)
        self._plan, self._tables, self._pool = plan, tables, pool
        self._workers = [Worker(plan) for _ in range(threads)]
        sides = zip(tables, rows, strict=True)
        self._copies = [Copies(*side, threads) for side in sides if threads > 1]

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        plan, threads, losses = self._plan, range(len(self._workers)), list[Loss]()
        # The tables change fastest at first, so the curvature is measured more often then.
        done = epoch * self.steps + step
        stop = min(self.steps, step + min(_ROUNDS_AT_ONCE, 1 + done // 2))
        shapes = curvatures(plan, self._tables) if self._copies else []
        unmerged: list[Curvature] = []
        for at in range(step, stop):
            rate = plan.rate(epoch, (at + 0.5) / self.steps)
            self._pool.map(partial(self._merge_and_plan, unmerged, epoch, at), threads)
            if self._copies and all(copies.fit() for copies in self._copies):
                losses += self._pool.map(partial(self._train_copies, rate), threads)
                unmerged = [shape._replace(settled=shape.settled * rate) for shape in shapes]
            else:  # one after another, which needs no copies
                losses += [worker.train(plan, rate, self._tables) for worker in self._workers]
                unmerged = []
        self._pool.map(lambda _, thread: self._merge(unmerged, thread), threads)
        return stop, Loss.of(losses)

    def _merge(self, shapes: list[Curvature], thread: int) -> None:
        for copies, shape in zip(self._copies, shapes, strict=False):
            copies.merge(thread, shape)

    def _merge_and_plan(
        self, shapes: list[Curvature], epoch: int, step: int, _: int, thread: int
    ) -> None:
        """Planning reads no table, so it need not wait for the other threads' merges."""
        self._merge(shapes, thread)
        plan, worker = self._plan, self._workers[thread]
        at, count = step * len(self._workers) + thread, len(plan.chunks)
        worker.plan(plan, epoch, scattered(at, count, plan.seed, epoch) if at < count else None)
        if not self._copies:
            return
        inputs, outputs = (copies.marks[thread] for copies in self._copies)
        inputs[:] = outputs[:] = 0
        words = inputs if plan.composition is None else np.zeros_like(outputs)
        lockstep.mark(worker.tokens.reshape(1, -1), 0, words)
        if plan.composition is not None:
            lockstep.mark_pieces(words, plan.composition.starts, plan.composition.rows, inputs)
        for steps in worker.steps:
            lockstep.mark(steps, worker.first_output, outputs)

    def _train_copies(self, rate: float, _: int, thread: int) -> Loss:
        plan, worker = self._plan, self._workers[thread]
        inputs, outputs = (copies.make(thread) for copies in self._copies)
        if plan.composition is None:
            lockstep.relocate(worker.tokens.reshape(1, -1), 0, inputs)
        for steps in worker.steps:
            lockstep.relocate(steps, worker.first_output, outputs)
        return worker.train(plan, rate, self._tables, inputs)

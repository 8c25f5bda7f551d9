"""word2vec on threads that keep in step, so that timing cannot change the result.

In a round each thread plans one chunk, which tells the rows that it will use. A row that only one
thread uses is trained in place. Of the others each user trains a copy, and the changes are merged
as those of replicas are. So no thread reads what another writes.
"""

from itertools import product

import numpy as np

from wordvane.kernels import lockstep
from wordvane.kernels.barrier import Barrier
from wordvane.kernels.simd import LANES, constant
from wordvane.training.loss import Loss
from wordvane.training.schedule import MOST_COPIES
from wordvane.training.seeding import random_key, scattered
from wordvane.training.word2vec.curvature import steepest
from wordvane.training.word2vec.worker import TrainingPlan, Worker, noise_weights
from wordvane.util.arrays import Floats, Integers
from wordvane.util.machine import usable_cores
from wordvane.util.threads import ThreadPool

_MOST_UNSEEN = 1 << 17  # tokens of a round on other threads; more would need too much damping
_LEAST_CHUNK = 1 << 12  # tokens, so that waking a thread costs little beside its work
_LEAST_ROUNDS = 256  # in a run
# σ' over the loss is about 0.3. Outputs are used more evenly, so more of them are damped, which
# would let the inputs take over the tables' common mean and spoil their cosines. Damping the inputs
# more than they need evens that out.
_SLOPES = 0.8, 0.3
_MERGE_PARTS = 6  # of each table, so that a thread that is early can take some over
_ROUNDS_AT_ONCE = 48  # between two looks at the curvature, the loss and the clock


def useful_threads(tokens: int, epochs: int, threads: int) -> int:
    """A run too short for many rounds on all of the threads uses fewer."""
    return max(1, min(threads, tokens * epochs // _LEAST_ROUNDS // _LEAST_CHUNK, tokens // 1024))


def chunk_tokens(tokens: int, epochs: int, threads: int) -> int:
    """The most tokens in a chunk, such that an epoch is whole rounds."""
    most = _MOST_UNSEEN * threads // max(1, threads - 1)
    rounds = max(-(-_LEAST_ROUNDS // epochs), -(-tokens // most))
    return -(-tokens // (rounds * threads))


class Copies:
    """The threads' copies of one table's contested rows, which lie in its spare rows."""

    def __init__(self, table: Floats, uses: Floats, threads: int) -> None:
        """`uses` has each row's share of the training."""
        rows, self._uses = len(uses), uses.astype(np.float32)
        self._table, self._rows, self._room = table, rows, min(rows, MOST_COPIES)
        # For even and odd rounds, since a thread may plan the next while another begins this one.
        self.marks = np.zeros((2, threads, -(-rows // 512) * 8), np.uint64)
        self.places = np.tile(np.arange(rows, dtype=np.int32), (threads, 1))
        self._copied, self._owned = np.empty((2, threads, self._room + 1), np.int32)
        self.parts = max(1, _MERGE_PARTS // threads)
        self._counts, self._width = [(0, 0)] * threads, constant(table.shape[1])

    def fit(self, step: int) -> bool:
        """Whether there is room for the copies of a round."""
        if self._room == self._rows:
            return True
        marks = self.marks[step % 2]
        again = np.bitwise_or.accumulate(marks[:-1]) & marks[1:]
        contested = np.bitwise_or.reduce(again).view(np.uint8)
        return int(np.count_nonzero(np.unpackbits(contested))) <= self._room

    def make(self, step: int, thread: int) -> Integers:
        """Returns where the thread is to train each row."""
        first, places = self._rows + thread * self._room, self.places[thread]
        lists = self._copied[thread], self._counts[thread][0], self._owned[thread]
        self._counts[thread] = lockstep.copy_contested(
            self._table, self.marks[step % 2], thread, first, places, *lists, self._width
        )
        return places

    def merge(
        self, thread: int, part: int, shape: tuple[Floats, float, float], scale: float
    ) -> None:
        """Merge one of the `parts` of a thread's rows. `scale` turns moments into steepness."""
        rows, (axis, *moments) = self._owned[thread, : self._counts[thread][1]], shape
        rows = rows[len(rows) * part // self.parts : len(rows) * (part + 1) // self.parts]
        steepness = np.zeros(2 * LANES, np.float32)
        steepness[:2] = [scale * moment for moment in moments]
        how = axis, steepness, self._uses, np.zeros_like(axis), self._width
        lockstep.merge_copies(self._table, rows, self.places, *how)


class Lockstep:
    """A stepper whose step is a round. It gives the same bytes on a pool of any size."""

    def __init__(
        self,
        plan: TrainingPlan,
        tables: tuple[Floats, Floats],
        input_rows: int,
        threads: int,
        pool: ThreadPool,
    ) -> None:
        """After its rows, each table has room for each thread's copies."""
        self.steps = -(-len(plan.chunks) // threads)
        self._plan, self._tables, self._pool = plan, tables, pool
        self._workers = [Worker(plan) for _ in range(threads)]
        self._cores = usable_cores()  # More threads than that would only wait for each other.
        sides = zip(tables, _uses(plan, input_rows), strict=True)
        self._copies = [Copies(*side, threads) for side in sides if threads > 1]

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        plan, pool, threads = self._plan, self._pool, range(len(self._workers))
        # The tables change fastest at first, so the curvature is measured more often then.
        stop = min(self.steps, step + min(_ROUNDS_AT_ONCE, 1 + (epoch * self.steps + step) // 4))
        shapes = steepest(plan, self._tables) if self._copies else []
        running = min(pool.threads, len(threads), self._cores)
        barrier, losses = Barrier(running), dict[tuple[int, int], Loss]()

        parts = [
            (part, t, side)
            for side, own in enumerate(self._copies)
            for part, t in product(range(own.parts), threads)
        ]
        merges = {at: iter(parts) for at in range(step, stop)}

        def take_rounds(own: range) -> None:
            for thread in own:
                self._plan_chunk(epoch, step, thread)
            for at in range(step, stop):
                rate = plan.rate(epoch, (at + 0.5) / self.steps)
                barrier.wait(barrier.arrive())
                if at_once := self._copies and all(copies.fit(at) for copies in self._copies):
                    losses.update({(at, t): self._train_copies(at, rate, t) for t in own})
                else:  # One after another needs no copies.
                    for thread in threads if 0 in own else ():
                        losses[at, thread] = self._workers[thread].train(plan, rate, self._tables)
                    barrier.wait(barrier.arrive())
                trained = barrier.arrive()
                for thread in own if at + 1 < stop else ():  # Planning reads no table.
                    self._plan_chunk(epoch, at + 1, thread)
                barrier.wait(trained)
                loss = max(losses[at, thread].total for thread in threads)
                for part, thread, side in merges[at] if at_once else ():
                    self._copies[side].merge(
                        thread, part, shapes[side], rate * loss * _SLOPES[side]
                    )

        def work(_: int, first: int) -> None:
            try:
                take_rounds(threads[first::running])
            except BaseException:
                barrier.abort()
                raise

        try:
            pool.map(work, range(running))
        finally:  # Ctrl-C may come before this thread has begun its own work.
            barrier.abort()
        return stop, Loss.of(losses[key] for key in sorted(losses))

    def _plan_chunk(self, epoch: int, step: int, thread: int) -> None:
        plan, worker, threads = self._plan, self._workers[thread], len(self._workers)
        at, count = step * threads + thread, len(plan.chunks)
        index = scattered(at, count, plan.seed, epoch) if at < count else None
        key = random_key(plan.seed, "deal", epoch, step)
        worker.plan(plan, epoch, index, plan.noise._replace(thread=thread, round_key=key))
        if not self._copies:
            return
        inputs, outputs = (copies.marks[step % 2, thread] for copies in self._copies)
        inputs[:] = outputs[:] = 0
        words = inputs if plan.composition is None else np.zeros_like(outputs)
        lockstep.mark(worker.tokens.reshape(1, -1), 0, words)
        if plan.composition is not None:
            lockstep.mark_pieces(words, plan.composition.starts, plan.composition.rows, inputs)
        for steps in worker.steps:
            lockstep.mark(steps, worker.first_output, outputs)

    def _train_copies(self, step: int, rate: float, thread: int) -> Loss:
        plan, worker = self._plan, self._workers[thread]
        inputs, outputs = (copies.make(step, thread) for copies in self._copies)
        if plan.composition is None:
            lockstep.relocate(worker.tokens.reshape(1, -1), 0, inputs)
        for steps in worker.steps:
            lockstep.relocate(steps, worker.first_output, outputs)
        return worker.train(plan, rate, self._tables, inputs)


def _uses(plan: TrainingPlan, input_rows: int) -> tuple[Floats, Floats]:
    """Each row's share of the predictions. For an output, half comes from being a negative."""
    kept = plan.counts * plan.keep
    kept /= max(kept.sum(), 1)
    noise = noise_weights(plan.model, plan.counts)
    return plan.of_inputs(kept, input_rows), (kept + noise / noise.sum()) / 2

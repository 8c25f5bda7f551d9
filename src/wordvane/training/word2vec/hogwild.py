"""word2vec on threads that update the same tables without locks (Hogwild, Niu et al. 2011).

Cores would fight over the cache lines of the commonest rows, so for the length of a chunk each
thread trains copies of those, and merges its changes as a replica would.
"""

import numpy as np

from wordvane.kernels import merging
from wordvane.kernels.subwords import Composition
from wordvane.kernels.tables import new_table
from wordvane.training.loss import Loss
from wordvane.training.seeding import scattered
from wordvane.training.word2vec.curvature import curvatures
from wordvane.training.word2vec.worker import TrainingPlan, Worker
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

HOT_ROWS = 1024
_LEAST_WORDS = 8 * HOT_ROWS  # with fewer, the copies are most of the model, and quality suffers
_TOKENS_PER_HOT_ROW = 32  # so that copying stays a small part of a chunk's work
_CHUNKS_PER_THREAD = 32  # between two looks at the loss, the progress and the clock


class HotRows:
    """One thread's copies of a table's commonest rows, kept in its spare rows from `first` on."""

    def __init__(self, table: Floats, rows: Integers, first: int) -> None:
        self.table, self._rows = table, rows.astype(np.int32)
        self.slots: Integers = np.arange(len(table), dtype=np.int32)
        self.slots[rows] = first + np.arange(len(rows))
        self._copies = table[first : first + len(rows)]
        self._before = new_table(*self._copies.shape)

    def localize(self, rows: Integers) -> None:
        merging.localize(rows, self.slots, self._rows, 0)

    def borrow_pieces(self, words: Integers, composition: Composition) -> None:
        """Every row has its slot already."""

    def pull(self) -> None:
        merging.copy_rows(self.table, self._rows, 0, len(self._rows), self._copies)
        self._before[:] = self._copies

    def push(self, threads: int, curvature: merging.Curvature) -> None:
        merging.push_changes(self.table, self._rows, self._copies, self._before, threads, curvature)


class SharedTables:
    """A stepper whose step is one chunk. Each table ends in `spare_rows(threads)` rows."""

    def __init__(self, plan: TrainingPlan, tables: tuple[Floats, Floats], pool: ThreadPool) -> None:
        self.steps = len(plan.chunks)
        self._plan, self._tables, self._pool = plan, tables, pool
        self._workers = [Worker(plan) for _ in range(min(pool.threads, self.steps))]
        self._hot: list[tuple[HotRows, ...]] = []
        if len(self._workers) > 1 and len(plan.keep) >= _LEAST_WORDS:
            hottest = _hottest(plan, min(HOT_ROWS, 1 + plan.chunks.size // _TOKENS_PER_HOT_ROW))
            self._hot = [
                tuple(
                    HotRows(table, rows, len(table) - HOT_ROWS * (thread + 1))
                    for table, rows in zip(tables, hottest, strict=True)
                )
                for thread in range(len(self._workers))
            ]

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        plan, threads = self._plan, len(self._workers)
        stop = min(self.steps, step + _CHUNKS_PER_THREAD * threads)
        shapes = curvatures(plan, self._tables) if self._hot else []

        def learn(worker: int, at: int) -> Loss:
            rate = plan.rate(epoch, (at + 0.5) / self.steps)
            index = scattered(at, self.steps, plan.seed, epoch)
            hot = self._hot[worker] if self._hot else ()
            for rows in hot:
                rows.pull()
            loss = self._workers[worker].learn(plan, epoch, index, rate, self._tables, hot)
            for rows, shape in zip(hot, shapes, strict=True):
                rows.push(threads, shape._replace(settled=shape.settled * rate))
            return loss

        return stop, Loss.of(self._pool.map(learn, range(step, stop)))


def spare_rows(threads: int) -> int:
    return HOT_ROWS * threads if threads > 1 else 0


def _hottest(plan: TrainingPlan, count: int) -> tuple[Integers, Integers]:
    """The most used rows of the input table and of the output table."""
    words = np.arange(min(count, len(plan.keep)))
    if plan.composition is None:
        return words, words
    starts, rows, _ = plan.composition
    uses = np.bincount(np.concatenate([rows[starts[w] : starts[w + 1]] for w in plan.typical]))
    return np.argsort(-uses, kind="stable")[:count], words

"""word2vec on threads that update the same tables without locks (Hogwild, Niu et al. 2011).

This serves runs that cannot keep in lockstep (see `schedule`), and it does not repeat.
Cores would fight over the cache lines of the commonest rows, so for the length of a chunk each
thread trains copies of those. Copies learn only as often as they are merged. A run that is too
short for many merges on each thread therefore makes none, and shares every row.
"""

import numpy as np

from wordvane.kernels import hot_rows
from wordvane.kernels.subwords import Composition
from wordvane.kernels.tables import new_table
from wordvane.training.loss import Loss
from wordvane.training.seeding import scattered
from wordvane.training.word2vec.worker import TrainingPlan, Worker
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_MOST_HOT_ROWS = 2048
_LEAST_WORDS = 8192  # with fewer, the copies are most of the model, and quality suffers
_TOKENS_PER_HOT_ROW = 48  # so that each is used a few times between two merges
_MERGES = 300  # by each thread in a run, at least
_LEAST_CHUNK = 1 << 14  # tokens, so that Python's part in a chunk stays small
_CHUNKS_PER_THREAD = 24  # between two looks at the loss, the progress and the clock


def chunk_tokens(tokens: int, epochs: int, threads: int) -> int:
    """The most tokens in a chunk, for many merges, a smooth rate, and work for every thread."""
    for_merges = max(_LEAST_CHUNK, tokens * epochs // (_MERGES * threads))
    return min(for_merges, tokens * epochs // 256, tokens // (4 * threads - 3))


def hot_row_count(words: int, tokens: int, epochs: int, threads: int) -> int:
    """How many rows of each table a thread copies."""
    size = chunk_tokens(tokens, epochs, threads)
    enough = size >= _LEAST_CHUNK and size * _MERGES * threads <= tokens * epochs
    if threads == 1 or words < _LEAST_WORDS or not enough:
        return 0
    return min(_MOST_HOT_ROWS, size // _TOKENS_PER_HOT_ROW)


class HotRows:
    """One thread's copies of a table's commonest rows, kept in its spare rows from `first` on."""

    def __init__(self, table: Floats, rows: Integers, first: int, *, pieces: bool) -> None:
        self.table = table
        self.slots: Integers = np.arange(len(table) if pieces else 0, dtype=np.int32)
        if pieces:
            self.slots[rows] = first + np.arange(len(rows))
        self._copies = table, rows, first, new_table(len(rows), table.shape[1])

    def localize(self, rows: Integers) -> None:
        hot_rows.redirect(rows, len(self._copies[1]), self._copies[2])

    def borrow_pieces(self, words: Integers, composition: Composition) -> None:
        """Every row has its slot already."""

    def pull(self) -> None:
        hot_rows.pull(*self._copies)

    def push(self) -> None:
        hot_rows.push(*self._copies)


class SharedTables:
    """A stepper whose step is one chunk. Each table ends in `hot` spare rows for each thread."""

    def __init__(
        self, plan: TrainingPlan, tables: tuple[Floats, Floats], hot: int, pool: ThreadPool
    ) -> None:
        self.steps = len(plan.chunks)
        self._plan, self._tables, self._pool = plan, tables, pool
        self._workers = [Worker(plan) for _ in range(min(pool.threads, self.steps))]
        (inputs, outputs), composed = tables, plan.composition is not None
        words = np.arange(hot)
        rows = _commonest_pieces(plan, hot) if hot and composed else words
        self._hot = [
            (
                HotRows(inputs, rows, len(inputs) - hot * thread, pieces=composed),
                HotRows(outputs, words, len(outputs) - hot * thread, pieces=False),
            )
            if hot
            else ()
            for thread in range(1, len(self._workers) + 1)
        ]

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        plan, stop = self._plan, min(self.steps, step + _CHUNKS_PER_THREAD * len(self._workers))

        def learn(worker: int, at: int) -> Loss:
            rate = plan.rate(epoch, (at + 0.5) / self.steps)
            index, hot = scattered(at, self.steps, plan.seed, epoch), self._hot[worker]
            for rows in hot:
                rows.pull()
            loss = self._workers[worker].learn(plan, epoch, index, rate, self._tables, hot)
            for rows in hot:
                rows.push()
            return loss

        return stop, Loss.of(self._pool.map(learn, range(step, stop)))


def _commonest_pieces(plan: TrainingPlan, count: int) -> Integers:
    assert plan.composition
    starts, rows, _ = plan.composition
    words = min(len(plan.keep), 4 * count)
    weights = np.repeat(1 / np.arange(1, words + 1), np.diff(starts[: words + 1]))  # by Zipf's law
    return np.sort(np.argsort(-np.bincount(rows[: starts[words]], weights), kind="stable")[:count])

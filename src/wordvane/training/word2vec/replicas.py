"""word2vec by replicas, whose result does not depend on threads, workers or timing.

In a round each replica trains its own copy of the rows on its own chunks: replica r has chunks
r, r + N, r + 2N and so on. Their changes are rounded, summed and merged into the tables.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from wordvane.kernels.merging import Curvature
from wordvane.training.loss import Loss
from wordvane.training.seeding import scattered
from wordvane.training.word2vec.curvature import curvatures
from wordvane.training.word2vec.merge import Changes, Sums, Wave, apply
from wordvane.training.word2vec.rounds import Span, epoch_steps, next_span
from wordvane.training.word2vec.worker import TrainingPlan, Worker
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import Cancelled, ThreadPool

MAX_REPLICAS = 4096
_UNITS_PER_STEP = 32  # in a typical number's change when a full gradient step is taken
_RARE_USES = 8  # a row that a round is expected to use less often is merged a round late

Merged = Callable[[], list[Changes]]  # waits for the merged changes to each table


def table_copies(threads: int) -> int:
    """How many times the tables' size a process needs at worst.

    Each thread's replica may copy every row. On top come the tables themselves, those at the start
    of a span, the summed changes and the merged ones.
    """
    return threads + 4


class Merger(Protocol):
    """Takes some rows out of this process's sums, and merges them with any other process's."""

    def __call__(
        self,
        sums: Sequence[Sums],
        rows: Sequence[Integers],
        shapes: Sequence[Curvature],
        pool: ThreadPool,
        *,
        awaited: bool,
    ) -> Merged: ...


def merge_here(
    sums: Sequence[Sums],
    rows: Sequence[Integers],
    shapes: Sequence[Curvature],
    pool: ThreadPool,
    *,
    awaited: bool,
) -> Merged:
    sides = zip(sums, rows, shapes, strict=True)
    merged = [own.merge(some, shape, pool) for own, some, shape in sides]
    return lambda: merged


class SpanTrainer:
    """Trains one process's replicas, as many at a time as it has threads."""

    def __init__(self, plan: TrainingPlan, tables: tuple[Floats, Floats], threads: int) -> None:
        self._plan, self._tables = plan, tables
        self._waves = [Wave(table, threads) for table in tables]
        self._sums = [Sums(len(table), plan.model.dim) for table in tables]
        self._workers = [Worker(plan) for _ in range(threads)]
        shares = plan.counts / plan.counts.sum()
        self._uses = plan.of_inputs(shares, len(tables[0])), shares  # of each row, for each token

    def train(
        self, span: Span, replicas: Sequence[int], merge: Merger, pool: ThreadPool
    ) -> list[Loss]:
        """Returns each replica's loss. After an error, this trainer and its tables are spoilt.

        Rare rows' changes are merged while the next round trains, except at the span's end.
        """
        plan, steps = self._plan, epoch_steps(self._plan, span.replicas)
        unit = _unit(plan, self._tables, plan.rate(span.epoch, span.bounds[0] / steps))
        shapes = curvatures(plan, self._tables)
        tokens = (span.bounds[1] - span.bounds[0]) * plan.chunks.size * span.replicas
        are_rare = [uses < _RARE_USES / tokens for uses in self._uses]
        losses, arriving = list[list[Loss]](), list[Merged]()
        for start, stop in pairwise(span.bounds):
            losses.append(self._train_round(span, range(start, stop), replicas, unit, pool))
            rate = plan.rate(span.epoch, (start + stop) / 2 / steps)
            scaled = [shape._replace(settled=shape.settled * rate / unit**2) for shape in shapes]
            changed = [sums.changed() for sums in self._sums]
            is_late = [
                rare[rows] & (stop < span.bounds[-1])
                for rows, rare in zip(changed, are_rare, strict=True)
            ]
            due = [rows[~late] for rows, late in zip(changed, is_late, strict=True)]
            for merged in [*arriving, merge(self._sums, due, scaled, pool, awaited=True)]:
                for table, changes in zip(self._tables, merged(), strict=True):
                    apply(table, changes, unit, pool)
            if stop < span.bounds[-1]:
                later = [rows[late] for rows, late in zip(changed, is_late, strict=True)]
                arriving = [merge(self._sums, later, scaled, pool, awaited=False)]
        return [Loss.of(rounds) for rounds in zip(*losses, strict=True)]

    def _train_round(
        self, span: Span, round_: range, replicas: Sequence[int], unit: float, pool: ThreadPool
    ) -> list[Loss]:
        plan, steps = self._plan, epoch_steps(self._plan, span.replicas)

        def train(_: int, at: int) -> Loss:
            replica, worker, losses = replicas[at], self._workers[at % size], []
            copies = [wave.copies[at % size] for wave in self._waves]
            tables = (copies[0].table, copies[1].table)
            for step in round_:
                pool.check()
                index = scattered(step, steps, plan.seed, span.epoch, replica)
                if (index := index * span.replicas + replica) < len(plan.chunks):
                    rate = plan.rate(span.epoch, (step + 0.5) / steps)
                    losses.append(worker.learn(plan, span.epoch, index, rate, tables, copies))
            return Loss.of(losses)

        size, losses = len(self._workers), []
        for first in range(0, len(replicas), size):
            losses += pool.map(train, range(first, min(first + size, len(replicas))))
            for wave, sums in zip(self._waves, self._sums, strict=True):
                wave.add_to(sums, unit, span.replicas, pool)
        return losses


class Replicas:
    """A stepper that trains all the replicas in this process."""

    def __init__(
        self, plan: TrainingPlan, tables: tuple[Floats, Floats], replicas: int, pool: ThreadPool
    ) -> None:
        self.steps = epoch_steps(plan, replicas)
        self._plan, self._tables, self._replicas, self._pool = plan, tables, replicas, pool
        self._trainer = SpanTrainer(plan, tables, min(replicas, pool.threads))

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        span = next_span(self._plan, self._replicas, epoch, step)
        # A lone round is cancelled before it changes the tables.
        before = [table.copy() for table in self._tables if len(span.bounds) > 2]
        try:
            losses = self._trainer.train(span, range(self._replicas), merge_here, self._pool)
        except Cancelled:
            for table, kept in zip(self._tables, before, strict=False):
                table[:] = kept
            raise
        return span.bounds[-1], Loss.of(losses)


def _unit(plan: TrainingPlan, tables: tuple[Floats, Floats], rate: float) -> float:
    """The power of two that changes are counted in. A median is the same on every CPU."""
    size = max(np.median(abs(table[plan.typical[::8], : plan.model.dim])) for table in tables)
    step = rate * max(float(size), 0.1 / plan.model.dim)
    return 2.0 ** max(-100, math.frexp(step / _UNITS_PER_STEP)[1])

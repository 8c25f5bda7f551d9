"""word2vec by replicas, whose result does not depend on threads or timing.

In a round each replica trains its own copy of the rows on its own chunks: replica r has chunks
r, r + N, r + 2N and so on. Their changes are then merged in the order of their numbers.
"""

from typing import NamedTuple

from wordvane.training.loss import Loss
from wordvane.training.seeding import scattered
from wordvane.training.word2vec.curvature import curvatures
from wordvane.training.word2vec.merge import Merger
from wordvane.training.word2vec.worker import Rows, TrainingPlan, Worker
from wordvane.util.arrays import Floats
from wordvane.util.threads import ThreadPool

MAX_REPLICAS = 4096
_ROUNDS = 56
_MOST_ROUND_TOKENS = 1 << 23  # for each replica


class Round(NamedTuple):
    """Steps `[start, stop)` of an epoch. In a step, each replica trains one chunk."""

    replicas: int
    epoch: int
    start: int
    stop: int

    def train(
        self,
        replica: int,
        plan: TrainingPlan,
        worker: Worker,
        copies: tuple[Rows, Rows],
        pool: ThreadPool,
    ) -> Loss:
        chunks, losses = len(plan.chunks), []
        steps, tables = -(-chunks // self.replicas), (copies[0].table, copies[1].table)
        for step in range(self.start, self.stop):
            index = scattered(step, steps, plan.seed, self.epoch, replica)
            index = index * self.replicas + replica
            pool.check()
            if index < chunks:
                rate = plan.rate(self.epoch, (step + 0.5) / steps)
                losses.append(worker.learn(plan, self.epoch, index, rate, tables, copies))
        return Loss.of(losses)


class Replicas:
    """A stepper that trains as many replicas at a time as there are threads."""

    def __init__(
        self, plan: TrainingPlan, tables: tuple[Floats, Floats], replicas: int, pool: ThreadPool
    ) -> None:
        self.steps = -(-len(plan.chunks) // replicas)
        self._plan, self._tables, self._replicas, self._pool = plan, tables, replicas, pool
        self._wave = min(replicas, pool.threads)
        self._mergers = [Merger(table, self._wave) for table in tables]
        self._copies = list(zip(*(merger.copies for merger in self._mergers), strict=True))
        self._workers = [Worker(plan) for _ in range(self._wave)]

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        stop = min(self.steps, step + self._round_steps(epoch * self.steps + step))
        rate = self._plan.rate(epoch, (step + stop) / 2 / self.steps)
        self._curvatures = [
            shape._replace(settled=shape.settled * rate)
            for shape in curvatures(self._plan, self._tables)
        ]
        return stop, self._train_round(Round(self._replicas, epoch, step, stop))

    def _round_steps(self, done: int) -> int:
        """A round's length. Early ones are short, or replicas would settle on different axes."""
        assert self._plan.model.epochs
        whole_run = self.steps * self._plan.model.epochs
        unseen = 1 - 1 / self._replicas  # the share of a round's work that a replica misses
        most = int(whole_run / (1 + _ROUNDS * unseen))
        return max(1, min(most, _MOST_ROUND_TOKENS // self._plan.chunks.size, done // 5))

    def _train_round(self, round_: Round) -> Loss:
        def train(thread: int, replica: int) -> Loss:
            copies = self._copies[replica % self._wave]
            return round_.train(replica, self._plan, self._workers[thread], copies, self._pool)

        losses = []
        for wave in self._waves():
            losses += self._pool.map(train, wave)
            self._merge(wave)
        return Loss.of(losses)

    def _waves(self) -> list[range]:
        numbers = range(self._replicas)
        return [numbers[first : first + self._wave] for first in numbers[:: self._wave]]

    def _merge(self, wave: range) -> None:
        for merger, curvature in zip(self._mergers, self._curvatures, strict=True):
            merger.merge(self._pool, curvature, last=wave.stop == self._replicas)

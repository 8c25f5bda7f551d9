"""What a Dask worker does for a run: keep the merged tables, and train its replicas' rounds."""

import pickle
import threading
import time
from typing import NamedTuple

from wordvane.errors import WordvaneError
from wordvane.kernels.tables import new_table
from wordvane.training.chunks import Chunks, Shard
from wordvane.training.loss import Loss
from wordvane.training.word2vec.merge import Merger, Patch
from wordvane.training.word2vec.replicas import Round
from wordvane.training.word2vec.worker import TrainingPlan, Worker
from wordvane.util.arrays import Floats
from wordvane.util.threads import ThreadPool

_IDLE_SECONDS = 3600  # after which a run whose driver died is forgotten


class Order(NamedTuple):
    run: str
    version: int  # of the tables that the round starts from
    round: Round
    replicas: list[int]
    threads: int


class Supplies(NamedTuple):
    """What a worker gets once, or again after it has fallen behind."""

    plan: TrainingPlan | None  # without chunks
    pickled_chunks: bytes | None
    tables: tuple[Floats, ...] | None
    shards: dict[int, Shard]


class Needs(NamedTuple):
    """What a worker lacks, and must be sent before it can train a round."""

    tables: bool
    shards: list[int]


class Outcome(NamedTuple):
    loss: Loss
    patches: tuple[Patch, ...]


class _RunState:
    """One run on one worker."""

    def __init__(self) -> None:
        self.lock, self.used_at = threading.Lock(), time.monotonic()
        self.version: int | None = None
        self.chunks: Chunks | None = None
        self.shards: dict[int, Shard] = {}

    def receive(self, order: Order, supplies: Supplies) -> None:
        self.shards |= supplies.shards
        if not (supplies.plan and supplies.tables and supplies.pickled_chunks):
            return
        self.plan, self.version = supplies.plan, order.version
        self.tables = [new_table(*values.shape) for values in supplies.tables]
        for table, values in zip(self.tables, supplies.tables, strict=True):
            table[:] = values
        threads = min(order.threads, order.round.replicas)
        self.workers = [Worker(self.plan) for _ in range(threads)]
        self.copies = list(zip(*(Merger(t, threads).copies for t in self.tables), strict=True))
        try:
            self.chunks = pickle.loads(supplies.pickled_chunks)
        except WordvaneError:  # no shared storage, so the driver must send shards
            self.chunks = None

    def catch_up(self, version: int, patches: tuple[Patch, ...]) -> None:
        if self.version == version - 1:
            for table, patch in zip(self.tables, patches, strict=True):
                table[patch.rows, : patch.values.shape[1]] = patch.values
            self.version = version

    def train(self, order: Order) -> list[Outcome]:
        def train_one(thread: int, replica: int) -> Outcome:
            plan = self.plan.reading(self.chunks or self.shards[replica])
            copies = self.copies[thread]
            loss = order.round.train(replica, plan, self.workers[thread], copies, pool)
            return Outcome(loss, tuple(copy.export(plan.model.dim) for copy in copies))

        with ThreadPool(len(self.workers)) as pool:
            return pool.map(train_one, order.replicas)


_RUNS: dict[str, _RunState] = {}


def run_round(
    order: Order, patches: tuple[Patch, ...], supplies: Supplies | None
) -> list[Outcome] | Needs:
    """Train a round of some replicas. `patches` lead from the last version to the order's."""
    for run, kept in list(_RUNS.items()):
        if run != order.run and time.monotonic() - kept.used_at > _IDLE_SECONDS:
            forget(run)
    kept = _RUNS.setdefault(order.run, _RunState())
    with kept.lock:
        kept.used_at = time.monotonic()
        if supplies:
            kept.receive(order, supplies)
        kept.catch_up(order.version, patches)
        if kept.version != order.version:
            return Needs(tables=True, shards=[])
        if kept.chunks is None:
            kept.shards = {r: kept.shards[r] for r in order.replicas if r in kept.shards}
            if lacking := [r for r in order.replicas if r not in kept.shards]:
                return Needs(tables=False, shards=lacking)
        return kept.train(order)


def forget(run: str) -> None:
    _RUNS.pop(run, None)

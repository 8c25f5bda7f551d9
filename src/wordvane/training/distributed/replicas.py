"""Replicas on a Dask cluster. The driver orders spans, and the workers merge the tables."""

import logging
import pickle
import time
from functools import partial
from itertools import count
from typing import Any, Self

import numpy as np

from wordvane.training.chunks import Chunks, Shard
from wordvane.training.distributed.jobs import Job
from wordvane.training.distributed.worker import Order, Outcome, RunState, Setup
from wordvane.training.loss import Loss
from wordvane.training.word2vec.rounds import Span, epoch_steps, next_span
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats, Integers
from wordvane.util.threads import ThreadPool

_FETCH_SECONDS = 600  # the most work that is done again if all workers are lost at once
_TOKENS_PER_MESSAGE = 1 << 23
_TABLES = "tables"  # in `Job.given`, beside the replicas whose chunks a worker has
_log = logging.getLogger("wordvane.cluster")


class RemoteReplicas:
    """The same spans and merges as `Replicas`. `tables` are up to date only after `fetch`.

    A span is a pure function of the tables, and every worker has them all, so after a loss the
    others play it again. If none is left, the spans since the last fetch are played again too.
    """

    def __init__(
        self,
        plan: TrainingPlan,
        tables: tuple[Floats, Floats],
        counts: Integers,
        replicas: int,
        pool: ThreadPool,
        client: Any,
    ) -> None:
        self.steps = epoch_steps(plan, replicas)
        self._plan, self._tables, self._replicas, self._pool = plan, tables, replicas, pool
        bare = plan.reading(Shard({}, len(plan.chunks), plan.chunks.size))
        self._setup = Setup(bare, counts, replicas, [table.shape for table in tables])
        self._job, self._attempts = Job(client, RunState), count()
        self._shares: dict[str, list[int]] = {}
        self._spans: list[Span] = []
        # Versions of the tables, each counted in spans.
        self._fetched = self._on_workers = 0
        self._fetched_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._job.__exit__()

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        if time.monotonic() - self._fetched_at > _FETCH_SECONDS:
            self.fetch()
        span = next_span(self._plan, self._replicas, epoch, step)
        loss = self._job.retrying(partial(self._play, [*self._spans, span]))
        self._spans.append(span)
        return span.bounds[-1], loss

    def fetch(self) -> None:
        """Bring the tables here. After Ctrl-C, raises `Cancelled` if no worker has them."""
        if self._fetched < len(self._spans):
            self._job.retrying(self._download)
        self._fetched, self._fetched_at = len(self._spans), time.monotonic()

    def _download(self) -> None:
        self._job.drop_lost()
        if not self._holders() or self._on_workers < len(self._spans):
            self._play(self._spans)
        holder, version, pieces = self._holders()[0], len(self._spans), list(self._setup.pieces())
        # All before any is written, since these tables are the last resort.
        found = [self._job.call(holder, RunState.read_rows, version, *piece) for piece in pieces]
        for (side, rows), values in zip(pieces, found, strict=True):
            self._tables[side][rows, : values.shape[1]] = values

    def _play(self, spans: list[Span]) -> Loss:
        """Bring the workers to the end of the spans. Returns the loss of the last."""
        while True:
            self._pool.check()
            threads = self._job.workers(self._pool.check)
            shares = self._assign(threads)
            self._spread_tables(list(shares))
            self._spread_chunks(shares)
            loss = self._train(spans[self._on_workers], shares, threads)
            if self._on_workers == len(spans):
                return loss

    def _train(self, span: Span, shares: dict[str, list[int]], threads: dict[str, int]) -> Loss:
        attempt, began = next(self._attempts), time.monotonic()
        orders = {
            worker: (Order(attempt, self._on_workers, span, list(shares), share, threads[worker]),)
            for worker, share in shares.items()
        }
        try:
            outcomes: dict[str, Outcome] = self._job.each(RunState.train, orders, self._pool.check)
        except BaseException:
            self._job.tell_all(RunState.give_up, attempt)
            raise
        self._on_workers += 1
        for worker in self._job.given.keys() - shares.keys():
            self._job.given[worker].clear()
        facts = {
            "rounds": len(span.bounds) - 1,
            "tokens": (span.bounds[-1] - span.bounds[0]) * self._plan.chunks.size,
            "seconds": time.monotonic() - began,
            "sent": max(sum(outcome.sent.values()) for outcome in outcomes.values()),
            "workers": outcomes,
        }
        _log.debug(
            "%(rounds)d rounds, %(tokens)d tokens a replica, %(seconds).2f s, "
            "at most %(sent)d bytes from a worker",
            facts,
        )
        losses = {
            r: loss for w in shares for r, loss in zip(shares[w], outcomes[w].losses, strict=True)
        }
        return Loss.of(losses[replica] for replica in range(self._replicas))

    def _assign(self, threads: dict[str, int]) -> dict[str, list[int]]:
        """Even out the replicas over the workers, moving as few as possible."""
        shares = self._shares = {worker: self._shares.get(worker, []) for worker in threads}

        def load(worker: str, more: int = 0) -> float:
            return (len(shares[worker]) + more) / threads[worker]

        def freest() -> str:
            return min(shares, key=lambda worker: load(worker, 1))

        for replica in sorted(set(range(self._replicas)).difference(*shares.values())):
            shares[freest()].append(replica)
        while load(busiest := max(shares, key=load)) > load(free := freest(), 1):
            shares[free].append(shares[busiest].pop())
        return {worker: share for worker, share in shares.items() if share}

    def _holders(self) -> list[str]:
        return [worker for worker, given in self._job.given.items() if _TABLES in given]

    def _spread_tables(self, members: list[str]) -> None:
        """One worker gets the tables from here. Then each who has them serves one who has not."""
        job = self._job
        if not self._holders():
            job.call(members[0], RunState.set_up, self._setup)
            for side, rows in self._setup.pieces():
                values = np.ascontiguousarray(self._tables[side][rows, : self._plan.model.dim])
                job.call(members[0], RunState.write_rows, side, rows, values)
            job.call(members[0], RunState.set_version, self._fetched)
            job.given[members[0]], self._on_workers = {_TABLES}, self._fetched
        while lacking := [worker for worker in members if _TABLES not in job.given[worker]]:
            pairs = zip(lacking, self._holders(), strict=False)
            copies = {worker: (holder, self._on_workers) for worker, holder in pairs}
            job.given |= {worker: {_TABLES} for worker in job.each(RunState.copy_from, copies)}

    def _spread_chunks(self, shares: dict[str, list[int]]) -> None:
        chunks, given = self._plan.chunks, self._job.given
        assert isinstance(chunks, Chunks)
        lacking = {
            worker: [range(replica, len(chunks), self._replicas) for replica in new]
            for worker, share in shares.items()
            if (new := set(share) - given[worker])
        }
        if not lacking:
            return
        pickled = pickle.dumps(chunks)
        asked = dict.fromkeys(lacking, (pickled,))
        found = self._job.each(RunState.find_chunks, asked, self._pool.check)
        for worker, has_found in found.items():
            indices = [] if has_found else [at for wanted in lacking[worker] for at in wanted]
            size = max(1, _TOKENS_PER_MESSAGE // chunks.size)
            for first in range(0, len(indices), size):
                some = {at: chunks.read(at) for at in indices[first : first + size]}
                self._job.call(worker, RunState.store_chunks, some)
            given[worker].update(shares[worker])

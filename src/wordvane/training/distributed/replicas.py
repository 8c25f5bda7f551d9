"""Replicas on a Dask cluster. This process keeps the merged tables, so workers may come and go."""

import logging
import pickle
import time
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Self

import numpy as np
from distributed import KilledWorker, wait

from wordvane.errors import WordvaneError
from wordvane.training.chunks import Chunks, Shard
from wordvane.training.distributed.client import check_versions, live_workers
from wordvane.training.distributed.worker import Needs, Order, Outcome, Supplies, forget, run_round
from wordvane.training.loss import Loss
from wordvane.training.word2vec.merge import Patch
from wordvane.training.word2vec.replicas import Replicas, Round
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats
from wordvane.util.threads import ThreadPool

_MOST_FAILURES = 10  # in one round
_log = logging.getLogger("wordvane.cluster")


class RemoteReplicas(Replicas):
    """The same rounds and merges as `Replicas`, with the training done by workers."""

    def __init__(
        self,
        plan: TrainingPlan,
        tables: tuple[Floats, Floats],
        replicas: int,
        pool: ThreadPool,
        client: Any,
    ) -> None:
        super().__init__(plan, tables, replicas, pool)
        self._client, self._run = client, uuid.uuid4().hex
        self._version, self._patches = 0, tuple[Patch, ...]()
        self._shares: dict[str, list[int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(forget, self._run, on_error="ignore")

    def _train_round(self, round_: Round) -> Loss:
        outcomes = self._outcomes(round_)
        began = time.monotonic()
        for wave in self._waves():
            for replica, copies in zip(wave, self._copies, strict=False):
                for copy, patch in zip(copies, outcomes[replica].patches, strict=True):
                    copy.load(patch)
            self._merge(wave)
        sent = sum(patch.nbytes for patch in self._patches)
        self._version += 1
        self._patches = tuple(self._changed(side, outcomes) for side in range(len(self._tables)))
        facts = {
            "tokens": (round_.stop - round_.start) * self._plan.chunks.size,
            "sent": sent,
            "received": sum(p.nbytes for outcome in outcomes for p in outcome.patches),
            "merging": time.monotonic() - began,
        }
        _log.debug(
            "%(tokens)d tokens a replica, %(sent)d bytes to each worker, %(received)d bytes back, "
            "%(merging).3f s merging",
            facts,
        )
        return Loss.of(outcome.loss for outcome in outcomes)

    def _changed(self, side: int, outcomes: list[Outcome]) -> Patch:
        changed = np.zeros(len(self._tables[side]), bool)
        for outcome in outcomes:
            changed[outcome.patches[side].rows] = True
        rows = np.flatnonzero(changed).astype(np.int32)
        return Patch(rows, self._tables[side][rows, : self._plan.model.dim])

    def _outcomes(self, round_: Round) -> list[Outcome]:
        """A round is a pure function of the tables, so after a failure it is played again."""
        for _ in range(_MOST_FAILURES):
            try:
                return self._attempt(round_)
            except (CancelledError, KilledWorker, OSError) as error:
                failure = error
        raise WordvaneError(
            f"The cluster failed {_MOST_FAILURES} times in one round, last with: {failure}. "
            "Check the workers' logs and memory; with a checkpoint folder the run can resume."
        )

    def _attempt(self, round_: Round) -> list[Outcome]:
        threads = live_workers(self._client)
        self._assign_replicas(threads)
        patches, found = self._sent(self._patches), dict[int, Outcome]()
        wanted: dict[str, Needs | None] = {w: None for w, share in self._shares.items() if share}
        for _ in range(_MOST_FAILURES):
            futures = {
                worker: self._client.submit(
                    run_round,
                    Order(self._run, self._version, round_, self._shares[worker], threads[worker]),
                    patches,
                    needs and self._sent(self._supplies(needs), worker),
                    workers=[worker],
                    allow_other_workers=True,
                    pure=False,
                )
                for worker, needs in wanted.items()
            }
            self._await(list(futures.values()))
            answers = self._client.gather(futures)
            wanted = {w: answer for w, answer in answers.items() if isinstance(answer, Needs)}
            if wanted and wanted.keys() - self._client.nthreads().keys():
                raise OSError("a worker was lost")
            for worker in answers.keys() - wanted.keys():
                found |= dict(zip(self._shares[worker], answers[worker], strict=True))
            if not wanted:
                return [found[replica] for replica in range(self._replicas)]
        raise OSError("workers keep losing their tables")

    def _await(self, futures: list[Any]) -> None:
        while True:
            self._pool.check()
            with suppress(TimeoutError), self._client.as_current():
                wait(futures, timeout=0.5)
                return

    def _assign_replicas(self, threads: dict[str, int]) -> None:
        """Even out the replicas over the workers, moving as few as possible."""
        if joined := threads.keys() - self._shares.keys():
            check_versions(self._client, joined)
        shares = self._shares = {worker: self._shares.get(worker, []) for worker in threads}

        def load(worker: str, more: int = 0) -> float:
            return (len(shares[worker]) + more) / threads[worker]

        def freest() -> str:
            return min(shares, key=lambda worker: load(worker, 1))

        for replica in sorted(set(range(self._replicas)).difference(*shares.values())):
            shares[freest()].append(replica)
        while load(busiest := max(shares, key=load)) > load(free := freest(), 1):
            shares[free].append(shares[busiest].pop())

    def _supplies(self, needs: Needs) -> Supplies:
        chunks = self._plan.chunks
        assert isinstance(chunks, Chunks)
        if needs.tables:
            bare = self._plan.reading(Shard({}, len(chunks), chunks.size))
            return Supplies(bare, pickle.dumps(chunks), self._tables, {})
        shards = {r: chunks.shard(range(r, len(chunks), self._replicas)) for r in needs.shards}
        return Supplies(None, None, None, shards)

    def _sent(self, value: object, worker: str | None = None) -> Any:
        # In a list, or Dask would scatter a tuple's items one by one.
        return self._client.scatter([value], workers=worker and [worker], hash=False, timeout=5)[0]

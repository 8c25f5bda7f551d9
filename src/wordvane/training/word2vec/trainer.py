"""Skip-gram and CBOW as the training loop sees them."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from wordvane.corpus import corpus_data
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.schedule import MOST_COPIES, choose_schedule
from wordvane.training.word2vec import hogwild, lockstep
from wordvane.training.word2vec.replicas import Replicas, table_copies
from wordvane.training.word2vec.rounds import replica_chunk_tokens
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.worker import TrainingPlan, plan_training
from wordvane.util.arrays import Floats


class Stepper(Protocol):
    """Takes the steps of an epoch: in lockstep, on shared tables, by replicas, or on a cluster."""

    steps: int

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]: ...


class Word2VecTrainer:
    unit = "words"

    def __init__(self, run: Run) -> None:
        model, data, pool = run.model, corpus_data(run.source), run.pool
        sizes = len(data.stream), model.epochs
        threads, repeatable = run.schedule or choose_schedule(
            model, data.counts, pool.threads, may_use_fewer=False
        )

        def prepare(
            most_tokens: int, *, copies: int = 1, spare: int = 0, in_step: int = 1
        ) -> tuple[TrainingPlan, tuple[Floats, Floats]]:
            """The plan and the tables, which have up to `spare` more rows for each thread."""
            self._tables = Word2VecTables(run, copies, lambda rows: threads * min(rows, spare))
            plan = plan_training(run, self._tables.composition, most_tokens, in_step)
            return plan, self._tables.with_spare_rows

        self._stepper: Stepper
        self._fetch: Callable[[], None] = lambda: None
        if run.replicas and run.client is not None:
            from wordvane.training.distributed.replicas import RemoteReplicas

            plan, tables = prepare(replica_chunk_tokens(*sizes, run.replicas), copies=2)
            remote = RemoteReplicas(plan, tables, run)
            self._stepper, self._fetch = remote, remote.fetch
        elif run.replicas:
            copies = table_copies(min(run.replicas, pool.threads))
            plan, tables = prepare(replica_chunk_tokens(*sizes, run.replicas), copies=copies)
            self._stepper = Replicas(plan, tables, run.replicas, pool)
        elif not repeatable:
            hot = hogwild.hot_row_count(len(data.words), *sizes, threads)
            plan, tables = prepare(hogwild.chunk_tokens(*sizes, threads), spare=hot)
            self._stepper = hogwild.SharedTables(plan, tables, hot, pool)
        else:
            threads = lockstep.useful_threads(*sizes, threads)
            size, spare = lockstep.chunk_tokens(*sizes, threads), MOST_COPIES if threads > 1 else 0
            plan, tables = prepare(size, spare=spare, in_step=threads)
            self._stepper = lockstep.Lockstep(plan, tables, len(self._tables.input), threads, pool)
        self.epochs, self.steps = model.epochs, self._stepper.steps
        self.work = data.describe()["tokens"]
        # Ten times the loss of a model that knows nothing.
        self.diverged_above = 10 * math.log(2) * (model.negatives + 1)

    @property
    def tables(self) -> dict[str, Floats]:
        self._fetch()
        return {"input": self._tables.input, "output": self._tables.output}

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        return self._stepper.advance(epoch, step)

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        self._fetch()
        if final:
            del self._stepper  # frees the replicas' copies
        return self._tables.trained(context=context, final=final)

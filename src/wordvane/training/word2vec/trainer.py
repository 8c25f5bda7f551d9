"""Skip-gram and CBOW as the training loop sees them."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from wordvane.corpus import Corpus, corpus_data
from wordvane.training.chunks import window_reach
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.schedule import MOST_COPIES, choose_schedule
from wordvane.training.warm_start import WarmStart
from wordvane.training.word2vec import hogwild, lockstep
from wordvane.training.word2vec.replicas import Replicas, table_copies
from wordvane.training.word2vec.rounds import replica_chunk_tokens
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.worker import TrainingPlan, plan_training
from wordvane.util.arrays import Floats


class Stepper(Protocol):
    """Takes the steps of an epoch: in lockstep, on shared tables, by replicas, or on a cluster."""

    steps: int

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]: ...


class Word2VecTrainer:
    unit = "words"

    def __init__(self, model: Word2Vec, run: Run, corpus: Corpus, warm_start: WarmStart) -> None:
        data, pool = corpus_data(corpus), run.pool
        reach = window_reach(data.stream, len(data.words), model.window)
        sizes = len(data.stream), model.epochs or 0
        threads, repeatable = run.schedule or choose_schedule(
            model, data.counts, pool.threads, may_use_fewer=False
        )

        def prepare(
            most_tokens: int, *, copies: int = 1, spare: int = 0, in_step: int = 1
        ) -> TrainingPlan:
            """Make the tables, with up to `spare` more rows for each thread."""
            self._tables = Word2VecTables(
                model, warm_start, run.seed, copies, lambda rows: threads * min(rows, spare)
            )
            return plan_training(
                data.stream,
                data.counts,
                model,
                seed=run.seed,
                reach=reach,
                most_tokens=most_tokens,
                lockstep_threads=in_step,
                partners=run.partners,
                composition=self._tables.composition,
            )

        self._stepper: Stepper
        self._fetch: Callable[[], None] = lambda: None
        if run.replicas and run.client is not None:
            from wordvane.training.distributed.replicas import RemoteReplicas

            plan = prepare(replica_chunk_tokens(*sizes, run.replicas), copies=2)
            both = self._tables.with_spare_rows
            remote = RemoteReplicas(plan, both, data.counts, run.replicas, pool, run.client)
            self._stepper, self._fetch = run.stack.enter_context(remote), remote.fetch
        elif run.replicas:
            copies = table_copies(min(run.replicas, pool.threads))
            plan = prepare(replica_chunk_tokens(*sizes, run.replicas), copies=copies)
            both = self._tables.with_spare_rows
            self._stepper = Replicas(plan, both, data.counts, run.replicas, pool)
        elif not repeatable:
            hot = hogwild.hot_row_count(len(data.words), *sizes, threads)
            plan = prepare(hogwild.chunk_tokens(*sizes, threads), spare=hot)
            self._stepper = hogwild.SharedTables(plan, self._tables.with_spare_rows, hot, pool)
        else:
            threads = lockstep.useful_threads(*sizes, threads)
            spare = MOST_COPIES if threads > 1 else 0
            plan = prepare(lockstep.chunk_tokens(*sizes, threads), spare=spare, in_step=threads)
            both, rows = self._tables.with_spare_rows, len(self._tables.input)
            self._stepper = lockstep.Lockstep(plan, both, data.counts, rows, threads, pool)
        self.epochs, self.steps = model.epochs or 0, self._stepper.steps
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

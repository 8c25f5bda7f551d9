"""Skip-gram and CBOW as the training loop sees them."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from wordvane.corpus import Corpus, corpus_data
from wordvane.training.chunks import window_reach
from wordvane.training.loop import Run
from wordvane.training.loss import Loss
from wordvane.training.warm_start import WarmStart
from wordvane.training.word2vec.hogwild import SharedTables, chunk_tokens, hot_row_count
from wordvane.training.word2vec.replicas import Replicas
from wordvane.training.word2vec.rounds import replica_chunk_tokens
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.worker import plan_training
from wordvane.util.arrays import Floats


class Stepper(Protocol):
    """Takes the steps of an epoch: on shared tables, by replicas, or on a cluster."""

    steps: int

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]: ...


class Word2VecTrainer:
    unit = "words"

    def __init__(self, model: Word2Vec, run: Run, corpus: Corpus, warm_start: WarmStart) -> None:
        reach = window_reach(corpus_data(corpus).stream, len(corpus.words), model.window)
        pool = run.pool
        # At worst each thread's replica copies every row. The summed changes, the merged ones and
        # the tables at the start of a span come on top. A cluster's driver only fetches the tables.
        copies = min(run.replicas, pool.threads) + 4 if run.replicas else 1
        copies = copies if run.client is None else 2
        sizes = len(corpus_data(corpus).stream), model.epochs or 0
        if run.replicas:
            hot, most_tokens = 0, replica_chunk_tokens(*sizes, run.replicas)
        else:
            hot = hot_row_count(len(corpus.words), *sizes, pool.threads)
            most_tokens = chunk_tokens(*sizes, pool.threads)
        spare = hot * pool.threads
        tables = self._tables = Word2VecTables(model, warm_start, run.seed, copies, spare)
        plan = plan_training(
            corpus_data(corpus).stream,
            corpus.counts,
            model,
            seed=run.seed,
            reach=reach,
            most_tokens=most_tokens,
            partners=run.partners,
            composition=tables.composition,
        )
        self._stepper: Stepper
        self._fetch: Callable[[], None] = lambda: None
        both = tables.with_spare_rows
        if not run.replicas:
            self._stepper = SharedTables(plan, both, hot, pool)
        elif run.client is None:
            self._stepper = Replicas(plan, both, corpus.counts, run.replicas, pool)
        else:
            from wordvane.training.distributed.replicas import RemoteReplicas

            remote = RemoteReplicas(plan, both, corpus.counts, run.replicas, pool, run.client)
            self._stepper, self._fetch = run.stack.enter_context(remote), remote.fetch
        self.epochs, self.steps = model.epochs or 0, self._stepper.steps
        self.work = corpus_data(corpus).describe()["tokens"]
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

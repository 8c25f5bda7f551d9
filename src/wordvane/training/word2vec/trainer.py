"""Skip-gram and CBOW as the training loop sees them."""

import math
from typing import Any, Protocol

from wordvane.corpus import Corpus
from wordvane.training.chunks import window_reach
from wordvane.training.loop import Run
from wordvane.training.loss import Loss
from wordvane.training.warm_start import WarmStart
from wordvane.training.word2vec.hogwild import SharedTables, chunk_tokens, hot_row_count
from wordvane.training.word2vec.replicas import Replicas
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.worker import plan_training


class Stepper(Protocol):
    """Takes the steps of an epoch: on shared tables, by replicas, or on a cluster."""

    steps: int

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]: ...


class Word2VecTrainer:
    unit = "words"

    def __init__(self, model: Word2Vec, run: Run, corpus: Corpus, warm_start: WarmStart) -> None:
        reach, pool = window_reach(corpus._stream, len(corpus.words), model.window), run.pool
        # At worst a wave of replicas copies every row, beside the tables and the summed changes.
        copies = min(run.replicas, pool.threads) + 2 if run.replicas else 1
        if run.replicas and run.client is not None:
            copies += run.replicas  # a round's changes arrive together
        sizes = len(corpus._stream), model.epochs or 0, pool.threads
        hot = 0 if run.replicas else hot_row_count(len(corpus.words), *sizes)
        for_replicas = run.replicas and min(2**15, sizes[0] * sizes[1] // (1024 * run.replicas))
        tables = self._tables = Word2VecTables(
            model, warm_start, run.seed, copies, hot * pool.threads
        )
        plan = plan_training(
            corpus._stream,
            corpus.counts,
            model,
            seed=run.seed,
            reach=reach,
            most_tokens=chunk_tokens(*sizes) if for_replicas is None else for_replicas,
            partners=run.partners,
            composition=tables.composition,
        )
        self._stepper: Stepper
        if not run.replicas:
            self._stepper = SharedTables(plan, tables.with_spare_rows, hot, pool)
        elif run.client is None:
            self._stepper = Replicas(plan, tables.with_spare_rows, run.replicas, pool)
        else:
            from wordvane.training.distributed.replicas import RemoteReplicas

            remote = RemoteReplicas(plan, tables.with_spare_rows, run.replicas, pool, run.client)
            self._stepper = run.stack.enter_context(remote)
        self.tables = {"input": tables.input, "output": tables.output}
        self.epochs, self.steps = model.epochs or 0, self._stepper.steps
        self.work = corpus._describe()["tokens"]
        # Ten times the loss of a model that knows nothing.
        self.diverged_above = 10 * math.log(2) * (model.negatives + 1)

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        return self._stepper.advance(epoch, step)

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        if final:
            del self._stepper  # frees the replicas' copies
        return self._tables.trained(context=context, final=final)

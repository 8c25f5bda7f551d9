"""Putting a run together: from checked options and a corpus or counts to a trainer."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from wordvane.corpus import Corpus
from wordvane.kernels.tables import padded
from wordvane.training.chunks import window_reach
from wordvane.training.glove.counting import Counter, Piece, stripe_count
from wordvane.training.glove.spill import SpillStore
from wordvane.training.glove.trainer import GloVeTrainer, tile_stripe
from wordvane.training.models import GloVe, Word2Vec
from wordvane.training.warm_start import WarmStart
from wordvane.training.word2vec.hogwild import SharedTables, spare_rows
from wordvane.training.word2vec.replicas import Replicas
from wordvane.training.word2vec.tables import Word2VecTables
from wordvane.training.word2vec.trainer import Stepper, Word2VecTrainer
from wordvane.training.word2vec.worker import plan_training
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool
from wordvane.util.validation import machine_memory, require_memory


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run:
    """What a trainer works with. `stack` closes what it opens."""

    seed: int
    pool: ThreadPool
    stack: ExitStack
    progress: bool | None
    memory: int | None = None
    partners: Integers | None = None
    replicas: int | None = None
    client: Any = None

    def word2vec(self, corpus: Corpus, model: Word2Vec, warm_start: WarmStart) -> Word2VecTrainer:
        reach = window_reach(corpus._stream, len(corpus.words), model.window)
        # At worst a wave of replicas copies every row, beside the tables and the summed changes.
        copies = min(self.replicas, self.pool.threads) + 2 if self.replicas else 1
        copies += (
            (self.replicas or 0) if self.client is not None else 0
        )  # a round's changes arrive together
        spare = 0 if self.replicas else spare_rows(self.pool.threads)
        tables = Word2VecTables(model, warm_start, self.seed, copies, spare)
        plan = plan_training(
            corpus._stream,
            corpus.counts,
            model,
            seed=self.seed,
            reach=reach,
            least_chunks=1024 * self.replicas if self.replicas else 256 * self.pool.threads,
            partners=self.partners,
            composition=tables.composition,
        )
        both = tables.with_spare_rows
        stepper: Stepper
        if not self.replicas:
            stepper = SharedTables(plan, both, self.pool)
        elif self.client is None:
            stepper = Replicas(plan, both, self.replicas, self.pool)
        else:
            from wordvane.training.distributed.replicas import RemoteReplicas

            remote = RemoteReplicas(plan, both, self.replicas, self.pool, self.client)
            stepper = self.stack.enter_context(remote)
        return Word2VecTrainer(model, tables, stepper, corpus._describe()["tokens"])

    def glove(self, source: Any, model: GloVe, warm_start: WarmStart) -> GloVeTrainer:
        """`source` is a corpus, or a checked sparse array."""
        words = len(warm_start.words)
        require_memory(
            3 * words * padded(model.dim) * 4,
            f"Tables of {words:,} rows and {model.dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        count = stripe_count(words)
        counter = self.counter(source, model) if isinstance(source, Corpus) else None
        store = self.stack.enter_context(
            SpillStore(counter.spare_memory if counter else self._budget)
        )
        tile = partial(tile_stripe, stripes=count, seed=self.seed, store=store)
        if counter:
            stripes = counter.count(tile, self.progress)
        else:
            from wordvane.training.glove.sparse import stripe_pieces

            stripes = self.pool.map(
                lambda _, at: tile(at, stripe_pieces(source, at, count)), range(count)
            )
        return GloVeTrainer(model, warm_start, stripes, seed=self.seed, store=store, pool=self.pool)

    def counter(self, corpus: Corpus, model: GloVe) -> Counter:
        return Counter(
            corpus._stream,
            corpus.counts,
            model,
            reach=window_reach(corpus._stream, len(corpus.words), model.window),
            seed=self.seed,
            partners=self.partners,
            memory=self._budget,
            pool=self.pool,
        )

    def pieces(self, corpus: Corpus, model: GloVe) -> list[Piece]:
        """All of a corpus's counts, in memory."""
        cells = 0

        def keep(_: int, pieces: Iterator[Piece]) -> list[Piece]:
            nonlocal cells
            kept = [piece._replace(columns=piece.columns.copy()) for piece in pieces]
            cells += sum(len(piece.columns) for piece in kept)
            cure = "Use a smaller window or vocabulary, or train on the corpus, which can spill."
            require_memory(24 * cells, "The counts", cure)
            return kept

        stripes = self.counter(corpus, model).count(keep, self.progress)
        return [piece for stripe in stripes for piece in stripe]

    @property
    def _budget(self) -> int:
        return self.memory or machine_memory() // 4

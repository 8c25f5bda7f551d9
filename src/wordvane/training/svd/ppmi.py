"""The matrix of positive PMI, in stripes of rows that are spilled past a memory budget."""

import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordvane.corpus import Corpus
from wordvane.training.counts.counting import Counter, Piece, memory_budget, stripe_count
from wordvane.training.counts.sparse import stripe_pieces
from wordvane.training.counts.spill import Kept, SpillStore
from wordvane.training.loop import Run
from wordvane.training.svd.settings import SVD
from wordvane.util.arrays import Floats, Integers

_GROUPS = 16  # partial sums in a product: fixed, so that threads cannot change the rounding


class _Stripe(NamedTuple):
    bounds: Integers
    columns: Kept
    values: Kept


class PPMI:
    """Of P stripes, number s has the rows s, s + P, s + 2P and so on."""

    def __init__(self, model: SVD, run: Run, source: Any, words: int) -> None:
        self.words, self._pool, self._count = words, run.pool, stripe_count(words)
        self._shift = model.shift
        counter = (
            Counter(source, model, run, symmetric=True) if isinstance(source, Corpus) else None
        )
        # The counts and the PMI are both there for a moment.
        room = (counter.spare_memory if counter else memory_budget(run)) // 2
        self._store = run.stack.enter_context(SpillStore(room))
        with SpillStore(room) as store:
            stripes, column_sums = self._counts(counter, source, store)
            noise = column_sums**model.smoothing
            self._noise = (noise / max(noise.sum(), 1e-300)).astype(np.float32)

            def convert(_: int, at: int) -> tuple[_Stripe, float]:
                matrix = self._positive_pmi(self._opened(stripes.pop(at), store))
                return _kept(matrix, self._store), float(np.square(matrix.data).sum(dtype=float))

            self._stripes, squares = zip(*self._pool.map(convert, range(self._count)), strict=True)
        self.squared_norm = sum(squares)

    def times(self, right: Floats) -> Floats:
        """M @ right."""
        product = np.empty((self.words, right.shape[1]), np.float32)

        def multiply(_: int, at: int) -> None:
            product[at :: self._count] = self._opened(self._stripes[at], self._store) @ right

        self._pool.map(multiply, range(self._count))
        return product

    def gram_times(self, right: Floats) -> Floats:
        """Mᵀ M @ right. Each stripe is used twice while it is in the cache."""

        def multiply(_: int, group: int) -> Any:
            self._pool.check()
            parts = (self._opened(stripe, self._store) for stripe in self._stripes[group::_GROUPS])
            return sum(part.T @ (part @ right) for part in parts)

        total: Any = sum(self._pool.map(multiply, range(min(_GROUPS, self._count))))
        return total

    def _counts(
        self, counter: Counter | None, table: Any, store: SpillStore
    ) -> tuple[dict[int, _Stripe], Floats]:
        sums, lock = np.zeros(self.words, np.int64), threading.Lock()

        def keep(_: int, pieces: Iterator[Piece]) -> _Stripe:
            parts = [(p.lengths, p.columns.copy(), p.counts.astype(np.float32)) for p in pieces]
            lengths, columns, counts = map(np.concatenate, zip(*parts, strict=True))
            if counter:  # in fixed point, so that the order of the stripes cannot matter
                own = (np.bincount(columns, counts, self.words) * 2**20).astype(np.int64)
                with lock:
                    sums[:] += own
            bounds = np.r_[0, np.cumsum(lengths)].astype(np.int32)
            return _Stripe(bounds, store.put(columns), store.put(counts))

        if counter:
            return dict(enumerate(counter.count(keep))), sums / 2**20
        stripes = {at: keep(at, stripe_pieces(table, at, self._count)) for at in range(self._count)}
        return stripes, table.sum(axis=0)

    def _positive_pmi(self, counts: sparse.csr_array) -> sparse.csr_array:
        row_sums = counts.sum(axis=1, dtype=float).astype(np.float32) * np.float32(self._shift)
        counts.data /= np.repeat(row_sums, np.diff(counts.indptr)) * self._noise[counts.indices]
        np.log(np.maximum(counts.data, 1), out=counts.data)
        counts.eliminate_zeros()
        return counts

    def _opened(self, stripe: _Stripe, store: SpillStore) -> sparse.csr_array:
        values, columns = (
            store.get(a, 0, stripe.bounds[-1]) for a in (stripe.values, stripe.columns)
        )
        return sparse.csr_array(
            (values, columns, stripe.bounds), (len(stripe.bounds) - 1, self.words)
        )


def _kept(matrix: sparse.csr_array, store: SpillStore) -> _Stripe:
    return _Stripe(matrix.indptr, store.put(matrix.indices.copy()), store.put(matrix.data.copy()))

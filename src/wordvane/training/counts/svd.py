"""Factorizing positive PMI with ARPACK. To the training loop it is one epoch of one step."""

import math
import threading
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from wordvane.errors import WordvaneError
from wordvane.kernels.tables import new_table
from wordvane.training.counts.counting import Counts, Piece, Stripe
from wordvane.training.counts.spill import SpillStore
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.seeding import generator
from wordvane.training.warm_start import randomize
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.util.threads import one_blas_thread
from wordvane.util.validation import require_memory

_GROUPS = 16  # partial sums in a product: fixed, so that threads cannot change the rounding
_TOLERANCE = 0.01  # ARPACK's bound on each residual. Only the last few axes come near it.
_PRODUCTS_PER_DIM = 4  # about as many as ARPACK asks for
_LEAST_SHARE = 1e-6  # of the largest eigenvalue, below which float32 cannot tell one from zero


class PPMI:
    """The matrix M of positive PMI, in stripes of rows that are spilled past the memory budget."""

    def __init__(self, run: Run) -> None:
        self._words, self._pool, counts = len(run.warm_start.words), run.pool, Counts(run)
        # The counts and the PMI are both there for a moment.
        first_store, store = (SpillStore(counts.spare_memory // 2) for _ in range(2))
        totals, lock = np.zeros(self._words, np.int64), threading.Lock()

        def keep(stripe: int, pieces: Iterable[Piece]) -> Stripe:
            _, lengths, columns, values = Piece.joined(pieces)
            values, bounds = values.astype(np.float32), np.r_[0, lengths].cumsum(dtype=np.int32)
            if run.has_corpus:  # in fixed point, so that the order of the stripes cannot matter
                own = (np.bincount(columns, values, self._words) * 2**20).astype(np.int64)
                with lock:
                    totals[:] += own
            return Stripe(first_store.put(values), first_store.put(columns), bounds)

        def to_pmi(_: int, at: int) -> float:
            matrix = self._opened(self._stripes[at])
            sums = matrix.sum(axis=1, dtype=float).astype(np.float32) * np.float32(run.model.shift)
            matrix.data /= np.repeat(sums, np.diff(matrix.indptr)) * noise[matrix.indices]
            np.log(np.maximum(matrix.data, 1), out=matrix.data)
            matrix.eliminate_zeros()
            values, columns = store.put(matrix.data.copy()), store.put(matrix.indices.copy())
            self._stripes[at] = Stripe(values, columns, matrix.indptr)
            return float(np.square(matrix.data).sum(dtype=float))

        self._stripes = counts.map(keep)
        column_sums = totals / 2**20 if run.has_corpus else run.source.sum(axis=0)
        noise = column_sums**run.model.smoothing
        noise = (noise / max(noise.sum(), 1e-300)).astype(np.float32)
        self.squared_norm = sum(self._pool.map(to_pmi, range(counts.stripes)))

    def times(self, right: Floats) -> Floats:
        """M @ right."""
        product = np.empty((self._words, right.shape[1]), np.float32)

        def multiply(_: int, at: int) -> None:
            product[at :: len(self._stripes)] = self._opened(self._stripes[at]) @ right

        self._pool.map(multiply, range(len(self._stripes)))
        return product

    def gram_times(self, right: Floats) -> Any:
        """Mᵀ M @ right. Each stripe is used twice while it is in the cache."""

        def multiply(_: int, group: int) -> Any:
            self._pool.check()
            parts = map(self._opened, self._stripes[group::_GROUPS])
            return sum(part.T @ (part @ right) for part in parts)

        return sum(self._pool.map(multiply, range(min(_GROUPS, len(self._stripes)))))

    def _opened(self, stripe: Stripe) -> sparse.csr_array:
        values, columns, bounds = (array[:] for array in stripe)
        return sparse.csr_array((values, columns, bounds), (len(bounds) - 1, self._words))


class SVDTrainer:
    """The loss is the share of the matrix's squared norm that the vectors leave out."""

    epochs = steps = work = 1
    unit = ""
    diverged_above = math.inf

    def __init__(self, run: Run) -> None:
        self._run, self._words, self._dim = run, len(run.warm_start.words), run.model.dim
        require_memory(
            6 * self._words * self._dim * 4,
            f"The SVD of {self._words:,} words in {self._dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        self._matrix = PPMI(run)
        if not math.isfinite(self._matrix.squared_norm):
            raise WordvaneError("The counts do not fit 32-bit floats. Scale them by one number.")
        if not self._matrix.squared_norm:
            raise WordvaneError(
                "No two words occur together more often than by chance, so every PMI is 0. "
                "Lower shift, or use more text."
            )
        self.tables = {name: new_table(self._words, self._dim) for name in ("input", "output")}

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        run, (inputs, outputs) = self._run, self.tables.values()
        squares, right = self._largest_axes()
        # An axis has no sign of its own, so the seed must not choose one.
        right *= np.sign(right[np.abs(right).argmax(axis=0), np.arange(len(squares))])
        singular, power = np.sqrt(squares), run.model.power
        inputs[:, : len(squares)] = self._matrix.times(right * singular ** (power - 1))
        outputs[:, : len(squares)] = right * singular ** (1 - power)
        if run.has_corpus:
            # A word that a resample lacks is small and random, as in the other models, so that a
            # study's measures use the same words in every run.
            untrained = inputs[run.source.counts == 0]
            randomize(untrained, self._dim, 1 / self._dim, generator(run.seed, "undrawn"))
            inputs[run.source.counts == 0] = untrained
        left_out = 1 - squares.sum(dtype=float) / self._matrix.squared_norm
        return 1, Loss(max(_LEAST_SHARE, float(left_out)), 1)

    def _largest_axes(self) -> tuple[Floats, Floats]:
        """The squared singular values, falling, and the right singular vectors as columns."""
        words, dim, products = self._words, self._dim, count(1)
        total = _PRODUCTS_PER_DIM * dim
        with progress_bar("Factorizing", total, self._run.progress) as report, one_blas_thread():

            def product(vector: Floats) -> Floats:
                report(min(next(products), total - 1))
                return self._matrix.gram_times(vector)

            if words <= 4 * dim:  # ARPACK needs room for twice the axes
                squares, right = np.linalg.eigh(product(np.eye(words, dtype=np.float32)))
            else:
                start = generator(self._run.seed, "svd").standard_normal(words, np.float32)
                gram = LinearOperator((words, words), product, dtype=np.float32)
                squares, right = eigsh(gram, dim, v0=start, tol=_TOLERANCE)
            report(total)
        order = np.argsort(-squares, kind="stable")[:dim]
        order = order[squares[order] > _LEAST_SHARE * squares.max()]
        return squares[order], np.ascontiguousarray(right[:, order])

    def trained(self, *, context: bool, final: bool) -> dict[str, Any]:
        matrix, output = (table[:, : self._dim] for table in self.tables.values())
        return {"matrix": matrix.copy(), "context": output.copy() if context else None}

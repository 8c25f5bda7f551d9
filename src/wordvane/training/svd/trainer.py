"""Factorizing positive PMI with ARPACK, as the training loop sees it: one epoch of one step."""

import math
from itertools import count
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from wordvane.corpus import Corpus
from wordvane.errors import WordvaneError
from wordvane.kernels.tables import new_table
from wordvane.training.loop import Run
from wordvane.training.loss import Loss
from wordvane.training.seeding import generator
from wordvane.training.svd.ppmi import PPMI
from wordvane.training.svd.settings import SVD
from wordvane.training.warm_start import randomize
from wordvane.util.arrays import Floats
from wordvane.util.progress import progress_bar
from wordvane.util.threads import one_blas_thread
from wordvane.util.validation import require_memory

_TOLERANCE = 0.01  # ARPACK's bound on each residual. Only the last few axes come near it.
_PRODUCTS_PER_DIM = 4  # about as many as ARPACK asks for
_LEAST_SHARE = 1e-6  # of the largest eigenvalue, below which float32 cannot tell one from zero


class SVDTrainer:
    """The loss is the share of the matrix's squared norm that the vectors leave out."""

    epochs = steps = work = 1
    unit = ""
    diverged_above = math.inf

    def __init__(self, model: SVD, run: Run, source: Any, words: int) -> None:
        require_memory(
            6 * words * model.dim * 4,
            f"The SVD of {words:,} words in {model.dim:,} dimensions",
            "Use fewer dimensions, a higher minimum count or a maximum vocabulary.",
        )
        self._model, self._run, self._matrix = model, run, PPMI(model, run, source, words)
        if not self._matrix.squared_norm:
            raise WordvaneError(
                "No two words occur together more often than by chance, so every PMI is 0. "
                "Lower shift, or use more text."
            )
        self.tables = {name: new_table(words, model.dim) for name in ("input", "output")}
        self._undrawn = np.flatnonzero(source.counts == 0 if isinstance(source, Corpus) else [])

    def advance(self, epoch: int, step: int) -> tuple[int, Loss]:
        squares, right = self._largest_axes()
        # An axis has no sign of its own, so the seed must not choose one.
        right *= np.sign(right[np.abs(right).argmax(axis=0), np.arange(len(squares))])
        singular, power = np.sqrt(squares), self._model.power
        self.tables["input"][:, : len(squares)] = self._matrix.times(
            right * singular ** (power - 1)
        )
        self.tables["output"][:, : len(squares)] = right * singular ** (1 - power)
        # A word that a resample lacks is small and random, as in the other models, so that a
        # study's measures use the same words in every run.
        dim, untrained = self._model.dim, self.tables["input"][self._undrawn]
        randomize(untrained, dim, 1 / dim, generator(self._run.seed, "undrawn"))
        self.tables["input"][self._undrawn] = untrained
        left_out = 1 - squares.sum(dtype=float) / self._matrix.squared_norm
        return 1, Loss(max(_LEAST_SHARE, float(left_out)), 1)

    def _largest_axes(self) -> tuple[Floats, Floats]:
        """The squared singular values, falling, and the right singular vectors as columns."""
        words, dim, products = self._matrix.words, self._model.dim, count(1)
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
        matrix, output = (table[:, : self._model.dim] for table in self.tables.values())
        return {"matrix": matrix.copy(), "context": output.copy() if context else None}

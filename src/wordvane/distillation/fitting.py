"""The fit: a linear map of the starting vectors, and then a correction to each one.

With `design` the texts' token counts, each row scaled to a sum of unit length, and `Y` the
teacher's unit vectors, the two steps are ridge regressions:

    map        minimizes |design @ start @ map − Y|² + a |map − rotation|²
    correction minimizes |design @ (mapped + correction) − Y|² + b Σ |correction|² / |mapped|²

Only a text's direction counts, so the rows are scaled anew after each step.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from wordvane.util.arrays import Floats, Integers, inverse, row_blocks, row_norms, unit_rows
from wordvane.util.threads import ThreadPool

# Tried from the strongest, which leaves the words all but uncorrected, until the fit gets worse.
_RIDGES = (100, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.001)
# A stronger ridge is safer on other kinds of text, so a weaker must remove this much of the error.
_LEAST_GAIN = 0.02
_TOLERANCE = 0.01
# Dimensions are fitted apart, so threads take a few each. That also bounds the memory.
_DIMENSIONS_AT_ONCE = 32
_MOST_THREADS = 6
_DIMENSIONS_TO_CHOOSE_BY = 64


class Examples(NamedTuple):
    """Texts, as counts of tokens, with the teacher's vectors. Those are never copied whole."""

    counts: csr_array
    teacher: Floats
    rows: Integers  # each text's row of `teacher`
    origins: Integers  # the same number for the passages of one long text
    common: Floats | None = None  # a unit direction that is removed from the teacher's vectors
    basis: Floats | None = None  # to fewer dimensions

    def take(self, chosen: Integers) -> "Examples":
        rows, origins = self.rows[chosen], self.origins[chosen]
        return self._replace(counts=self.counts[chosen], rows=rows, origins=origins)

    def targets(self, block: slice = slice(None)) -> Floats:
        units = unit_rows(self.teacher[self.rows[block]].astype(np.float32, copy=False))
        if self.common is not None:
            units = unit_rows(units - np.outer(units @ self.common, self.common))
        return units if self.basis is None else units @ self.basis

    def blocks(self) -> list[slice]:
        return list(row_blocks(len(self.rows), self.teacher.shape[1]))

    def main_directions(self, dim: int) -> Floats:
        """The basis of `dim` directions that keeps the teacher's cosines best."""
        gram = sum(units.T @ units for units in map(self.targets, self.blocks()))
        return np.linalg.eigh(gram)[1][:, ::-1][:, :dim].copy()


class Fit(NamedTuple):
    linear_map: Floats
    corrections: Floats
    ridge: float


def tuned_fit(examples: Examples, held_out: Examples, start: Floats, pool: ThreadPool) -> Fit:
    """The fit with the strongest ridge that does nearly as well on `held_out` as any."""
    linear_map = _linear_map(examples, start, pool)
    mapped, wanted = start @ linear_map, held_out.targets()
    corrections = _corrector(examples, mapped, mapped, np.zeros_like(mapped), pool)
    every = np.arange(mapped.shape[1])
    some = every[:: max(1, len(every) // _DIMENSIONS_TO_CHOOSE_BY)]
    errors = {}
    for ridge in _RIDGES:
        table = mapped[:, some] + corrections(ridge, some)
        errors[ridge] = max(0, 1 - mean_cosine(held_out.counts @ table, wanted[:, some]))
        allowed = (1 + _LEAST_GAIN) * min(errors.values())
        if errors[ridge] > allowed:
            break
    ridge = max(ridge for ridge, error in errors.items() if error <= allowed)
    return Fit(linear_map, corrections(ridge, every), ridge)


def refit(examples: Examples, earlier: Fit, start: Floats, pool: ThreadPool) -> Fit:
    """The fit to more texts, with the ridge of an earlier one, from which it also sets out."""
    linear_map = _linear_map(examples, start, pool)
    latest = start @ earlier.linear_map + earlier.corrections
    corrections = _corrector(examples, start @ linear_map, latest, earlier.corrections, pool)
    solved = corrections(earlier.ridge, np.arange(latest.shape[1]))
    return Fit(linear_map, solved, earlier.ridge)


def mean_cosine(vectors: Floats, others: Floats) -> float:
    return float(np.einsum("ij,ij->i", unit_rows(vectors), unit_rows(others)).mean())


def cosine_correlation(vectors: Floats, others: Floats) -> float:
    """Pearson's correlation, over all pairs of texts, of their cosines in two spaces."""
    is_pair = np.tri(len(vectors), k=-1, dtype=bool)
    cosines = np.array([(units @ units.T)[is_pair] for units in map(unit_rows, (vectors, others))])
    first, second = unit_rows(cosines - cosines.mean(axis=1, keepdims=True))
    return float(first @ second)


def _by_dimensions(task: Callable[[slice], Floats], dim: int, pool: ThreadPool) -> Floats:
    parts = [slice(at, at + _DIMENSIONS_AT_ONCE) for at in range(0, dim, _DIMENSIONS_AT_ONCE)]
    return np.hstack(pool.map(lambda _, part: task(part), parts, _MOST_THREADS))


def _scaled(examples: Examples, table: Floats) -> tuple[csr_array, Any]:
    """The design under which the sums of `table` have unit length, and design.T @ targets."""
    blocks = examples.blocks()
    lengths = np.concatenate([row_norms(examples.counts[block] @ table) for block in blocks])
    design = diags_array(inverse(lengths), format="csr") @ examples.counts
    return design, sum(design[block].T @ examples.targets(block) for block in blocks)


def _linear_map(examples: Examples, start: Floats, pool: ThreadPool) -> Floats:
    first = _map_at_scale(examples, start, start, pool)
    return _map_at_scale(examples, start, start @ first, pool)


def _map_at_scale(examples: Examples, start: Floats, latest: Floats, pool: ThreadPool) -> Floats:
    """The map is drawn towards a rotation, which keeps the start's cosines.

    Drawn towards zero, it would erase every direction that the texts do not use.
    """
    design, word_sums = _scaled(examples, latest)
    spread = _by_dimensions(lambda part: design.T @ (design @ start[:, part]), start.shape[1], pool)
    gram, products = (start.T @ spread).astype(float), (start.T @ word_sums).astype(float)
    left, spectrum, right = np.linalg.svd(products, full_matrices=False)
    rotation = left @ right
    rotation *= spectrum.sum() / np.sum(rotation * (gram @ rotation))
    # The ridge is one text's mean square. Choosing it on held-out texts gained nothing.
    ridge = np.trace(gram) / design.shape[0] * np.eye(len(gram))
    return np.linalg.solve(gram + ridge, products + ridge @ rotation).astype(np.float32)


def _corrector(
    examples: Examples, mapped: Floats, latest: Floats, guess: Floats, pool: ThreadPool
) -> Callable[[float, Integers], Floats]:
    """A function from a ridge and some dimensions to their corrections, by conjugate gradients."""
    design, word_sums = _scaled(examples, latest)
    # At the length of their mean cosine, the sums are as near the targets as they can be.
    cosine = float(np.sum(latest * word_sums, dtype=float)) / design.shape[0]
    design, word_sums = design * cosine, word_sums * cosine
    diagonal = design.power(2).sum(axis=0)[:, None]
    # A short vector, as of "the", gets a small correction. Else such words come to stand for
    # the texts' domain, which harms other texts.
    variances = np.square(row_norms(mapped))[:, None]
    variances = np.maximum(variances, 1e-6 * variances.mean())
    penalties = np.sum(diagonal * variances) / design.shape[0] / variances

    def solve(ridge: float, chosen: Integers) -> Floats:
        residual = word_sums[:, chosen] - design.T @ (design @ mapped[:, chosen])
        shape, size = residual.shape, residual.size

        def operator(apply: Callable[[Floats], Floats]) -> LinearOperator:
            return LinearOperator((size, size), lambda x: apply(x.reshape(shape)), dtype="f")

        normal = operator(lambda table: design.T @ (design @ table) + ridge * penalties * table)
        scaling = operator(lambda table: table / (diagonal + ridge * penalties))
        options = {"rtol": _TOLERANCE, "M": scaling, "callback": lambda _: pool.check()}
        return cg(normal, residual.ravel(), guess[:, chosen].ravel(), **options)[0].reshape(shape)

    return lambda ridge, some: _by_dimensions(lambda at: solve(ridge, some[at]), len(some), pool)

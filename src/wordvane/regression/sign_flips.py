"""Tests a coefficient by flipping the signs of whole units' residuals under the null.

A flip turns the coefficient into another contrast of the units. That contrast is made orthogonal
to the other columns, and its squared length is divided by its own estimated variance, as the real
coefficient's is. Refitting each flip instead (the wild cluster bootstrap) misses its level in many
dimensions, where the residuals' slight negative correlation outweighs their noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordvane.regression.least_squares import ROUNDING, Fit, flat
from wordvane.util.arrays import Floats, row_blocks


class FlipTest(NamedTuple):
    """`p_value` is at least `smallest_p`. The test is `enumerated` if it tried every flip."""

    p_value: float
    smallest_p: float
    enumerated: bool


def sign_flip_test(fit: Fit, term: int, permutations: int, seed: int) -> FlipTest:
    """Draw `permutations` flips, or try them all if there are no more than that."""
    own = fit.weights[:, :, term]
    shares = (own**2).sum(axis=1)
    total = shares.sum()
    # Each unit's part in the coefficient, from its residuals without this term.
    parts = np.einsum("gr,grd->gd", own, fit.residuals)
    for block in row_blocks(*parts.shape):
        parts[block] += np.outer(shares[block] / total, fit.coefficients[term])

    others = np.linalg.qr(np.delete(flat(fit.x), term, axis=1))[0].reshape(*own.shape, -1)
    noisy_others = fit.noise @ others
    overlap, noisy_overlap = (np.einsum("gr,grk->gk", own, t) for t in (others, noisy_others))
    others_noise = flat(others).T @ flat(noisy_others)
    # Where there is neither noise nor effect, this makes every flip a tie.
    floor = 1e-14 * np.vdot(fit.y, fit.y) / len(own) + 1e-100
    variance = fit.covariance[term, term]
    observed = (fit.squared_norms[term] + floor * total) / (variance + floor * total)

    # A unit with no weight in the coefficient, such as one of a third level, has nothing to flip.
    active = np.flatnonzero(shares > ROUNDING**2 * total)
    if len(active) < len(own):
        parts, overlap, noisy_overlap = parts[active], overlap[active], noisy_overlap[active]
    enumerated = len(active) <= (permutations + 1).bit_length()
    draws = 2 ** (len(active) - 1) - 1 if enumerated else permutations
    as_large = 0
    for signs in _signs(len(active), draws, None if enumerated else seed, parts.shape[1]):
        fitted = signs @ overlap
        lengths = total - (fitted**2).sum(axis=1)
        norms = ((signs @ parts) ** 2).sum(axis=1) + floor * lengths
        change = (fitted * (fitted @ others_noise - 2 * (signs @ noisy_overlap))).sum(axis=1)
        reached = norms >= (1 - 1e-6) * observed * (variance + change + floor * lengths)
        # A flip that makes the term equal to another column leaves a contrast of nothing.
        as_large += int((reached & (lengths > ROUNDING * total)).sum())
    return FlipTest((1 + as_large) / (1 + draws), 1 / (1 + draws), enumerated)


def _signs(units: int, draws: int, seed: int | None, dim: int) -> Iterator[Floats]:
    """Rows of ±1: random, or without a seed every way to flip some units but not the last."""
    rng = np.random.default_rng(seed or 0)
    for block in row_blocks(draws, max(units, dim)):
        numbers = 1 + np.arange(block.start, block.stop)[:, None]
        if seed is None:
            yield 1.0 - 2 * (numbers >> np.arange(units) & 1)
        else:
            yield 1.0 - 2 * rng.integers(2, size=(len(numbers), units), dtype=np.int8)

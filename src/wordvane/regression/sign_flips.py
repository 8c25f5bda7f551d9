"""Tests a coefficient by flipping the signs of whole units' residuals under the null.

A flip turns the coefficient into another contrast of the units. That contrast is made orthogonal
to the other columns, and its squared length is divided by its own estimated variance, as the real
coefficient's is. Refitting each flip instead (the wild cluster bootstrap) misses its level in many
dimensions, where the residuals' slight negative correlation outweighs their noise.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordvane.regression.least_squares import ROUNDING, Fit, flat
from wordvane.util.arrays import Floats, row_blocks


class FlipTest(NamedTuple):
    """`p_value` is at least `smallest_p`. The test is `enumerated` if it tried every flip."""

    p_value: float
    smallest_p: float
    enumerated: bool


def sign_flip_test(fit: Fit, tested: Sequence[int], permutations: int, seed: int) -> FlipTest:
    """Test that all these estimates are zero, by `permutations` flips or by all if they are fewer.

    Several estimates are made orthonormal and pooled, so a column's baseline does not matter.
    """
    coordinates = flat(fit.basis).T @ flat(fit.weights[:, :, list(tested)])
    directions = np.linalg.qr(coordinates, mode="complete")[0]
    own_directions, others = np.hsplit(directions, [len(tested)])
    weights = (flat(fit.basis) @ own_directions).reshape(*fit.y.shape[:2], -1)
    estimates = flat(weights).T @ flat(fit.y)
    others_noise = others.T @ fit.basis_noise @ others
    variance = (weights * (fit.noise @ weights)).sum() / len(tested)
    # Where there is neither noise nor effect, this makes every flip a tie.
    floor = 1e-14 * np.vdot(fit.y, fit.y) / len(weights) + 1e-100
    observed = ((estimates**2).sum() / len(tested) + floor) / (variance + floor)

    # A unit with no weight in the estimates, such as one of a third level, has nothing to flip.
    active = np.flatnonzero((weights**2).sum(axis=(1, 2)) > ROUNDING**2)
    chosen = active if len(active) < len(weights) else slice(None)
    weights, basis, noise = weights[chosen], fit.basis[chosen], fit.noise[chosen]
    enumerated = len(active) <= (permutations + 1).bit_length()
    draws = 2 ** (len(active) - 1) - 1 if enumerated else permutations
    excess, lengths = np.zeros(draws), np.zeros(draws)
    for own in np.moveaxis(weights, 2, 0):
        # Each unit's part in the estimate, from its residuals without the tested terms.
        parts = np.einsum("gr,grd->gd", own, fit.residuals[chosen])
        shares = np.einsum("gr,grj->gj", own, weights)
        for block in row_blocks(*parts.shape):
            parts[block] += shares[block] @ estimates
        overlap = np.einsum("gr,grk->gk", own, basis) @ others
        noisy_overlap = np.einsum("gr,grk->gk", np.einsum("gr,grs->gs", own, noise), basis) @ others
        for block, signs in _signs(len(own), draws, None if enumerated else seed, parts.shape[1]):
            fitted = signs @ overlap
            length = 1 - (fitted**2).sum(axis=1)
            norms = ((signs @ parts) ** 2).sum(axis=1) + floor * length
            change = (fitted * (fitted @ others_noise - 2 * (signs @ noisy_overlap))).sum(axis=1)
            excess[block] += norms - (1 - 1e-6) * observed * (variance + change + floor * length)
            lengths[block] += length
    # A flip that makes the term equal to another column leaves a contrast of nothing.
    as_large = int(((excess >= 0) & (lengths > ROUNDING)).sum())
    return FlipTest((1 + as_large) / (1 + draws), 1 / (1 + draws), enumerated)


def _signs(units: int, draws: int, seed: int | None, dim: int) -> Iterator[tuple[slice, Floats]]:
    """Rows of ±1: random, or without a seed every way to flip some units but not the last."""
    rng = np.random.default_rng(seed or 0)
    for block in row_blocks(draws, max(units, dim)):
        numbers = 1 + np.arange(block.start, block.stop)[:, None]
        if seed is None:
            yield block, 1.0 - 2 * (numbers >> np.arange(units) & 1)
        else:
            yield block, 1.0 - 2 * rng.integers(2, size=(len(numbers), units), dtype=np.int8)

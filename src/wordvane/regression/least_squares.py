"""Least squares of vectors on columns, with errors and tests that are clustered by unit.

Arrays have the axes (unit, row, …). In subscripts g and i are units, r and s are their rows, j is
an estimate, k is a column, and d is a dimension of the vectors.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from wordvane.util.arrays import Floats, Integers, inverse, row_blocks

_ROUNDING = 1e-9

# Below this leverage, the jackknife's update is within about 1% of a refit.
_HIGH_LEVERAGE = 0.05


def unit_sums(x: Floats, units: Integers) -> sparse.csr_array:
    """The matrix that sums the uses into a few rows for each unit, 0 to `units.max()`.

    Least squares on those rows equals that on the uses, each weighing 1 / its unit's uses. If no
    column of `x` varies within a unit, its one row is its mean. Each column that does adds a row,
    from an orthonormal basis of the unit's values.
    """
    uses, sizes = np.arange(len(units)), np.bincount(units)
    means = sparse.csr_array((1 / sizes[units], (units, uses)))
    deviations = x - (means @ x)[units]
    varying = deviations[:, abs(deviations).max(axis=0) > _ROUNDING]
    if not varying.size:
        return means
    if sizes.max() <= 1 + varying.shape[1]:  # The uses themselves are as few rows.
        order = np.argsort(units, kind="stable")
        rows = sizes.max() * units[order] + uses - np.repeat(sizes.cumsum() - sizes, sizes)
        shape = (sizes.max() * len(sizes), len(units))
        return sparse.csr_array((sizes[units[order]] ** -0.5, (rows, order)), shape=shape)
    covariances = np.stack([means @ (varying * column[:, None]) for column in varying.T], axis=1)
    variances, directions = np.linalg.eigh(covariances)
    scales = _inverse_root(variances)
    weights = [np.ones(len(units))] + [
        np.einsum("uj,uj->u", varying, directions[units, :, at]) * scales[units, at]
        for at in np.flatnonzero(scales.any(axis=0))
    ]
    rows = len(weights) * units + np.arange(len(weights))[:, None]
    places = (rows.ravel(), np.tile(uses, len(weights)))
    return sparse.csr_array(((weights / sizes[units]).ravel(), places))


class Fit:
    """The regression of `y` on `x`. Its errors are CR2 (Bell and McCaffrey 2002), or else HC1.

    It estimates the combinations of coefficients in the rows of `contrasts`: by default, each one.
    """

    def __init__(
        self, x: Floats, y: Floats, contrasts: Floats | None = None, *, hc1: bool = False
    ) -> None:
        self.y, self.hc1 = y, hc1
        basis, triangle = np.linalg.qr(flat(x))
        self.basis: Floats = basis.reshape(x.shape)
        contrasts = np.eye(x.shape[2]) if contrasts is None else contrasts
        # Each row's weight in each estimate.
        self.weights = (basis @ np.linalg.solve(triangle.T, contrasts.T)).reshape(*x.shape[:2], -1)
        self.estimates = flat(self.weights).T @ flat(y)
        self.residuals = (basis @ -(basis.T @ flat(y))).reshape(y.shape)
        self.residuals += y
        self.residual_products = self.residuals @ self.residuals.mT
        self.hat = self.basis @ self.basis.mT
        self.adjustment = self._adjustment(self.hat, len(x))
        # Each unit's estimated covariance of errors, summed over dimensions.
        self.noise = self.adjustment @ self.residual_products @ self.adjustment
        self.variances = (self.weights * (self.noise @ self.weights)).sum(axis=(0, 1))
        self.squared_norms = (self.estimates**2).sum(axis=1)
        self.corrected = self.squared_norms - self.variances
        self.errors = np.sqrt(self.variances.clip(0))

    @cached_property
    def basis_noise(self) -> Floats:
        """The covariance of the coefficients of `basis`."""
        return flat(self.basis).T @ flat(self.noise @ self.basis)

    @cached_property
    def unchecked(self) -> Floats:
        """The share of each estimate that rests on one unit alone, as (units, estimates).

        The fit passes through such a unit, so no residual shows that share's error.
        """
        values, vectors = np.linalg.eigh(self.hat)
        alone = (vectors * (values > 1 - 1e-7)[:, None]).mT @ self.weights
        return (alone**2).sum(axis=1) / (self.weights**2).sum(axis=(0, 1))

    def quantile(self, at: int, level: float) -> float:
        """How many errors an interval reaches to each side."""
        return float(stdtrit(self.degrees_of_freedom[at], (1 + level) / 2))

    def t_test(self, at: int) -> float:
        """The two-sided p-value of an estimate in one dimension."""
        # Where there is neither noise nor effect, both are rounding errors.
        error = self.errors[at] + 1e-12 * np.linalg.norm(self.weights[:, :, at])
        return float(2 * stdtr(self.degrees_of_freedom[at], -abs(self.estimates[at, 0]) / error))

    @cached_property
    def jackknife_errors(self) -> Floats:
        """The standard errors of `corrected`."""
        return np.sqrt((len(self.y) - 1) * self.left_out().var(axis=0))

    def left_out(self) -> Floats:
        """`corrected` without each unit in turn, as (units, estimates).

        The estimates are updated exactly. Their variances are updated as if the other units'
        residuals stayed the same, except where a unit's leverage is high.
        """
        root = _matrix_inverse_root(np.eye(self.hat.shape[1]) - self.hat)
        inflation = root @ root
        pull = inflation @ self.weights
        along = self.residuals @ self.estimates.T
        moved = self.residual_products @ pull - 2 * along
        squared_norms = self.squared_norms + (pull * moved).sum(axis=1)
        # Without unit g, unit i's weights grow by basis[i] @ basis[g].T @ pull[g].
        shared = flat(self.basis).T @ flat(self.noise @ self.weights)
        spread = _times(self.basis, self.basis_noise) @ self.basis.mT - self.noise
        grown = 2 * _times(self.basis, shared) + spread @ pull
        variances = self.variances + (pull * grown).sum(axis=1)
        high = np.flatnonzero(np.linalg.eigvalsh(self.hat)[:, -1] > _HIGH_LEVERAGE)
        for block in row_blocks(len(high), 4 * self.hat.size):
            variances[high[block]] = self._variances_without(high[block], inflation[high[block]])
        return squared_norms - variances

    @cached_property
    def degrees_of_freedom(self) -> Floats:
        """Bell and McCaffrey's. They are few if few units share one of an estimate's sides."""
        degrees = []
        for own in np.moveaxis(self.adjustment @ self.weights, 2, 0):
            # The variance's estimate is a quadratic form in diag(total) - fitted @ fitted.T.
            total = (own**2).sum(axis=1)
            active = total > _ROUNDING**2 * total.sum()
            total, fitted = total[active], np.einsum("gr,grk->gk", own[active], self.basis[active])
            lost = (fitted**2).sum(axis=1)
            squares = total @ (total - 2 * lost) + ((fitted.T @ fitted) ** 2).sum()
            degrees.append((total - lost).sum() ** 2 / squares if squares > 0 else 1)
        return np.array(degrees)

    def _adjustment(self, hat: Floats, units: int) -> Floats:
        """What a unit's residuals are multiplied by, to undo their shrinking in the fit."""
        if self.hc1:
            return np.full(hat.shape, (units / max(1, units - self.basis.shape[2])) ** 0.5)
        return _matrix_inverse_root(np.eye(hat.shape[-1]) - hat)

    def _variances_without(self, units: Integers, inflation: Floats) -> Floats:
        """The variances that a refit without each of these units would give."""

        def products(table: Floats) -> Floats:
            """`table[i] @ table[g].T` for each left-out g and every i."""
            return np.tensordot(table[units], table, (2, 2)).transpose(0, 2, 3, 1)

        # Without g, unit i's residuals and weights grow by `carried[g, i]` times g's own.
        linked = products(self.basis)
        carried = linked @ inflation[:, None]
        added = (
            products(self.residuals) + carried @ self.residual_products[units, None] / 2
        ) @ carried.mT
        adjustment = self._adjustment(self.hat + carried @ linked.mT, len(self.y) - 1)
        noise = adjustment @ (self.residual_products + added + added.mT) @ adjustment
        noise[np.arange(len(units)), units] = 0
        noisy, own = noise @ carried, self.weights[units]
        kept = np.einsum("girs,irj,isj->gj", noise, self.weights, self.weights, optimize=True)
        crossed = np.tensordot(noisy, self.weights, ([1, 2], [0, 1]))
        return kept + (own * (2 * crossed + (carried.mT @ noisy).sum(axis=1) @ own)).sum(axis=1)


class FlipTest(NamedTuple):
    """`p_value` is at least `smallest_p`. The test is `enumerated` if it tried every flip."""

    p_value: float
    smallest_p: float
    enumerated: bool


def sign_flip_test(fit: Fit, tested: Sequence[int], permutations: int, seed: int) -> FlipTest:
    """Test that all these estimates are zero, by `permutations` flips or by all if they are fewer.

    A flip of whole units' residuals under the null turns an estimate into another contrast of the
    units. That is made orthogonal to the other columns, and its squared length is divided by its
    own variance, as the real one's is. Refitting each flip (the wild cluster bootstrap) misses its
    level in many dimensions, where the residuals' slight negative correlation outweighs the noise.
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
    active = np.flatnonzero((weights**2).sum(axis=(1, 2)) > _ROUNDING**2)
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
    as_large = int(((excess >= 0) & (lengths > _ROUNDING)).sum())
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


def flat(table: Floats) -> Floats:
    """All units' rows as one matrix."""
    return table.reshape(-1, table.shape[-1])


def _times(table: Floats, matrix: Floats) -> Floats:
    """`table @ matrix` as one product, which is faster than one for each unit."""
    return (flat(table) @ matrix).reshape(*table.shape[:2], -1)


def _inverse_root(values: Floats) -> Floats:
    return inverse(np.sqrt(np.where(values > _ROUNDING, values, 0)))


def _matrix_inverse_root(matrices: Floats) -> Floats:
    """Of symmetric matrices. Directions of zero stay zero, which is what fixed effects need."""
    if matrices.shape[-1] == 1:
        return _inverse_root(matrices)
    values, vectors = np.linalg.eigh(matrices)
    return vectors * _inverse_root(values)[..., None, :] @ vectors.mT

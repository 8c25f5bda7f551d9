"""Least squares of vectors on columns, with errors clustered by unit.

Arrays have the axes (unit, row, …). In subscripts g and i are units, r and s are their rows, j is
an estimate, k is a column, and d is a dimension of the vectors.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from wordvane.util.arrays import Floats, Integers, inverse, row_blocks

ROUNDING = 1e-9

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
    varying = deviations[:, abs(deviations).max(axis=0) > ROUNDING]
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

    def margins(self, level: float) -> Floats:
        """Half the width of each jackknife interval for `corrected`."""
        errors = np.sqrt((len(self.y) - 1) * self.left_out().var(axis=0))
        return stdtrit(self.degrees_of_freedom, (1 + level) / 2) * errors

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
            active = total > ROUNDING**2 * total.sum()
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


def flat(table: Floats) -> Floats:
    """All units' rows as one matrix."""
    return table.reshape(-1, table.shape[-1])


def _times(table: Floats, matrix: Floats) -> Floats:
    """`table @ matrix` as one product, which is faster than one for each unit."""
    return (flat(table) @ matrix).reshape(*table.shape[:2], -1)


def _inverse_root(values: Floats) -> Floats:
    return inverse(np.sqrt(np.where(values > ROUNDING, values, 0)))


def _matrix_inverse_root(matrices: Floats) -> Floats:
    """Of symmetric matrices. Directions of zero stay zero, which is what fixed effects need."""
    if matrices.shape[-1] == 1:
        return _inverse_root(matrices)
    values, vectors = np.linalg.eigh(matrices)
    return vectors * _inverse_root(values)[..., None, :] @ vectors.mT

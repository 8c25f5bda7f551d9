"""Least squares of vectors on columns, with errors clustered by unit.

Arrays have the axes (unit, row, …). In subscripts g is a unit, r and s are its rows, j and k are
terms, and d is a dimension of the vectors.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from wordvane.util.arrays import Floats, Integers, inverse

ROUNDING = 1e-9

# Below this leverage, the jackknife's update is within about 1% of a refit.
_REFIT_LEVERAGE = 0.05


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
    """The regression of `y` on `x`. Its errors are CR2 (Bell and McCaffrey 2002), or else HC1."""

    def __init__(self, x: Floats, y: Floats, *, hc1: bool = False) -> None:
        self.x, self.y, self.hc1 = x, y, hc1
        count, terms = len(x), x.shape[2]
        # Each row's weight in each coefficient.
        self.weights = np.linalg.pinv(flat(x)).T.reshape(x.shape)
        self.coefficients = flat(self.weights).T @ flat(y)
        self.residuals = (flat(x) @ -self.coefficients).reshape(y.shape)
        self.residuals += y
        self.residual_products = self.residuals @ self.residuals.swapaxes(1, 2)
        self.hat = self.weights @ x.swapaxes(1, 2)
        if hc1:
            self.adjustment = np.full(self.hat.shape, (count / max(1, count - terms)) ** 0.5)
        else:
            values, vectors = np.linalg.eigh(np.eye(x.shape[1]) - self.hat)
            self.adjustment = vectors * _inverse_root(values)[:, None] @ vectors.swapaxes(1, 2)
        # Each unit's estimated covariance of errors, and the coefficients', summed over dimensions.
        self.noise = self.adjustment @ self.residual_products @ self.adjustment
        self.covariance = flat(self.weights).T @ flat(self.noise @ self.weights)
        self.squared_norms = (self.coefficients**2).sum(axis=1)
        self.corrected = self.squared_norms - self.covariance.diagonal()

    @cached_property
    def leverage(self) -> Floats:
        """Each unit's pull on its own fit. At 1, some coefficient rests on that unit alone."""
        return np.linalg.eigvalsh(self.hat)[:, -1]

    def margins(self, level: float) -> Floats:
        """Half the width of each term's jackknife interval for `corrected`."""
        errors = np.sqrt((len(self.x) - 1) * self.left_out().var(axis=0))
        return stdtrit(self.degrees_of_freedom(), (1 + level) / 2) * errors

    def left_out(self) -> Floats:
        """`corrected` without each unit in turn, (units, terms).

        The coefficients are updated exactly. Their errors are updated as if the other units'
        residuals stayed the same, which fails for the few units of high leverage: for those the
        other units' sums are solved again.
        """
        pull = np.linalg.solve(np.eye(self.x.shape[1]) - self.hat, self.weights)
        along = self.residuals @ self.coefficients.T
        moved = self.residual_products @ pull - 2 * along
        squared_norms = self.squared_norms + (pull * moved).sum(axis=1)
        # Without a unit, the others' weights in term j grow by their weights @ x.T @ pull[:, j].
        shared = self.x @ self.covariance
        grown = 2 * shared + (shared @ self.x.swapaxes(1, 2) - self.noise) @ pull
        corrected = squared_norms - self.covariance.diagonal() - (pull * grown).sum(axis=1)
        for unit in np.flatnonzero(self.leverage > _REFIT_LEVERAGE):
            others = (np.delete(table, unit, axis=0) for table in (self.x, self.y))
            corrected[unit] = Fit(*others, hc1=self.hc1).corrected
        return corrected

    def degrees_of_freedom(self) -> Floats:
        """Bell and McCaffrey's, for each term. They are few if few units share one of its sides."""
        adjusted = self.adjustment @ self.weights
        basis = np.linalg.qr(flat(self.x))[0].reshape(self.x.shape)
        degrees = []
        for own in np.moveaxis(adjusted, 2, 0):
            # The variance's estimate is a quadratic form in diag(total) - fitted @ fitted.T.
            total, fitted = (own**2).sum(axis=1), np.einsum("gr,grk->gk", own, basis)
            lost = (fitted**2).sum(axis=1)
            squares = total @ (total - 2 * lost) + ((fitted.T @ fitted) ** 2).sum()
            degrees.append((total - lost).sum() ** 2 / squares)
        return np.array(degrees)


def flat(table: Floats) -> Floats:
    """All units' rows as one matrix."""
    return table.reshape(-1, table.shape[-1])


def _inverse_root(values: Floats) -> Floats:
    return inverse(np.sqrt(np.where(values > ROUNDING, values, 0)))

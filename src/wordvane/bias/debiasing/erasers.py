"""Affine maps that hide from linear classifiers which class a vector belongs to.

Each is fitted on `classes`: one float64 matrix of examples for each class.
"""

import dataclasses

import numpy as np

from wordvane.util.arrays import Floats
from wordvane.vectors.lookup import ROUNDING

_INLP_ROUNDS = 35


@dataclasses.dataclass(frozen=True, eq=False)
class Eraser:
    """x -> x - (x - centre) @ read.T @ write, where `read` and `write` are (rank, d)."""

    read: Floats
    write: Floats
    centre: Floats | None = None

    def __call__(self, rows: Floats) -> Floats:
        amounts = rows @ self.read.T.astype(rows.dtype)
        if self.centre is not None:
            amounts -= self.read @ self.centre
        removed = np.dot(amounts, self.write.astype(rows.dtype))  # matmul is slow at rank 1
        return np.subtract(rows, removed, out=removed)


def fit(method: str, classes: list[Floats], rounds: int | None) -> Eraser:
    """The eraser `"mean"`, `"leace"` or `"inlp"`, which alone has `rounds`."""
    if method == "inlp":
        most = classes[0].shape[1] // (8 * (len(classes) - 1))
        return inlp(classes, rounds or max(1, min(_INLP_ROUNDS, most)))
    return leace(classes) if method == "leace" else mean_projection(classes)


def mean_projection(classes: list[Floats]) -> Eraser:
    """Project out the differences between the classes' means."""
    basis = _span(_mean_differences(classes), _typical_length(classes))
    return Eraser(basis, basis)


def inlp(classes: list[Floats], rounds: int) -> Eraser:
    """Iterative nullspace projection (Ravfogel et al. 2020): fit a ridge classifier, project out
    its weights, and go round again."""
    length = _typical_length(classes)  # so that the penalty of 1 means the same at any scale
    examples = np.vstack(classes) / length
    examples -= examples.mean(axis=0)
    scatter, differences = examples.T @ examples, _mean_differences(classes) / length
    identity, basis = np.eye(len(scatter)), np.zeros((0, len(scatter)))
    for _ in range(rounds):
        rest = identity - basis.T @ basis
        # The one-against-the-rest ridge weights span (X'X + I)^-1 times the means' differences.
        left = _span(differences @ rest, 1)
        if not len(left):
            break
        weights = np.linalg.solve(rest @ scatter @ rest + identity, left.T).T @ rest
        basis = np.vstack([basis, np.linalg.qr(weights.T)[0].T])
    return Eraser(basis, basis)


def leace(classes: list[Floats]) -> Eraser:
    """Least-squares concept erasure (Belrose et al. 2023): the smallest change that gives all
    classes one mean.

    Their x - W+ P W (x - mean), with W the whitening and P the projection on the whitened
    differences D, is x - D' (D S+ D')^-1 D S+ (x - mean) for the covariance S.
    """
    from sklearn.covariance import oas

    examples = np.vstack(classes)
    differences = _span(_mean_differences(classes), _typical_length(classes))
    # Unshrunk, the covariance of few examples would throw other words far off.
    whitened = differences @ np.linalg.pinv(oas(examples)[0], hermitian=True)
    read = np.linalg.solve(whitened @ differences.T, whitened)
    return Eraser(read, differences, examples.mean(axis=0))


def _mean_differences(classes: list[Floats]) -> Floats:
    means = np.array([examples.mean(axis=0) for examples in classes])
    return means[1:] - means[0]


def _typical_length(classes: list[Floats]) -> float:
    return float(np.linalg.norm(np.vstack(classes), axis=1).mean())


def _span(rows: Floats, scale: float) -> Floats:
    """An orthonormal basis of the rows, without what is only rounding at this scale."""
    _, singular_values, components = np.linalg.svd(rows, full_matrices=False)
    return components[singular_values > ROUNDING * scale]

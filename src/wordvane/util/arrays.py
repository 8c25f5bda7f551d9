"""Array types and the small array helpers that every layer shares."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Array = TypeVar("Array", bound=NDArray[Any])

_BLOCK_CELLS = 1 << 22


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Cut `rows` into slices small enough that a temporary copy of one costs little."""
    step = max(1, _BLOCK_CELLS // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def row_norms(matrix: Floats) -> Floats:
    """Each row's length, as float32 for float32 rows. Not finite where the row is not."""
    squares = np.einsum("ij,ij->i", matrix, matrix)
    norms = np.sqrt(squares)
    # Squares of very large or very small values leave float32's range; those rows are redone.
    extreme = np.flatnonzero(~((squares > 1e-30) & (squares < 1e30)))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in row_blocks(len(extreme), matrix.shape[1]):
            norms[extreme[block]] = np.linalg.norm(matrix[extreme[block]].astype(float), axis=1)
    return norms


def inverse(norms: Floats) -> Floats:
    """1 / norms, and 0 for a zero vector, whose cosine with anything is then 0."""
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > np.finfo(norms.dtype).tiny)


def unit_rows(matrix: Floats) -> Floats:
    """A copy with each row at unit length. Zero rows stay zero."""
    return matrix * inverse(row_norms(matrix))[:, None]


def read_only(array: Array) -> Array:
    """A view that cannot be written through."""
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view  # type: ignore[return-value]

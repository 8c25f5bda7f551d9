"""Principal components of word vectors."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordvane.util.arrays import Floats, row_blocks
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.vocabulary import Case, Word


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Projection(TabularResult):
    """Words on a plane: `coords`, (n, 2), is their vectors less `mean`, along `components`, (2, d).

    `explained` is the share of the words' variance that each of the two components holds.
    """

    words: Sequence[str]
    coords: Floats
    components: Floats
    mean: Floats
    singular_values: Floats
    explained: tuple[float, float]
    substituted: dict[str, str]

    def records(self) -> Iterator[Row]:
        for word, (x, y) in zip(self.words, self.coords, strict=True):
            yield {"word": word, "x": float(x), "y": float(y)}

    def summary(self) -> str:
        return (
            f"{len(self.words):,} words on two principal components, "
            f"which hold {sum(self.explained):.0%} of their variance"
        )


def project(
    vectors: Vectors, words: Iterable[Word] | None = None, *, case: Case = "auto"
) -> Projection:
    """Place words, by default all, on the first two principal components of their own vectors.

    Each component's entry of largest magnitude is positive, so a picture never flips by chance.

    >>> project(Vectors(["a", "b"], [[0, 1], [4, 1]])).coords[:, 0].tolist()
    [-2.0, 2.0]
    """
    found = data_of(vectors).select(words, case)
    coords, components, mean, singular_values = principal_components(found.matrix)
    total = float(np.square(singular_values).sum())
    first, second = (np.square(coords).sum(axis=0) / total).tolist() if total else (0.0, 0.0)
    return Projection(
        found.words, coords, components, mean, singular_values, (first, second), found.substituted
    )


def principal_components(matrix: Floats, count: int = 2) -> tuple[Floats, Floats, Floats, Floats]:
    """The coordinates, components, mean and singular values of some rows, in float64.

    Components past the smaller of the matrix's two sizes are zero.
    """
    rows, dim = matrix.shape
    mean = matrix.mean(axis=0, dtype=np.float64)
    blocks = list(row_blocks(rows, dim))
    if len(blocks) == 1 or rows <= dim:
        _, singular_values, axes = np.linalg.svd(matrix - mean, full_matrices=False)
    else:  # the scatter matrix is small, and needs no centred copy of every row
        scatter = np.zeros((dim, dim))
        for block in blocks:
            centered = matrix[block] - mean
            scatter += centered.T @ centered
        variances, columns = np.linalg.eigh(scatter)
        singular_values, axes = np.sqrt(np.maximum(variances[::-1], 0)), columns.T[::-1]
    components = np.zeros((count, dim))
    components[: len(axes)] = axes[:count]
    largest = components[np.arange(count), np.abs(components).argmax(axis=1)]
    components[largest < 0] *= -1
    coords = np.concatenate([(matrix[block] - mean) @ components.T for block in blocks])
    return coords, components, mean, singular_values

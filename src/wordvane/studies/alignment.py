"""Rotating one set of vectors onto another."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.vectors.core import Vectors, data_of, require_vectors, with_fields
from wordvane.vectors.vocabulary import Case, Word


def align(
    vectors: Vectors, to: Vectors, *, words: Iterable[Word] | None = None, case: Case = "auto"
) -> Vectors:
    """Rotate `vectors` so that their words lie as near as they can to the same words in `to`.

    This is orthogonal Procrustes, fitted on the shared words at unit length, or on the anchors
    `words`. Every word is rotated, and no length or cosine within `vectors` changes.

    >>> turned = Vectors(["a", "b", "c"], [[0, 1], [-1, 0], [-3, 4]])
    >>> align(turned, to=Vectors(["a", "b"], [[1, 0], [0, 1]]))["c"].tolist()
    [4.0, 3.0]
    """
    require_same_dim(vectors, to)
    if words is None:
        _, (rows, target_rows) = shared_words([vectors, to])
    else:
        anchors = data_of(vectors).select(words, case).words
        rows, target_rows = (
            data_of(v).require(anchors, case, compose=False).rows for v in (vectors, to)
        )
    warn_if_few_anchors(len(rows), vectors.dim)
    rotation = procrustes(vectors.matrix, to.matrix, rows, target_rows)
    subwords = data_of(vectors).subwords
    return with_fields(
        vectors,
        matrix=vectors.matrix @ rotation,
        context=None if vectors.context is None else vectors.context @ rotation,
        subwords=subwords and dataclasses.replace(subwords, table=subwords.table @ rotation),
        metadata=vectors.metadata | {"alignment": {"method": "procrustes", "anchors": len(rows)}},
    )


def procrustes(source: Floats, target: Floats, rows: Integers, target_rows: Integers) -> Floats:
    """The orthogonal R that minimises ‖SR − T‖ for unit rows S and T: UVᵀ, where UΣVᵀ = SᵀT."""
    products = np.zeros((source.shape[1], target.shape[1]))
    for block in row_blocks(len(rows), source.shape[1]):
        products += unit_rows(source[rows[block]]).T @ unit_rows(target[target_rows[block]])
    u, _, vt = np.linalg.svd(products)
    return (u @ vt).astype(np.float32)


def shared_words(models: Sequence[Vectors]) -> tuple[list[str], list[Integers]]:
    """The words that every model has, in the first one's order, and their rows in each."""
    words = list(models[0].words)
    for model in models[1:]:
        words = list(filter(data_of(model).vocabulary.rows.__contains__, words))
    if not words:
        firsts = "; ".join(quoted(model.words[:3]) for model in models[:4])
        raise WordvaneError(
            "The vectors have no shared words. Check that they were tokenized alike; "
            f"their first words are {firsts}."
        )
    return words, [
        np.array([data_of(model).vocabulary.rows[word] for word in words]) for model in models
    ]


def require_same_dim(first: Vectors, second: Vectors) -> None:
    if require_vectors(first).dim != require_vectors(second).dim:
        raise WordvaneError(
            f"The vectors have different dimensions, {first.dim} and {second.dim}, so no rotation "
            "takes one to the other. Train both with the same dim."
        )


def warn_if_few_anchors(count: int, dim: int) -> None:
    if count < dim:
        warn(
            f"Only {count:,} shared words fix a rotation in {dim} dimensions, so they will seem "
            "closer than they are. Use more words or fewer dimensions."
        )

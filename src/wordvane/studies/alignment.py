"""Rotating one set of vectors onto another."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_pairs, as_words
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.vectors.core import Vectors, data_of, require_vectors, with_fields
from wordvane.vectors.vocabulary import Case


def align(
    vectors: Vectors,
    to: Vectors,
    *,
    words: Any = None,
    pairs: Any = None,
    case: Case = "auto",
    encoding: str | None = None,
) -> Vectors:
    """Rotate `vectors` so that their words lie as near as they can to the same words in `to`.

    This is orthogonal Procrustes, fitted on the shared words at unit length, or on the anchors
    `words`. Every word is rotated, and no length or cosine within `vectors` changes.

    Across languages, the anchors are `pairs` of a word of `vectors` and its translation in `to`:
    a list, a dict, a table or a file. A pair that lacks a vector is left out.

    >>> turned = Vectors(["a", "b", "c"], [[0, 1], [-1, 0], [-3, 4]])
    >>> align(turned, to=Vectors(["a", "b"], [[1, 0], [0, 1]]))["c"].tolist()
    [4.0, 3.0]
    """
    require_same_dim(vectors, to)
    if pairs is not None:
        if words is not None:
            raise WordvaneError("Give the anchors as words or as pairs, not both.")
        rows, target_rows = _paired_rows(vectors, to, as_pairs(pairs, encoding=encoding), case)
    elif words is None:
        _, (rows, target_rows) = shared_words([vectors, to])
    else:
        listed = as_words(words, vocabulary=vectors.words, case=case, encoding=encoding)
        anchors = data_of(vectors).select(listed, case).words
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


def _paired_rows(
    vectors: Vectors, to: Vectors, pairs: list[tuple[str, str]], case: Case
) -> Integers:
    """The rows of the distinct pairs that both sides have, (2, pairs)."""

    def known(first: Vectors, second: Vectors) -> list[tuple[int, int]]:
        own, other = (
            data_of(side).match([pair[at] for pair in pairs], case, zero=False)
            for at, side in enumerate((first, second))
        )
        a, b = (dict(zip(each.words, each.rows.tolist(), strict=True)) for each in (own, other))
        return [(a[x], b[y]) for x, y in pairs if x in a and y in b]

    rows = known(vectors, to)
    if lost := len(pairs) - len(rows):
        swap = " They seem to be the wrong way round." * (len(known(to, vectors)) > len(rows))
        fault = f"{lost:,} of the {len(pairs):,} pairs have a word that the vectors lack"
        if not rows:
            raise WordvaneError(f"{fault}, so nothing fixes the rotation.{swap}")
        warn(f"{fault}, and are left out.{swap}")
    return np.unique(rows, axis=0).T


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
    for data in map(data_of, models):
        # Historical vectors often have a row of zeros for a word that a period lacks.
        rows, present = data.vocabulary.rows, (data.norms > 0).tolist()
        words = [word for word in words if word in rows and present[rows[word]]]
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


def warn_if_few_anchors(count: int, dim: int) -> list[str]:
    """Returns the warning too, for a methods paragraph."""
    if count >= dim:
        return []
    fault = (
        f"Only {count:,} shared words fix a rotation in {dim} dimensions, so they seem closer "
        "than they are."
    )
    warn(f"{fault} Use more words or fewer dimensions.")
    return [fault]

"""Neighbour queries: the forms that they may take, and asking many at once."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.search import Neighbor, nearest
from wordvane.vectors.vocabulary import Case, Word

Query = Word | Floats | Sequence[float]


def listed_queries(queries: Query | Iterable[Query] | None) -> list[Any]:
    """A list of words and vectors, where a lone word or float array stands for a list of one."""
    if queries is None:
        return []
    is_vector = isinstance(queries, np.ndarray) and queries.ndim == 1 and queries.dtype.kind == "f"
    if is_vector or isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        return [queries]
    return list(queries)


def query_vector(query: Iterable[Any], dim: int) -> Floats:
    """A query that is not a word, as `dim` finite numbers."""
    try:
        vector = np.asarray(query)
    except ValueError:  # ragged
        vector = np.asarray(None)
    if vector.dtype.kind not in "iuf":
        raise WordvaneError(
            "A query is one word or one vector. For several words, use positive=[...] "
            "or neighbors_batch."
        )
    if vector.shape != (dim,):
        raise WordvaneError(f"A query vector must have the shape ({dim},), not {vector.shape}.")
    if not np.isfinite(vector).all():
        raise WordvaneError("The query vector holds NaN or infinity.")
    return vector


def ranked_neighbors(
    data: VectorData, query: Floats, k: int, excluded: list[int], among: Integers | None
) -> list[Neighbor]:
    """The `k` best words for one query in the form that `nearest` takes."""
    k, exclude = whole_number("k", k), np.array([excluded], np.int64)
    rows, scores = nearest(data.matrix, data.norms, query, k, exclude=exclude, among=among)
    ranked = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
    return [Neighbor(data.words[row], score) for row, score in ranked if score > -np.inf]


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class NeighborBatch(TabularResult):
    """The neighbours of many words: `indices` into the vocabulary, and `similarities`, (n, k)."""

    words: Sequence[str]
    indices: Integers
    similarities: Floats
    _vocabulary: Sequence[str]

    def rows(self) -> list[Row]:
        """One record for each word and rank."""
        return list(self._iter_rows())

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the words that `indices` stand for as `neighbors`."""
        data = super().to_dict()
        return data | {"neighbors": [[self._vocabulary[i] for i in row] for row in data["indices"]]}

    def _iter_rows(self) -> Iterator[Row]:
        for at, word in enumerate(self.words):
            found = zip(self.indices[at].tolist(), self.similarities[at].tolist(), strict=True)
            for rank, (index, similarity) in enumerate(found, 1):
                neighbor = self._vocabulary[index]
                yield {"word": word, "rank": rank, "neighbor": neighbor, "similarity": similarity}

    def _preview(self) -> tuple[list[Row], int]:
        return list(islice(self._iter_rows(), 20)), self.indices.size

    def _summary(self) -> str:
        return f"The {self.indices.shape[1]} nearest neighbours of {len(self.words):,} words"


class BatchSearch:
    """A search for the neighbours of many words, to run whole or a block at a time."""

    def __init__(
        self,
        data: VectorData,
        words: Iterable[Word] | None,
        k: int,
        among_words: Iterable[Word] | None,
        case: Case,
    ) -> None:
        asked, k = data.select(words, case), whole_number("k", k)
        among, norms = data.candidates(among_words, case), data.norms
        self.data, self.norms, self.asked, self.among = data, norms, asked, among
        is_candidate = asked.rows >= 0 if among is None else np.isin(asked.rows, among)
        candidates = len(norms) if among is None else len(among)
        self.k = min(k, candidates - int(is_candidate.any()))

    def blocks(self) -> Iterator[tuple[slice, NeighborBatch]]:
        """Some words' places and their neighbours at a time, so that an export needs no memory."""
        matrix, asked = self.data.matrix, self.asked
        # Blocks of at most 4,096 words keep an export's first rows from being long in coming.
        for block in row_blocks(len(asked.words), max(matrix.shape[1], self.k, 1024)):
            queries, own = unit_rows(asked.matrix[block]), asked.rows[block, None]
            found = nearest(matrix, self.norms, queries, self.k, exclude=own, among=self.among)
            yield block, NeighborBatch(asked.words[block], *found, self.data.words)

    def whole(self) -> NeighborBatch:
        shape = (len(self.asked.words), self.k)
        require_memory(12 * shape[0] * shape[1], "These neighbours", "Ask for fewer.")
        indices, cosines = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for block, batch in self.blocks():
            indices[block], cosines[block] = batch.indices, batch.similarities
        return NeighborBatch(self.asked.words, indices, cosines, self.data.words)

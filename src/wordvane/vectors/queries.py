"""Neighbour queries: the forms that they may take, and asking many at once."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_list, as_words
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.search import Candidates, Neighbor, as_cosines
from wordvane.vectors.vocabulary import CASES, Case, Word
from wordvane.vectors.word_list_cache import WordList

Query = Word | Floats | Sequence[float]


def listed_queries(queries: Any, data: VectorData, case: Case) -> list[Any]:
    """Whatever holds words, or a list of words and vectors. A float array is one vector."""
    if isinstance(queries, np.ndarray) and queries.ndim == 1 and queries.dtype.kind == "f":
        return [queries]
    listed = [] if queries is None else as_list(queries)
    if listed and any(as_list(query) is not None for query in listed):
        return [getattr(query, "word", query) for query in listed]
    return as_words(queries if listed is None else listed, vocabulary=data.words, case=case)


def query_vector(query: Iterable[Any], data: VectorData) -> Floats:
    """A query that is not a word, as finite numbers, one for each dimension."""
    dim = data.matrix.shape[1]
    try:
        vector = np.asarray(query)
    except ValueError:  # ragged
        vector = np.asarray(None)
    if vector.dtype.kind not in "iuf":
        raise WordvaneError(
            "A query is one word or one vector. For several words, use positive=[...] "
            "or neighbors_batch."
        )
    if vector.dtype.kind != "f" and vector.ndim == 1 and _are_ids(vector, data):
        raise WordvaneError(
            "These integers look like ids, and a query is one word or one vector. For several "
            "ids, use positive=[...], neighbors_batch or recommend. Give a vector as floats."
        )
    if vector.shape != (dim,):
        raise WordvaneError(f"A query vector must have the shape ({dim},), not {vector.shape}.")
    if not np.isfinite(vector).all():
        raise WordvaneError("The query vector holds NaN or infinity.")
    return vector


def _are_ids(numbers: Integers, data: VectorData) -> bool:
    is_known = data.vocabulary.find_all(list(map(str, numbers.tolist())), "exact") >= 0
    sample = data.words[:: 1 + len(data.words) // 100]
    has_ids = 2 * sum(word.isdigit() for word in sample) > len(sample)
    return bool(is_known.any() if has_ids else is_known.all() and len(set(numbers)) == len(numbers))


def _candidates(data: VectorData, among: WordList | Integers | None) -> Candidates:
    if isinstance(among, WordList):
        return among.narrow(data.by_cosine)
    return data.by_cosine if among is None else data.by_cosine.among(among)


def ranked_neighbors(
    data: VectorData,
    query: Floats,
    k: int,
    excluded: Integers | list[int],
    among: WordList | Integers | None,
) -> list[Neighbor]:
    """The `k` best words for one query in the form that `Candidates.best` takes."""
    k, exclude = whole_number("k", k), [np.asarray(excluded, np.int64)]
    if not query.any():
        raise WordvaneError("The query adds up to a vector of zeros, which has no neighbours.")
    rows, scores = _candidates(data, among).best(query, k, exclude)
    scores = as_cosines(scores) if query.ndim == 2 else scores
    ranked = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
    return [Neighbor(data.words[row], score) for row, score in ranked if score > -np.inf]


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class NeighborBatch(TabularResult):
    """The neighbours of many words: `indices` into the vocabulary, and `similarities`, (n, k).

    When all words are asked for, those whose vector is zero are `missing`, and have indices of -1.
    """

    words: Sequence[str]
    indices: Integers
    similarities: Floats
    _vocabulary: Sequence[str]
    missing: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the words that `indices` stand for as `neighbors`."""
        data = super().to_dict()
        neighbors = [[self._vocabulary[i] for i in row if i >= 0] for row in data["indices"]]
        return data | {"neighbors": neighbors}

    def records(self) -> Iterator[Row]:
        """One record for each word and rank."""
        for at in np.flatnonzero((self.indices >= 0).all(axis=1)).tolist():
            word = self.words[at]
            found = zip(self.indices[at].tolist(), self.similarities[at].tolist(), strict=True)
            for rank, (index, similarity) in enumerate(found, 1):
                neighbor = self._vocabulary[index]
                yield {"word": word, "rank": rank, "neighbor": neighbor, "similarity": similarity}

    def summary(self) -> str:
        return f"The {self.indices.shape[1]} nearest neighbours of {len(self.words):,} words"


class BatchSearch:
    """A search for the neighbours of many words, to run whole or a block at a time."""

    def __init__(
        self,
        data: VectorData,
        words: Iterable[Word] | None,
        k: int,
        among: Iterable[Word] | None,
        case: Case,
    ) -> None:
        if words is None:  # The table itself, and no copy of it.
            one_of("case", case, CASES)
            self.words, self.matrix = list(data.words), data.matrix
            self.rows: Integers = np.arange(len(data.words))
        else:
            asked = data.select(words, case)
            self.words, self.matrix, self.rows = asked.words, asked.matrix, asked.rows
        self.data, self.candidates = data, _candidates(data, data.required_list(among, case))
        rows = self.candidates.open_rows()
        self.k = min(whole_number("k", k), len(rows) - int(np.isin(self.rows, rows).any()))

    def blocks(self) -> Iterator[tuple[slice, NeighborBatch]]:
        """Some words' places and their neighbours at a time, so that an export needs no memory."""
        # Blocks of at most 4,096 words keep an export's first rows from being long in coming.
        for block in row_blocks(len(self.words), max(self.matrix.shape[1], self.k, 1024)):
            words, queries = self.words[block], unit_rows(self.matrix[block])
            indices, scores = self.candidates.best(queries, self.k, self.rows[block, None])
            zero = np.flatnonzero(~queries.any(axis=1))
            indices[zero], scores[zero] = -1, 0
            missing = tuple(words[at] for at in zero)
            yield block, NeighborBatch(words, indices, as_cosines(scores), self.data.words, missing)

    def whole(self) -> NeighborBatch:
        shape, missing = (len(self.words), self.k), list[str]()
        require_memory(12 * shape[0] * shape[1], "These neighbours", "Ask for fewer.")
        indices, cosines = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for block, batch in self.blocks():
            indices[block], cosines[block] = batch.indices, batch.similarities
            missing += batch.missing
        return NeighborBatch(self.words, indices, cosines, self.data.words, tuple(missing))

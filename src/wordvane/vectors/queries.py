"""Neighbour queries: the forms that they may take, and asking one or many."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_list, as_word
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import Matches, VectorData
from wordvane.vectors.search import Candidates, Neighbor, as_cosines
from wordvane.vectors.vocabulary import Case, Word

Query = Word | Floats | Sequence[float]


def listed_queries(queries: Any, data: VectorData, case: Case) -> list[Any]:
    """Whatever holds words, or a list of words and vectors. A float array is one vector."""
    if isinstance(queries, np.ndarray) and queries.ndim == 1 and queries.dtype.kind == "f":
        return [queries]
    listed = [] if queries is None else as_list(queries)
    if listed is not None and (not listed or any(as_list(each) is not None for each in listed)):
        return [getattr(query, "word", query) for query in listed]
    return data.word_lists.listed(queries if listed is None else listed, case)


def unit_queries(queries: list[Query], data: VectorData, case: Case) -> tuple[Floats, Integers]:
    """Unit vectors for words or vectors, and the row of each, or -1 for a vector."""
    vectors, rows = [], np.full(len(queries), -1)
    for at, query in enumerate(queries):
        if isinstance(query, str) or not isinstance(query, Iterable):
            found = data.require(as_word(query), case)
            vectors.append(found.matrix[0])
            rows[at] = found.rows[0]
        else:
            vectors.append(_query_vector(query, data))
    return unit_rows(np.array(vectors, np.float64)), rows


def _query_vector(query: Iterable[Any], data: VectorData) -> Floats:
    dim, several = data.matrix.shape[1], "use positive=[...], neighbors_batch or recommend"
    try:
        vector = np.asarray(query)
    except ValueError:  # ragged
        vector = np.asarray(None)
    if vector.dtype.kind not in "iuf":
        raise WordvaneError(f"A query is one word or one vector. For several words, {several}.")
    if vector.dtype.kind != "f" and _are_ids(vector.ravel().tolist(), data):
        raise WordvaneError(
            f"These integers look like ids. For several ids, {several}. Give a vector as floats."
        )
    if vector.shape != (dim,):
        raise WordvaneError(f"A query vector must have the shape ({dim},), not {vector.shape}.")
    if not np.isfinite(vector).all():
        raise WordvaneError("The query vector holds NaN or infinity.")
    return vector


def _are_ids(numbers: list[int], data: VectorData) -> bool:
    """Among items, one known id tells. Among words, 0 and 1 may be known and still a vector."""
    known = {number for number in numbers if str(number) in data.vocabulary.rows}
    sample = data.words[:: 1 + len(data.words) // 100]
    has_ids = 2 * sum(map(str.isdigit, sample)) > len(sample)
    return bool(known) and (has_ids or len(known) == len(numbers))


def ranked_neighbors(
    data: VectorData, query: Floats, k: int, excluded: Integers, among: Candidates
) -> list[Neighbor]:
    """The `k` best words for one query in the form that `Candidates.best` takes."""
    if not query.any():
        raise WordvaneError("The query adds up to a vector of zeros, which has no neighbours.")
    rows, scores = among.best(query, whole_number("k", k), [excluded])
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
        for at in np.flatnonzero((self.indices >= 0).all(axis=1)).tolist():
            word = self.words[at]
            found = zip(self.indices[at].tolist(), self.similarities[at].tolist(), strict=True)
            for rank, (index, similarity) in enumerate(found, 1):
                neighbor = self._vocabulary[index]
                yield {"word": word, "rank": rank, "neighbor": neighbor, "similarity": similarity}

    def summary(self) -> str:
        return f"The {self.indices.shape[1]} nearest neighbours of {len(self.words):,} words"


def neighbor_batch(data: VectorData, asked: Matches, k: int, among: Candidates) -> NeighborBatch:
    open_rows = among.open_rows()
    k = min(whole_number("k", k), len(open_rows) - int(np.isin(asked.rows, open_rows).any()))
    shape, missing = (len(asked.words), k), list[str]()
    require_memory(12 * shape[0] * k, "These neighbours", "Ask for fewer.")
    indices, cosines = np.empty(shape, np.int64), np.empty(shape, np.float32)
    for block in row_blocks(shape[0], max(asked.matrix.shape[1], k, 1024)):
        queries = unit_rows(asked.matrix[block])
        indices[block], cosines[block] = among.best(queries, k, asked.rows[block, None])
        zero = block.start + np.flatnonzero(~queries.any(axis=1))
        indices[zero], cosines[zero] = -1, 0
        missing += [asked.words[at] for at in zero]
    return NeighborBatch(asked.words, indices, as_cosines(cosines), data.words, tuple(missing))


def neighbor_records(data: VectorData, words: Any, k: int, among: Any, case: Case) -> Iterator[Row]:
    """The records of a batch as they are found, so that an export needs no memory."""
    asked, candidates = data.select(words, case), data.candidates(among, case)
    for block in row_blocks(len(asked.words), max(k, 1024)):
        some = asked.take(list(range(block.start, block.stop)))
        yield from neighbor_batch(data, some, k, candidates).records()

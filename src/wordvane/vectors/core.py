"""Words with their vectors, and the queries on them."""

import copy
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_word
from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, read_only, unit_rows
from wordvane.util.citations import references, rendered
from wordvane.util.validation import one_of
from wordvane.vectors import queries, recommending
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_ranking import Ranker, best_ranker
from wordvane.vectors.item_table import ItemTable, take_items
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.queries import NeighborBatch, Query
from wordvane.vectors.recommending import Recommendation, RecommendationBatch
from wordvane.vectors.search import METHODS, Neighbor, analogy_queries
from wordvane.vectors.vocabulary import Case, Word


@public
class Vectors:
    """An immutable table of words and their float32 vectors. `matrix` is copied.

    >>> vectors = Vectors(["cat", "dog", "fig"], [[1, 0], [1, 1], [-1, 0]])
    >>> vectors.neighbors("cat", k=1)[0].word
    'dog'
    """

    def __init__(
        self, words: Iterable[Word], matrix: ArrayLike, *, counts: ArrayLike | None = None
    ) -> None:
        self._data = VectorData.copied(words, matrix, counts).checked()

    @property
    def words(self) -> Sequence[str]:
        """The vocabulary, in the order of the rows."""
        return self._data.vocabulary.words

    @property
    def matrix(self) -> Floats:
        """The read-only (words, dimensions) float32 table. Give Faiss a copy, since it writes."""
        return read_only(data_of(self).matrix)

    @property
    def dim(self) -> int:
        """The number of dimensions."""
        return int(self._data.matrix.shape[1])

    @property
    def counts(self) -> Integers | None:
        """Each word's frequency in the corpus, if known."""
        counts = self._data.verified().counts
        return None if counts is None else read_only(counts)

    @property
    def context(self) -> Floats | None:
        """The output table, if training kept it."""
        context = data_of(self).context
        return None if context is None else read_only(context)

    @property
    def metadata(self) -> dict[str, Any]:
        """A copy of the record of how the vectors were made."""
        return copy.deepcopy(dict(self._data.metadata))

    @property
    def methods(self) -> str:
        """A paragraph for a paper on how the vectors were made."""
        return rendered(" ".join(vector_sentences(self._data)))

    @property
    def citations(self) -> list[str]:
        """The references for `methods`."""
        return references(vector_sentences(self._data))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        is_word = isinstance(word, str | int | np.integer) and not isinstance(word, bool)
        return is_word and self._data.vocabulary.exact(as_word(word)) is not None

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """One word's vector, or a row for each of several. Subwords compose unknown words."""
        found = self._data.require(words, "exact", zero=True)
        self._data.verify_rows(found)
        return found.matrix[0] if isinstance(words, str | int | np.integer) else found.matrix

    def __deepcopy__(self, memo: object) -> "Vectors":
        return self  # A grid search would otherwise copy the matrix for every fit.

    def __getstate__(self) -> dict[str, Any]:
        return self._data.to_state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._data = VectorData.from_state(state)

    def __repr__(self) -> str:
        pieces = ", with subwords" if self._data.subwords else ""
        kind = "" if self._data.matrix.dtype == np.float32 else f" of {self._data.matrix.dtype}"
        taught = ""
        if record := self._data.metadata.get("distillation"):
            cosine = record["held_out"]["cosine"]
            taught = f", distilled with a held-out cosine of {cosine:.3f} to the teacher"
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions{kind}{pieces}{taught}>"

    def index(self, word: Word) -> int:
        """The row of exactly this word."""
        row = self._data.vocabulary.exact(as_word(word))
        if row is None:
            raise self._data.vocabulary.unknown(as_word(word))
        return row

    def subset(self, words: Iterable[Word], *, case: Case = "auto") -> "Vectors":
        """The vectors of these words alone, in the order given."""
        listed = self._data.word_lists.listed(words, case)
        rows = self._data.require(listed, case, compose=False, zero=True).rows
        taken, record = take_rows(self, list(dict.fromkeys(rows.tolist()))), self._data.metadata
        original = record.get("subset", {}).get("original_words", len(self))
        record = {**record, "subset": {"words": len(taken), "original_words": original}}
        return from_data(dataclasses.replace(taken._data, metadata=record))

    def similarity(self, first: Query, second: Query, *, case: Case = "auto") -> float:
        """The cosine of two words or vectors. A word whose vector is zero counts as unknown."""
        a, b = queries.unit_queries([first, second], self._data.verified(), case)[0]
        return float(np.clip(a @ b, -1, 1))

    def neighbors(
        self,
        query: Query | None = None,
        k: int = 10,
        *,
        positive: Iterable[Query] = (),
        negative: Iterable[Query] = (),
        exclude: Iterable[Word] | None = None,
        among: Iterable[Word] | None = None,
        case: Case = "auto",
    ) -> list[Neighbor]:
        """The `k` words nearest by cosine to a word or vector, leaving out the words asked for.

        `positive` and `negative` add and subtract more words or vectors, each at unit length.
        `exclude` leaves more words out, and `among` limits the answers to some words.
        """
        data = self._data.verified()
        added = ([] if query is None else [query]) + queries.listed_queries(positive, data, case)
        terms = added + queries.listed_queries(negative, data, case)
        if not terms:
            raise WordvaneError("Give a word or a vector to find the neighbours of.")
        units, rows = queries.unit_queries(terms, data, case)
        target = unit_rows((units[: len(added)].sum(0) - units[len(added) :].sum(0))[None])
        if exclude is not None:
            rows = np.append(rows, data.word_lists.look_up(exclude, case, "exclude").rows)
        return queries.ranked_neighbors(data, target, k, rows, data.candidates(among, case))

    def neighbors_batch(
        self,
        words: Iterable[Word] | None = None,
        k: int = 10,
        *,
        among: Iterable[Word] | None = None,
        case: Case = "auto",
    ) -> NeighborBatch:
        """The neighbours of many words, by default all, far faster than one at a time.

        If some word has fewer than `k` candidates, every word gets that many.
        """
        data = self._data.verified()
        asked = data.select(words, case)
        return queries.neighbor_batch(data, asked, k, data.candidates(among, case))

    def analogy(
        self,
        a: Query,
        b: Query,
        c: Query,
        k: int = 1,
        *,
        method: str = "add",
        keep_inputs: bool = False,
        among: Iterable[Word] | None = None,
        case: Case = "auto",
    ) -> list[Neighbor]:
        """`a` is to `b` as `c` is to what? By 3CosAdd (`"add"`) or 3CosMul (`"mul"`).

        Published scores leave the three inputs out of the answers, which can manufacture a
        stereotype; `keep_inputs` allows them.
        """
        data = self._data.verified()
        units, rows = queries.unit_queries([a, b, c], data, case)
        query = analogy_queries(units[None], one_of("method", method, METHODS))
        excluded = rows[:0] if keep_inputs else rows
        return queries.ranked_neighbors(data, query, k, excluded, data.candidates(among, case))

    def recommend(
        self,
        history: Word | Iterable[Word],
        k: int = 10,
        *,
        exclude: Iterable[Word] | None = (),
        among: Iterable[Word] | None = None,
        weights: ArrayLike | None = None,
        repeats: bool = False,
        case: Case = "auto",
    ) -> Recommendation:
        """The `k` items likeliest to come next after a history, which is given oldest first.

        Unknown items are skipped, and a history with none known gets the most popular. Vectors
        without an output table or counts rank by cosine, with a warning.

        Args:
            exclude: More items to leave out: a list, or every row of a file or table.
            among: The only items to choose from, likewise.
            weights: One for each item of the history. They multiply the weights for its age.
            repeats: The history's own items are answers too, and come first, commonest first.
        """
        words = recommending.as_history(history, self._data.verified(), case)
        shares = None if weights is None else [weights]
        one = recommending.batch(self._ranker, [words], k, exclude, among, shares, repeats, case)
        items, method = one.items[0], "popular" if one.popular[0] else self._ranker.method
        scores = one.scores[0, : len(items)].tolist()
        return Recommendation(items, scores, method, one.missing, one.substituted)

    def recommend_batch(
        self,
        histories: Iterable[Iterable[Word]],
        k: int = 10,
        *,
        exclude: Iterable[Word] | Iterable[Iterable[Word]] | None = None,
        among: Iterable[Word] | None = None,
        weights: Iterable[ArrayLike] | None = None,
        repeats: bool = False,
        case: Case = "auto",
    ) -> RecommendationBatch:
        """`recommend` for many histories, far faster than one at a time.

        `exclude` is a list for each history, or one list for all. `weights` has a list for each.
        """
        ranker = self._ranker
        return recommending.batch(ranker, histories, k, exclude, among, weights, repeats, case)

    def seen_with(self, items: Word | Iterable[Word], *, case: Case = "auto") -> list[str]:
        """The items to which `recommend` gives a bonus after these. For an approximate index."""
        data = self._data.verified()
        if (table := ItemTable.stored_in(data.item_arrays)) is None:
            return []
        rows = data.vocabulary.find_all(data.word_lists.listed(items, case, "items"), case)
        partners = table.partners[table.pairs_of(rows[rows >= 0])[2]]
        return [data.words[row] for row in np.unique(partners).tolist()]

    def embed(
        self,
        texts: str | Iterable[str | Sequence[Word]],
        *,
        weighting: str = "mean",
        case: Case = "auto",
    ) -> Floats:
        """A vector for each text or token list: the `"mean"` of its words' vectors, or their
        `"frequency"`-weighted mean, in which common words count less.

        `texts` is a string, a list of strings or token lists, or one column of a table.
        """
        from wordvane.vectors.text_vectors import embed_texts  # which a query need not wait for

        return embed_texts(texts, self._data.verified(), weighting, case)

    @cached_property
    def _ranker(self) -> Ranker:
        return best_ranker(self._data.verified())


def data_of(vectors: Vectors) -> VectorData:
    """The arrays, records and lookups of some vectors: the inner layers' one way to reach them.

    The first call tests a mapped file's checksum, so that no measurement rests on a damaged one.
    """
    return stored_data_of(vectors).as_float32()


def stored_data_of(vectors: Vectors) -> VectorData:
    """Like `data_of`, but tables that `shrink` made smaller stay so. For queries and files."""
    return require_vectors(vectors)._data.verified()


def from_data(data: VectorData) -> Vectors:
    """Wrap distinct words and float32 arrays without copying them."""
    vectors = Vectors.__new__(Vectors)
    vectors._data = data.checked()
    return vectors


def with_fields(vectors: Vectors, **changes: Any) -> Vectors:
    """New vectors that differ in some fields of `VectorData`."""
    if "matrix" in changes:
        changes = {"stored_norms": None, "check_file": None} | changes
    return from_data(dataclasses.replace(data_of(vectors), **changes))


def take_rows(vectors: Vectors, rows: Integers | Sequence[int]) -> Vectors:
    """New vectors of only these rows, in this order."""
    data = stored_data_of(vectors)
    arrays = {name: getattr(data, name) for name in ("matrix", "counts", "context")}
    taken = {name: array.take(rows, axis=0) for name, array in arrays.items() if array is not None}
    taken["item_arrays"] = take_items(data.item_arrays, np.asarray(rows, np.int64))
    words = [data.words[row] for row in rows]
    return from_data(dataclasses.replace(data, words=words, stored_norms=None, **taken))


def require_vectors(value: object) -> Vectors:
    """`value`, unless it is a path, gensim's vectors or anything else that is not `Vectors`."""
    if not isinstance(value, Vectors):
        raise WordvaneError(
            f"Expected Vectors, not {type(value).__name__}. "
            "Make them with wordvane.load, wordvane.train or wordvane.from_gensim."
        )
    return value


def composes(vectors: Vectors, unknown: str) -> bool:
    """Whether the option `unknown` asks for words to be made from subwords, which must exist."""
    compose = one_of("unknown", unknown, ("missing", "compose")) == "compose"
    if compose and vectors._data.subwords is None:
        raise WordvaneError("These vectors have no subwords, so no word can be composed.")
    return compose

"""What comes next after a history of items.

Negative sampling teaches the two tables' product the log odds of an item against the noise, which
draws items by count ** noise_exponent. Adding the noise's log back gives the item's own log chance,
up to a constant for each history (Levy and Goldberg 2014).
"""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.search import Candidates, as_cosines
from wordvane.vectors.subwords import mean_rows
from wordvane.vectors.vocabulary import Case, Word, as_words
from wordvane.vectors.word_list_cache import WordList

_METHODS = {
    "next": "by their log chance of coming next, up to a constant",
    "cosine": "by cosine with the history",
    "popular": "by log count, since no item of the history is known",
}


@dataclasses.dataclass(frozen=True, repr=False)
class Recommendation(TabularResult):
    """`items` and their `scores`, best first. `missing` has the history's unknown items.

    `method` is `"next"`, `"cosine"` for vectors without an output table, or `"popular"`.
    """

    items: list[str]
    scores: list[float]
    method: str
    missing: list[str]
    substituted: dict[str, str]

    def records(self) -> list[Row]:
        """One record for each item."""
        ranked = enumerate(zip(self.items, self.scores, strict=True), 1)
        return [{"rank": rank, "item": item, "score": score} for rank, (item, score) in ranked]

    def summary(self) -> str:
        missing = f"\nMissing: {quoted(self.missing)}" if self.missing else ""
        return f"{len(self.items):,} items, {_METHODS[self.method]}{missing}"


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class RecommendationBatch(TabularResult):
    """For each history, `indices` into the vocabulary and their `scores`, both (n, k).

    Where a history has fewer than k items left, its last indices are -1 and their scores -inf.
    `popular` marks the histories with no known item.
    """

    indices: Integers
    scores: Floats
    popular: Any
    missing: list[str]
    substituted: dict[str, str]
    _vocabulary: Sequence[str]

    @property
    def items(self) -> list[list[str]]:
        """The items that `indices` stand for."""
        return [[self._vocabulary[i] for i in row if i >= 0] for row in self.indices.tolist()]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with `items`, and without the padding of short rows."""
        data, items = super().to_dict(), self.items
        for key in ("indices", "scores"):
            data[key] = [row[: len(found)] for row, found in zip(data[key], items, strict=True)]
        return {"items": items} | data

    def records(self) -> Iterator[Row]:
        """One record for each history, numbered from 0, and rank."""
        for history, (indices, scores) in enumerate(zip(self.indices, self.scores, strict=True)):
            for at, index in enumerate(indices[indices >= 0].tolist()):
                item, score = self._vocabulary[index], float(scores[at])
                yield {"history": history, "rank": at + 1, "item": item, "score": score}

    def _row_count(self) -> int:
        return int((self.indices >= 0).sum())

    def summary(self) -> str:
        text = f"The best {self.indices.shape[1]} items for each of {len(self.indices):,} histories"
        if count := int(self.popular.sum()):
            text += f"; the most popular for the {count:,} with no known item"
        return text + (f"\nMissing: {quoted(self.missing)}" if self.missing else "")


class Recommender:
    """Ranks the items of some vectors, and keeps what all its queries share."""

    def __init__(self, data: VectorData) -> None:
        self._data = data
        has_formula = data.context is not None and data.counts is not None
        self.method = "next" if has_formula and data.metadata.get("model") != "glove" else "cosine"

    @cached_property
    def by_popularity(self) -> Candidates:
        """Scores by log count for a query of 1. Without counts, Zipf's law of the rows' order."""
        counts = self._data.counts
        if counts is None:
            return Candidates(-np.log(np.arange(1, len(self._data.words) + 1, dtype="f"))[:, None])
        return Candidates(np.log(np.maximum(counts, 1)).astype(np.float32)[:, None])

    @cached_property
    def _by_history(self) -> Candidates:
        data = self._data
        if self.method == "cosine" or data.context is None:
            return data.by_cosine
        exponent = (data.metadata.get("settings") or {}).get("noise_exponent")
        if exponent is None:  # The first release did not record it.
            exponent = default_noise_exponent(data.subwords is not None)
        return Candidates(data.context, None, np.float32(exponent) * self.by_popularity.table[:, 0])

    def recommend(
        self, history: Any, k: int, exclude: Any, among: Any, weights: Any, case: Case
    ) -> Recommendation:
        if isinstance(history, list | tuple) and history and not _is_word(history[0]):
            raise WordvaneError("A history is one list of items. For several, use recommend_batch.")
        words, lists = as_words(history), self._data.recent_lists
        rows = self._data.vocabulary.find_all(words, case)
        excluded = rows if exclude is None else np.append(rows, lists.look_up(exclude, case).rows)
        shares = None if weights is None else _checked_weights(weights, len(words))
        indices, scores, popular = self.rank(
            rows, np.array([len(rows)]), k, [excluded], self._among(among, case), shares
        )
        items = [self._data.words[row] for row in indices[0].tolist() if row >= 0]
        method = "popular" if popular[0] else self.method
        return Recommendation(
            items, scores[0, : len(items)].tolist(), method, *self.not_as_asked(words, rows)
        )

    def recommend_batch(
        self, histories: Any, k: int, exclude: Any, among: Any, weights: Any, case: Case
    ) -> RecommendationBatch:
        words, rows, lengths = self.look_up(histories, case, "histories")
        count, allowed = len(lengths), self._among(among, case)
        require_memory(
            12 * count * min(whole_number("k", k), len(self._data.words)),
            "These items",
            "Ask for fewer.",
        )
        excluded = split_runs(rows, lengths)
        exclude = [] if exclude is None else [exclude] if _is_word(exclude) else list(exclude)
        if not all(map(_is_word, exclude)):
            own = split_runs(
                *self.look_up(_one_each(exclude, count, "exclude"), case, "exclude")[1:]
            )
            excluded = [np.append(*pair) for pair in zip(excluded, own, strict=True)]
        elif exclude:  # One list for all takes its items out of the candidates.
            left = np.arange(len(self._data.words)) if allowed is None else allowed.rows
            left = np.setdiff1d(left, self._data.recent_lists.look_up(exclude, case).rows, True)
            allowed = WordList(None, case, left, [])
        if weights is not None:
            each = map(_checked_weights, _one_each(list(weights), count, "weights"), lengths)
            weights = np.concatenate([np.zeros(0), *each])
        ranked = self.rank(rows, lengths, k, excluded, allowed, weights)
        return RecommendationBatch(*ranked, *self.not_as_asked(words, rows), self._data.words)

    def look_up(self, lists: Any, case: Case, name: str) -> tuple[list[str], Integers, Integers]:
        """The items of all the lists in turn, their rows or -1, and each list's length."""
        if isinstance(lists, Iterable) and not hasattr(lists, "columns"):
            lists = lists.to_pylist() if hasattr(lists, "to_pylist") else lists
            listed = [each if _is_word(each) else as_words(each) for each in lists]
            if not any(map(_is_word, listed)):
                words = list(itertools.chain.from_iterable(listed))
                lengths = np.array(list(map(len, listed)), np.int64)
                return words, self._data.vocabulary.find_all(words, case), lengths
        raise WordvaneError(f'{name} must be lists of items, such as [["tea", "milk"], ["jam"]].')

    def rank(
        self,
        rows: Integers,
        lengths: Integers,
        k: int,
        excluded: Sequence[Integers],
        among: WordList | None = None,
        weights: Floats | None = None,
    ) -> tuple[Integers, Floats, Any]:
        """The best rows and their scores for histories in runs, and which had no known item."""
        if self.method == "cosine" and len(rows):
            warn(
                "These vectors lack word2vec's output table or its counts, so items are ranked by "
                "cosine, which finds similar items and not next ones. Train skip-gram or CBOW "
                "with keep_context=True, and save as .safetensors."
            )
        data, known = self._data, rows >= 0
        if self.method == "cosine":
            known &= data.norms[rows] > 0
        if weights is not None:
            known &= weights > 0
        owners = np.repeat(np.arange(len(lengths)), lengths)
        counts = np.bincount(owners[known], minlength=len(lengths))
        shares = None if weights is None else weights[known]
        means = mean_rows(data.matrix, rows[known], counts, shares)
        k = min(whole_number("k", k), len(data.words if among is None else among.rows))
        indices, scores = np.empty((len(counts), k), np.int64), np.empty((len(counts), k), "f")
        for places, candidates, queries in (
            (np.flatnonzero(counts), self._by_history, means),
            (np.flatnonzero(counts == 0), self.by_popularity, np.ones((len(counts), 1))),
        ):
            if not len(places):
                continue
            is_cosine = candidates is self._by_history and self.method == "cosine"
            asked = unit_rows(queries[places]) if is_cosine else queries[places]
            narrowed = candidates if among is None else among.narrow(candidates)
            indices[places], found = narrowed.best(
                asked, k, [excluded[at] for at in places.tolist()]
            )
            scores[places] = as_cosines(found) if is_cosine else found
        indices[scores == -np.inf] = -1
        return indices, scores, counts == 0

    def not_as_asked(self, words: list[str], rows: Integers) -> tuple[list[str], dict[str, str]]:
        """The missing words, and those that were found under another spelling."""
        found, spellings = dict(zip(words, rows.tolist(), strict=True)), self._data.words
        respelt = {
            w: spellings[row] for w, row in found.items() if row >= 0 and spellings[row] != w
        }
        return [word for word, row in found.items() if row < 0], respelt

    def _among(self, among: Iterable[Word] | None, case: Case) -> WordList | None:
        """Unknown candidates are skipped, since a catalogue usually holds some."""
        found = None if among is None else self._data.recent_lists.look_up(among, case)
        if found and found.missing and not len(found.rows):
            raise WordvaneError(f"The vectors lack every candidate: {quoted(found.missing, 5)}.")
        return found


def default_noise_exponent(has_subwords: bool) -> float:
    return 0.5 if has_subwords else 0.75  # as in fastText and word2vec


def split_runs(values: Integers, lengths: Integers) -> list[Integers]:
    bounds = itertools.pairwise([0, *np.cumsum(lengths).tolist()])
    return [values[start:stop] for start, stop in bounds]


def _is_word(value: object) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _one_each(lists: list[Any], count: int, name: str) -> list[Any]:
    if len(lists) != count:
        raise WordvaneError(f"{name} has {len(lists):,} lists, for {count:,} histories.")
    return lists


def _checked_weights(weights: Any, count: int) -> Floats:
    try:
        values = np.asarray(weights, float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if values.shape != (count,) or not ((values >= 0) & (values < np.inf)).all():
        raise WordvaneError(
            f"weights must be {count:,} numbers of at least 0, one for each item of the history."
        )
    if count and not values.any():
        raise WordvaneError("The weights are all 0. At least one must be above it.")
    return values / values.max(initial=1e-300)

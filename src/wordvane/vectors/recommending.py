"""`recommend` and `recommend_batch`: their arguments and their results."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import is_table
from wordvane.inputs.words import as_list, as_tokens, is_path
from wordvane.util.arrays import Floats, Integers
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_ranking import best_ranker, split_runs
from wordvane.vectors.item_table import Histories, ItemTable
from wordvane.vectors.vocabulary import Case, Word
from wordvane.vectors.word_list_cache import WordList

_METHODS = {
    "next": "by how likely they are to come next",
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
    missing: tuple[str, ...]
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
    missing: tuple[str, ...]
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
    """Answers the queries of some vectors, and keeps what they all share."""

    def __init__(self, data: VectorData) -> None:
        self._data, self._ranker = data, best_ranker(data)

    def recommend(
        self,
        history: Any,
        k: int,
        exclude: Any,
        among: Any,
        weights: Any,
        repeats: bool,
        case: Case,
    ) -> Recommendation:
        if isinstance(history, list | tuple) and history and as_list(history[0]) is not None:
            raise WordvaneError("A history is one list of items. For several, use recommend_batch.")
        if repeats and (is_table(history) or is_path(history)):
            raise WordvaneError(
                "A file or table is read as its distinct items, and repeats needs their counts. "
                "Give the history as a list, or as one column."
            )
        lists = self._data.recent_lists
        words = lists.listed(history, case, "history")
        rows = self._data.vocabulary.find_all(words, case)
        excluded = rows[:0] if repeats else rows
        if exclude is not None:
            excluded = np.append(excluded, lists.look_up(exclude, case, "exclude").rows)
        histories = Histories(rows, np.array([len(rows)]), _checked_weights(weights, len(rows)))
        indices, scores, popular = self._ranker.rank(
            histories,
            whole_number("k", k),
            [excluded],
            among=self._among(among, case),
            repeats=repeats,
        )
        items = [self._data.words[row] for row in indices[0].tolist() if row >= 0]
        method = "popular" if popular[0] else self._ranker.method
        return Recommendation(
            items, scores[0, : len(items)].tolist(), method, *not_as_asked(self._data, words, rows)
        )

    def recommend_batch(
        self,
        histories: Any,
        k: int,
        exclude: Any,
        among: Any,
        weights: Any,
        repeats: bool,
        case: Case,
    ) -> RecommendationBatch:
        data, (words, lengths) = self._data, as_sequences(histories, "histories")
        rows, count = data.vocabulary.find_all(words, case), len(lengths)
        k, allowed = min(whole_number("k", k), len(data.words)), self._among(among, case)
        require_memory(12 * count * k, "These items", "Ask for fewer.")
        excluded = split_runs(rows, 0 * lengths if repeats else lengths)
        if (entries := as_list(exclude)) is not None:
            exclude = entries or None
        if entries and as_list(entries[0]) is not None:
            listed, sizes = as_sequences(_one_each(entries, count, "exclude"), "exclude")
            own = split_runs(data.vocabulary.find_all(listed, case), sizes)
            excluded = [np.append(*pair) for pair in zip(excluded, own, strict=True)]
        elif exclude is not None:  # One list for all takes its items out of the candidates.
            left = np.arange(len(data.words)) if allowed is None else allowed.rows
            left = np.setdiff1d(
                left, data.recent_lists.look_up(exclude, case, "exclude").rows, True
            )
            allowed = WordList(None, case, left, [])
        shares = np.ones(len(rows))
        if weights is not None:
            each = map(_checked_weights, _one_each(list(weights), count, "weights"), lengths)
            shares = np.concatenate([np.zeros(0), *each])
        asked = Histories(rows, lengths, shares)
        ranked = self._ranker.rank(asked, k, excluded, among=allowed, repeats=repeats)
        return RecommendationBatch(*ranked, *not_as_asked(data, words, rows), data.words)

    def seen_with(self, items: Any, case: Case) -> list[str]:
        if (table := ItemTable.stored_in(self._data.item_arrays)) is None:
            return []
        rows = self._data.vocabulary.find_all(
            self._data.recent_lists.listed(items, case, "items"), case
        )
        partners = table.partners[table.pairs_of(rows[rows >= 0])[2]]
        return [self._data.words[row] for row in np.unique(partners).tolist()]

    def _among(self, among: Iterable[Word] | None, case: Case) -> WordList | None:
        """Unknown candidates are skipped, since a catalogue usually holds some."""
        found = None if among is None else self._data.recent_lists.look_up(among, case)
        if found and found.missing and not len(found.rows):
            raise WordvaneError(f"The vectors lack every candidate: {quoted(found.missing, 5)}.")
        return found


def as_sequences(lists: Any, name: str) -> tuple[list[str], Integers]:
    """The items of all the lists in turn, and each list's length."""
    entries = as_list(lists)
    if entries is None or any(
        isinstance(each, str) or not isinstance(each, Iterable) for each in entries
    ):
        raise WordvaneError(f'{name} must be lists of items, such as [["tea", "milk"], ["jam"]].')
    listed = [as_tokens(each, f"Each of {name}") for each in entries]
    return list(itertools.chain.from_iterable(listed)), np.array(list(map(len, listed)), np.int64)


def not_as_asked(
    data: VectorData, words: list[str], rows: Integers
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The missing words, and those that were found under another spelling."""
    found = dict(zip(words, rows.tolist(), strict=True))
    respelt = {w: data.words[row] for w, row in found.items() if row >= 0 and data.words[row] != w}
    return tuple(word for word, row in found.items() if row < 0), respelt


def _one_each(lists: list[Any], count: int, name: str) -> list[Any]:
    if len(lists) != count:
        raise WordvaneError(f"{name} has {len(lists):,} lists, for {count:,} histories.")
    return lists


def _checked_weights(weights: Any, count: int) -> Floats:
    if weights is None:
        return np.ones(count)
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

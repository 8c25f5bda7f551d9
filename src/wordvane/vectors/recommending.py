"""`recommend` and `recommend_batch`: their arguments and their results."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import is_column, is_table
from wordvane.inputs.words import as_list, as_tokens, is_path
from wordvane.util.arrays import Floats, Integers
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_ranking import Ranker, split_runs
from wordvane.vectors.item_table import Histories
from wordvane.vectors.vocabulary import Case
from wordvane.vectors.word_lists import WordList

_MOST_NEW_ITEMS = 10  # More exclusions than this, and none known, are likely the wrong column.
_STOCK = re.compile(
    r"(?i)(is.?)?((units|qty|quantity).?)?(in.?)?(stock|availab(le|ility)|inventory|on.?hand)"
    r"(.?(level|status|count|qty))?|qty|quantity"
)
_USER = re.compile(r"(?i)(user|customer|client|visitor)[ _.-]?(id)?")
_SOLD_OUT = re.compile(
    r"0([.,]0+)?|-[\d.,]+|false|no|out.of.stock|sold.?out|(un|not.)available", re.I
)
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

    def summary(self) -> str:
        text = f"The best {self.indices.shape[1]} items for each of {len(self.indices):,} histories"
        if count := int(self.popular.sum()):
            text += f"; the most popular for the {count:,} with no known item"
        return text + (f"\nMissing: {quoted(self.missing)}" if self.missing else "")


def batch(
    ranker: Ranker,
    histories: Any,
    k: int,
    exclude: Any,
    among: Any,
    weights: Any,
    repeats: bool,
    case: Case,
) -> RecommendationBatch:
    data = ranker.data.verified()
    words, lengths = _as_sequences(histories, "histories")
    rows, k = data.vocabulary.find_all(words, case), min(whole_number("k", k), len(data.words))
    require_memory(12 * len(lengths) * k, "These items", "Ask for fewer.")
    own = split_runs(rows, np.zeros_like(lengths) if repeats else lengths)
    excluded, allowed = _limits(data, own, exclude, among, case)
    shares = np.ones(len(rows))
    if weights is not None:
        each = map(_checked_weights, _one_each(list(weights), len(lengths), "weights"), lengths)
        shares = np.concatenate([np.zeros(0), *each])
    asked = Histories(rows, lengths, shares)
    ranked = ranker.rank(asked, k, excluded, among=allowed, repeats=repeats)
    return RecommendationBatch(*ranked, *not_as_asked(data, words, rows), data.words)


def as_history(history: Any, data: VectorData, case: Case) -> list[str]:
    if _holds_lists(history):
        raise WordvaneError("A history is one list of items. For several, use recommend_batch.")
    trained, columns = data.metadata.get("corpus", {}), _columns(history, data)
    if (order := trained.get("order_by")) in columns:
        raise WordvaneError(
            f"This history is a log, whose {order!r} and groups would be ignored. Give one "
            f"history's column of items, sorted by {order!r}."
        )
    users = list(filter(_USER.fullmatch, columns))
    for name in users or columns.keys() & {trained.get("group_by")}:
        if len(set(columns[name])) > 1:
            raise WordvaneError(
                f"This table has the histories of several of {name!r}. Give one, or give "
                "recommend_batch a list for each."
            )
    return data.word_lists.listed(history, case, "history", repeats=True)


def refuse_sold_out(among: Any, data: VectorData) -> None:
    for heading, cells in _columns(among, data).items():
        if _STOCK.fullmatch(heading) and any(map(_SOLD_OUT.fullmatch, cells)):
            raise WordvaneError(
                f"Every row of among is a candidate, but its {heading!r} says that some are sold "
                "out. Leave those rows out, or give the column of items alone."
            )


def _limits(
    data: VectorData, own: list[Integers], exclude: Any, among: Any, case: Case
) -> tuple[list[Integers], WordList | None]:
    """The rows that each history leaves out, its `own` among them, and the candidates of all."""
    allowed = None if among is None else data.word_lists.look_up(among, case)
    if allowed and allowed.missing and not len(allowed.rows):  # A catalogue may hold a few.
        raise WordvaneError(f"The vectors lack every candidate: {quoted(allowed.missing, 5)}.")
    refuse_sold_out(among, data)
    if exclude is None:
        return own, allowed
    exclude = list(exclude) if isinstance(exclude, Iterator) else exclude
    if _holds_lists(exclude):
        listed, sizes = _as_sequences(_one_each(exclude, len(own), "exclude"), "exclude")
        more = split_runs(data.vocabulary.find_all(listed, case), sizes)
        return [np.append(*pair) for pair in zip(own, more, strict=True)], allowed
    unwanted = data.word_lists.look_up(exclude, case, "exclude")
    if len(unwanted.missing) > _MOST_NEW_ITEMS and not len(unwanted.rows):
        warn(f"Nothing was excluded, as the vectors lack all of {quoted(unwanted.missing, 3)}.")
    elif alike := [
        each for each in unwanted.missing if each.upper() in data.vocabulary.folded_rows
    ]:
        warn(f"Not excluded, as the vectors have them in another letter case: {quoted(alike)}.")
    if len(own) * len(unwanted.rows) <= len(data.words):
        return [np.append(rows, unwanted.rows) for rows in own], allowed
    # It is cheaper to take them out of the candidates once.
    left = np.arange(len(data.words)) if allowed is None else allowed.rows
    return own, WordList(np.setdiff1d(left, unwanted.rows, True))


def _columns(source: Any, data: VectorData) -> dict[str, Iterator[str]]:
    """The cells under each heading, if a list of items is a table or the file of one."""
    is_file = is_path(source) and source not in data.vocabulary.rows
    if not (is_file or is_table(source)) or getattr(source, "shape", ())[:1] == (0,):
        return {}
    from wordvane.inputs.word_tables import read_list

    table = read_list(source, "utf-8", data.word_lists.headings)
    if isinstance(table, dict):
        return {}
    headings = enumerate(table.header or ())
    return {name: map(methodcaller("cell", at), table.rows) for at, name in headings}


def _as_sequences(lists: Any, name: str) -> tuple[list[str], Integers]:
    """The items of all the lists in turn, and each list's length."""
    entries = as_list(lists)
    if entries is None or any(
        isinstance(each, str) or not isinstance(each, Iterable) for each in entries
    ):
        raise WordvaneError(
            f'{name} must be lists of items, such as [["tea", "milk"], ["jam"]]. From a log in '
            'pandas: log.sort_values("time").groupby("user")["item"].agg(list).'
        )
    listed = [as_tokens(each, f"Each of {name}") for each in entries]
    return list(itertools.chain.from_iterable(listed)), np.array(list(map(len, listed)), np.int64)


def not_as_asked(
    data: VectorData, words: list[str], rows: Integers
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The missing words, and those that were found under another spelling."""
    found = dict(zip(words, rows.tolist(), strict=True))
    respelt = {w: data.words[row] for w, row in found.items() if row >= 0 and data.words[row] != w}
    return tuple(word for word, row in found.items() if row < 0), respelt


def _holds_lists(source: Any) -> bool:
    is_listed = isinstance(source, list | tuple | np.ndarray) or is_column(source)
    first = next(iter(source), None) if is_listed else None
    return isinstance(first, Iterable) and not isinstance(first, str | Mapping)


def _one_each(lists: Any, count: int, name: str) -> Any:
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

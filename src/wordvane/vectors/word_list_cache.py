"""The long word lists of recent queries, kept with their rows so that a repeat costs little."""

import dataclasses
from collections.abc import Iterator, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from wordvane.inputs import is_column, is_table
from wordvane.inputs.words import as_words, is_path
from wordvane.util.arrays import Integers
from wordvane.vectors.search import Candidates
from wordvane.vectors.vocabulary import Case, Vocabulary

_SHORTEST_KEPT = 64
_MOST_LISTS = 64


@dataclasses.dataclass(frozen=True, eq=False)
class WordList:
    key: Any  # equal for equal lists, and quick to compare
    case: Case
    rows: Integers  # distinct and ascending
    missing: list[str]
    _narrowed: dict[Candidates, Candidates] = dataclasses.field(default_factory=dict)

    def narrow(self, candidates: Candidates) -> Candidates:
        """Only those candidates that are in this list."""
        if candidates not in self._narrowed:
            self._narrowed[candidates] = candidates.among(self.rows)
        return self._narrowed[candidates]


class RecentLists:
    """Keeps at most 64 lists, of at most twice the vocabulary's size in all. Safe on threads."""

    def __init__(self, vocabulary: Vocabulary, headings: Sequence[str]) -> None:
        """`headings` are the first to be tried for a table's column of words."""
        self._vocabulary, self._headings = vocabulary, headings
        self._lists: tuple[WordList, ...] = ()

    def listed(self, source: Any, case: Case, name: str) -> list[str]:
        """The words of a list, file or table. `name` is the caller's argument, for messages."""
        if getattr(source, "shape", ())[:1] == (0,):
            return []  # as when nothing is out of stock
        words = self._vocabulary.words
        return as_words(source, name, prefer=self._headings, vocabulary=words, case=case)

    def columns(self, source: Any) -> dict[str, Iterator[str]]:
        """The cells under each heading, if `listed` reads the source as a table."""
        is_file = is_path(source) and source not in self._vocabulary.rows
        if not (is_file or is_table(source)) or getattr(source, "shape", ())[:1] == (0,):
            return {}
        from wordvane.inputs.word_tables import read_list

        table = read_list(source, "utf-8", self._headings)
        if isinstance(table, dict):
            return {}
        headings = enumerate(table.header or ())
        return {name: map(methodcaller("cell", at), table.rows) for at, name in headings}

    def look_up(self, words: Any, case: Case, name: str = "among") -> WordList:
        if is_column(words) or isinstance(words, np.ndarray):
            array = np.asarray(words)
            words = array if array.dtype.kind in "iuU" else self.listed(words, case, name)
        elif not isinstance(words, list | tuple | frozenset | range):
            words = self.listed(words, case, name)  # A file may have changed since the last query.
        is_array = isinstance(words, np.ndarray)
        key = (words.dtype.str, words.shape, words.tobytes()) if is_array else words
        lists = self._lists
        for found in lists:
            if found.case == case and (found.key is key or found.key == key):
                self._lists = (found, *(other for other in lists if other is not found))
                return found
        listed = self.listed(words, case, name)
        rows = self._vocabulary.find_all(listed, case)
        missing = [listed[at] for at in np.flatnonzero(rows < 0).tolist()]
        key = list(key) if isinstance(key, list) else key  # The caller may change a list.
        rows = np.sort(rows[rows >= 0])
        found = WordList(key, case, rows[np.diff(rows, prepend=-1) > 0], missing)
        if len(listed) >= _SHORTEST_KEPT:
            lists = (found, *lists)[:_MOST_LISTS]
            sizes = np.cumsum([len(each.rows) for each in lists])
            self._lists = lists[: np.count_nonzero(sizes <= 2 * len(self._vocabulary.words))]
        return found

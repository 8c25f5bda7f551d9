"""The long word lists of recent queries, kept with their rows so that a repeat costs little."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane.util.arrays import Integers
from wordvane.vectors.search import Candidates
from wordvane.vectors.vocabulary import Case, Vocabulary, Word, as_words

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

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lists: tuple[WordList, ...] = ()

    def look_up(self, words: Word | Iterable[Word], case: Case) -> WordList:
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            words = as_words(words)
        key: Any = words
        if hasattr(words, "__array__") and (array := np.asarray(words)).dtype != object:
            key = array.dtype.str, array.shape, array.tobytes()
        elif type(words) not in (list, tuple, frozenset, range):
            key = words = words.tolist() if hasattr(words, "tolist") else list(words)
        lists = self._lists
        for found in lists:
            if found.case == case and (found.key is key or found.key == key):
                self._lists = (found, *(other for other in lists if other is not found))
                return found
        listed = as_words(words)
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

"""The lists that limit queries. Long ones are kept with their rows, so a repeat costs little."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.inputs import as_words, is_column
from wordvane.util.arrays import Integers
from wordvane.vectors.search import Candidates
from wordvane.vectors.vocabulary import Case, Vocabulary

_SHORTEST_KEPT = 64
_MOST_LISTS = 64


@dataclasses.dataclass(frozen=True, eq=False)
class WordList:
    rows: Integers  # distinct and ascending
    missing: Sequence[str] = ()
    key: Any = None  # equal for equal lists, and quick to compare
    _narrowed: dict[Candidates, Candidates] = dataclasses.field(default_factory=dict)

    def narrow(self, candidates: Candidates) -> Candidates:
        """Only those candidates that are in this list."""
        if candidates not in self._narrowed:
            self._narrowed[candidates] = candidates.among(self.rows)
        return self._narrowed[candidates]


@dataclasses.dataclass
class WordLists:
    """Keeps at most 64 lists, of at most twice the vocabulary's size in all. Safe on threads."""

    vocabulary: Vocabulary
    headings: Sequence[str]  # the first to be tried for a table's column of words
    _recent: Sequence[WordList] = ()

    def listed(
        self, source: Any, case: Case, name: str = "words", *, repeats: bool = False
    ) -> list[str]:
        """The words of a list, file or table. `name` is the caller's argument, for messages."""
        if getattr(source, "shape", ())[:1] == (0,):
            return []  # as when nothing is out of stock
        words = self.vocabulary.words
        return as_words(
            source, name, prefer=self.headings, vocabulary=words, case=case, repeats=repeats
        )

    def look_up(self, source: Any, case: Case, name: str = "among") -> WordList:
        array = np.asarray(source) if is_column(source) else source
        if isinstance(array, np.ndarray) and array.dtype.kind in "iuU":
            key: Any = (array.dtype.str, array.shape, array.tobytes())
        elif isinstance(source, list | tuple | frozenset | range):
            key = source
        else:
            key = source = self.listed(source, case, name)  # A file may have changed since.
        found = next((each for each in self._recent if each.key == (key, case)), None)
        if found is None:
            words = self.listed(source, case, name)
            rows = self.vocabulary.find_all(words, case)
            missing = [words[at] for at in np.flatnonzero(rows < 0).tolist()]
            key = list(key) if isinstance(key, list) else key  # The caller may change a list.
            rows = np.sort(rows[rows >= 0])
            found = WordList(rows[np.diff(rows, prepend=-1) > 0], missing, (key, case))
        if len(found.rows) + len(found.missing) >= _SHORTEST_KEPT:
            recent = [found, *(each for each in self._recent if each is not found)][:_MOST_LISTS]
            sizes = np.cumsum([len(each.rows) for each in recent])
            self._recent = recent[: np.count_nonzero(sizes <= 2 * len(self.vocabulary.words))]
        return found

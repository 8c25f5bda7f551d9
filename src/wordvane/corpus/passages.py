"""The uses of words, each among the words around it."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from wordvane.corpus.data import CorpusData
from wordvane.corpus.uses import (
    MAX_WINDOW,
    Uses,
    absent_note,
    passage_rows,
    required_uses,
)
from wordvane.errors import quoted
from wordvane.util.arrays import Integers
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.vocabulary import Word

_BATCH = 4096


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Passages(TabularResult):
    """The uses of some words, each among the words around it, in the order of the text."""

    words: tuple[str, ...]
    window: int
    uses: int  # all of them, though a limit may leave some unlisted
    documents: int
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _corpus: CorpusData
    _listed: Uses

    def __setstate__(self, state: dict[str, Any]) -> None:
        corpus = state["_corpus"]  # Earlier releases stored a `Corpus`.
        super().__setstate__(state | {"_corpus": vars(corpus).get("_data", corpus)})

    def __len__(self) -> int:
        return len(self._listed)

    def __iter__(self) -> Iterator[Row]:
        return self.records()

    @property
    def document_numbers(self) -> Integers:
        """The document of each listed use, as a row of the corpus's `table`."""
        return self._listed.documents

    def records(self) -> Iterator[Row]:
        """The words `before` each use, the `word`, those `after`, and the kept columns."""
        for start in range(0, len(self), _BATCH):
            uses = self._listed.take(slice(start, start + _BATCH))
            yield from passage_rows(self._corpus, uses, self.window)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rows": self.rows()}

    def summary(self) -> str:
        shown = f"; {len(self):,} of them, evenly spread" if len(self) < self.uses else ""
        uses, documents = _counted(self.uses, "use"), _counted(self.documents, "document")
        return f"{uses} of {quoted(self.words)} in {documents}{shown}." + absent_note(self.missing)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def passages(
    corpus: CorpusData, words: Word | Iterable[Word], window: int, limit: int | None
) -> Passages:
    window = whole_number("window", window, 1, MAX_WINDOW)
    listed = uses = required_uses(corpus, words, distinct=True)
    if limit is not None and whole_number("limit", limit) < len(uses):
        listed = uses.take((2 * np.arange(limit) + 1) * len(uses) // (2 * limit))
    documents = int(np.count_nonzero(np.diff(uses.documents, prepend=-1)))
    return Passages(
        uses.words, window, len(uses), documents, uses.missing, uses.substituted, corpus, listed
    )

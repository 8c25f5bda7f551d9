"""What a corpus tells of words before any training: their counts, and their passages."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus.columns.selecting import checked_groups
from wordvane.corpus.columns.typing import plain_value
from wordvane.corpus.documents import word_blocks
from wordvane.corpus.readers.tables.columns import as_names, unused_name
from wordvane.corpus.uses import MAX_WINDOW, Uses, find_uses, passage_rows
from wordvane.errors import WordvaneError, quoted
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.vocabulary import Word

if TYPE_CHECKING:
    from wordvane.corpus.core import Corpus

_COUNT_KEYS = ("word", "count", "documents", "per_million")
_ROWS_SHOWN = 20


@dataclasses.dataclass(frozen=True, repr=False)
class WordCounts(TabularResult):
    """How often some words occur, in all documents or in each group of them."""

    by: tuple[str, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _rows: tuple[Row, ...]
    _totals: tuple[Row, ...]

    def rows(self) -> list[Row]:
        """Each word and group: its count, the documents that hold it, and its rate per million."""
        return [dict(row) for row in self._rows]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"totals": list(map(dict, self._totals)), "rows": self.rows()}

    def _summary(self) -> str:
        tokens, documents = (sum(t[key] for t in self._totals) for key in ("tokens", "documents"))
        grouping = f", by {' and '.join(self.by)}" if self.by else ""
        return f"Counts in {tokens:,} tokens and {documents:,} documents{grouping}." + _absent(self)


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Passages(TabularResult):
    """The uses of some words, each among the words around it, in the order of the text."""

    words: tuple[str, ...]
    window: int
    uses: int  # all of them, though a limit may leave some unlisted
    documents: int
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _corpus: "Corpus"
    _listed: Uses

    def __len__(self) -> int:
        return len(self._listed)

    def __iter__(self) -> Iterator[Row]:
        for start in range(0, len(self), 1 << 14):
            yield from self._rows(slice(start, start + (1 << 14)))

    def rows(self) -> list[Row]:
        """The words `before` each use, the `word`, those `after`, and the kept columns."""
        return list(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rows": self.rows()}

    def _rows(self, chosen: slice) -> list[Row]:
        return passage_rows(self._corpus, self._listed.take(chosen), self.window)

    def _preview(self) -> tuple[list[Row], int]:
        return self._rows(slice(_ROWS_SHOWN)), len(self)

    def _summary(self) -> str:
        shown = f"; {len(self):,} of them, evenly spread" if len(self) < self.uses else ""
        uses, documents = _counted(self.uses, "use"), _counted(self.documents, "document")
        return f"{uses} of {quoted(self.words)} in {documents}{shown}." + _absent(self)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _absent(result: WordCounts | Passages) -> str:
    return f" Not in the corpus: {quoted(result.missing)}." if result.missing else ""


def _checked_uses(corpus: "Corpus", words: Word | Iterable[Word], distinct: bool) -> Uses:
    uses = find_uses(corpus, words, distinct=distinct)
    if not uses.words:
        raise WordvaneError("Name at least one word.")
    return uses


def passages(
    corpus: "Corpus", words: Word | Iterable[Word], window: int, limit: int | None
) -> Passages:
    window = whole_number("window", window, 1, MAX_WINDOW)
    listed = uses = _checked_uses(corpus, words, distinct=True)
    if limit is not None and whole_number("limit", limit) < len(uses):
        listed = uses.take((2 * np.arange(limit) + 1) * len(uses) // (2 * limit))
    documents = int(np.count_nonzero(np.diff(uses.documents, prepend=-1)))
    return Passages(
        uses.words, window, len(uses), documents, uses.missing, uses.substituted, corpus, listed
    )


def word_counts(corpus: "Corpus", words: Word | Iterable[Word], by: Any, bins: Any) -> WordCounts:
    names = (
        [] if by is None else [unused_name(str(n), (*_COUNT_KEYS, "tokens")) for n in as_names(by)]
    )
    if by is None and bins is not None:
        raise WordvaneError("bins divide a column's values. Name the column with by=.")
    everything = [()], np.zeros(corpus._document_count, np.int64)
    labels, codes = everything if by is None else checked_groups(corpus.table, by, bins)
    uses = _checked_uses(corpus, words, distinct=False)

    # Group 0 takes the documents that belong to none.
    size, codes = len(labels) + 1, codes + 1
    tokens = np.zeros(size, np.int64)
    for _, documents in word_blocks(corpus._stream):
        tokens += np.bincount(codes[documents], minlength=size)
    cells = uses.which * size + codes[uses.documents]
    firsts = np.unique(uses.which * len(codes) + uses.documents, return_index=True)[1]
    counts, holders = (
        np.bincount(found, minlength=len(uses.words) * size).reshape(-1, size).tolist()
        for found in (cells, cells[firsts])
    )
    groups = [
        dict(zip(names, map(plain_value, [label] if len(names) == 1 else label), strict=True))
        for label in labels
    ]
    rows = [
        {
            "word": word,
            **group,
            "count": counts[number][at],
            "documents": holders[number][at],
            "per_million": 1e6 * counts[number][at] / int(tokens[at]),
        }
        for number, word in enumerate(uses.words)
        for at, group in enumerate(groups, 1)
    ]
    sizes = np.bincount(codes, minlength=size)
    totals = [
        group | {"tokens": int(tokens[at]), "documents": int(sizes[at])}
        for at, group in enumerate(groups, 1)
    ]
    return WordCounts(tuple(names), uses.missing, uses.substituted, tuple(rows), tuple(totals))

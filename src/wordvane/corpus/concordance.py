"""Counts of words, in all documents or in each group of them, and their uses as passages."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from wordvane.corpus.columns import checked_groups
from wordvane.corpus.data import CorpusData
from wordvane.corpus.stream import word_blocks
from wordvane.corpus.uses import Uses, find_uses, passage_rows, phrase_parts
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.columns import as_names, unused_name
from wordvane.inputs.tables.conditions import plain_value
from wordvane.util.arrays import Integers
from wordvane.util.citations import Citable
from wordvane.util.results import ROWS_SHOWN, Row, TabularResult
from wordvane.util.validation import MAX_WINDOW, whole_number
from wordvane.vectors.methods_text import corpus_sentences
from wordvane.vectors.vocabulary import Word

_COUNT_KEYS = ("word", "count", "documents", "per_million", "tokens")
_BATCH = 4096


@dataclasses.dataclass(frozen=True, repr=False)
class WordCounts(Citable, TabularResult):
    """How often some words occur, in all documents or in each group of them."""

    by: tuple[str, ...]
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _rows: tuple[Row, ...]
    _totals: tuple[Row, ...]
    outside: int = 0  # the documents that belong to no group
    _reading: tuple[str, ...] = ()
    _bins: str = ""

    def records(self) -> list[Row]:
        """Each word and group: its count, the documents that hold it, and its rate per million."""
        return [dict(row) for row in self._rows]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"totals": list(map(dict, self._totals)), "rows": self.rows()}

    def method_sentences(self) -> list[str]:
        grouping = f" for each {' and '.join(self.by)}" if self.by else ""
        grouping += f", in bins of {self._bins}" if self._bins else ""
        outside = f", without the documents in no group ({self.outside:,})" if self.outside else ""
        return [*self._reading, f"Uses were counted{grouping}{outside}, within phrases too."]

    def summary(self) -> str:
        tokens, documents = (sum(t[key] for t in self._totals) for key in ("tokens", "documents"))
        grouping = f", by {' and '.join(self.by)}" if self.by else ""
        counted = f"Counts in {tokens:,} tokens and {documents:,} documents{grouping}."
        outside = f" Documents in no group, and so left out: {self.outside:,}." * bool(self.outside)
        return counted + outside + _absent_note(self.missing)


def word_counts(corpus: CorpusData, words: Word | Iterable[Word], by: Any, bins: Any) -> WordCounts:
    names = [] if by is None else [unused_name(str(name), _COUNT_KEYS) for name in as_names(by)]
    if by is None and bins is not None:
        raise WordvaneError("bins divide a column's values. Name the column with by=.")
    everything = [()], np.zeros(corpus.document_count, np.int64)
    labels, codes = everything if by is None else checked_groups(corpus.table, by, bins)
    uses = _required_uses(corpus, words, distinct=False)

    # Group 0 takes the documents that belong to none.
    size, codes = len(labels) + 1, codes + 1
    tokens, parts = np.zeros(size, np.int64), phrase_parts(corpus)
    for ids, documents in word_blocks(corpus.stream):
        lengths = parts.lengths[ids]  # A rate is the same with phrases or without.
        tokens += np.bincount(codes[documents], lengths, size).astype(np.int64)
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
    return WordCounts(
        by=tuple(names),
        missing=uses.missing,
        substituted=uses.substituted,
        outside=int(sizes[0]),
        _rows=tuple(rows),
        _totals=tuple(totals),
        _reading=tuple(corpus_sentences(corpus.describe(), corpus.tokenizer.to_dict())),
        _bins="" if bins is None else f"a {bins}" if isinstance(bins, str) else "its values",
    )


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

    def shown_records(self) -> Iterator[Row]:
        """With the words before a use pushed up against it."""
        width = max((len(row["before"]) for row in islice(self, ROWS_SHOWN)), default=0)
        return (row | {"before": row["before"].rjust(width)} for row in self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rows": self.rows()}

    def summary(self) -> str:
        shown = f"; {len(self):,} of them, evenly spread" if len(self) < self.uses else ""
        uses, documents = _counted(self.uses, "use"), _counted(self.documents, "document")
        return f"{uses} of {quoted(self.words)} in {documents}{shown}." + _absent_note(self.missing)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def passages(
    corpus: CorpusData, words: Word | Iterable[Word], window: int, limit: int | None
) -> Passages:
    window = whole_number("window", window, 1, MAX_WINDOW)
    listed = uses = _required_uses(corpus, words, distinct=True)
    if limit is not None and whole_number("limit", limit) < len(uses):
        listed = uses.take((2 * np.arange(limit) + 1) * len(uses) // (2 * limit))
    documents = int(np.count_nonzero(np.diff(uses.documents, prepend=-1)))
    return Passages(
        uses.words, window, len(uses), documents, uses.missing, uses.substituted, corpus, listed
    )


def _required_uses(corpus: CorpusData, words: Any, distinct: bool) -> Uses:
    uses = find_uses(corpus, words, distinct=distinct)
    if not uses.words:
        raise WordvaneError("Name at least one word.")
    return uses


def _absent_note(missing: Sequence[str]) -> str:
    return f" Not in the corpus: {quoted(missing)}." if missing else ""

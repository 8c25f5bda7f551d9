"""How often words occur, in all documents or in each group of them."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane.corpus.columns.selecting import checked_groups
from wordvane.corpus.data import CorpusData
from wordvane.corpus.documents import word_blocks
from wordvane.corpus.phrases.parts import phrase_parts
from wordvane.corpus.uses import (
    absent_note,
    required_uses,
)
from wordvane.errors import WordvaneError
from wordvane.inputs.tables.columns import as_names, unused_name
from wordvane.inputs.tables.conditions import plain_value
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.methods_text import corpus_sentences
from wordvane.vectors.vocabulary import Word

_COUNT_KEYS = ("word", "count", "documents", "per_million")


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
        return counted + outside + absent_note(self.missing)


def word_counts(corpus: CorpusData, words: Word | Iterable[Word], by: Any, bins: Any) -> WordCounts:
    names = (
        [] if by is None else [unused_name(str(n), (*_COUNT_KEYS, "tokens")) for n in as_names(by)]
    )
    if by is None and bins is not None:
        raise WordvaneError("bins divide a column's values. Name the column with by=.")
    everything = [()], np.zeros(corpus.document_count, np.int64)
    labels, codes = everything if by is None else checked_groups(corpus.table, by, bins)
    uses = required_uses(corpus, words, distinct=False)

    # Group 0 takes the documents that belong to none.
    size, codes = len(labels) + 1, codes + 1
    tokens, parts = np.zeros(size, np.int64), phrase_parts(corpus)
    for ids, documents in word_blocks(corpus.stream):
        lengths = parts.lengths(ids)  # A rate is the same with phrases or without.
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
    reading = corpus_sentences(corpus.describe(), corpus.tokenizer.to_dict())
    found = uses.missing, uses.substituted, tuple(rows), tuple(totals)
    binned = "" if bins is None else f"a {bins}" if isinstance(bins, str) else "its values"
    return WordCounts(tuple(names), *found, int(sizes[0]), tuple(reading), binned)

"""Choosing among a stream's documents, and putting streams together."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.corpus.lexicon import Lexicon
from wordvane.corpus.ranking import Tokens, rank
from wordvane.corpus.stream import (
    BLOCK_TOKENS,
    DOCUMENT_END,
    LINE_END,
    SplicedStream,
    TokenStream,
    blocks,
)
from wordvane.errors import WordvaneError
from wordvane.util.arrays import Integers


class DocumentBounds(NamedTuple):
    """Where each document starts, and how many lines come before it; then the totals."""

    starts: Integers
    lines: Integers


def document_bounds(stream: TokenStream) -> DocumentBounds:
    starts, lines, seen = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)], 0
    for number, block in enumerate(blocks(stream)):
        marks = np.flatnonzero(block < 0)
        ends = np.flatnonzero(block[marks] == DOCUMENT_END)
        starts.append(number * BLOCK_TOKENS + marks[ends] + 1)
        lines.append(seen + ends + 1)
        seen += len(marks)
    return DocumentBounds(np.concatenate(starts), np.concatenate(lines))


def select(tokens: Tokens, bounds: DocumentBounds, chosen: Integers) -> Tokens:
    """A view of some documents. Its words and counts are still those of the whole."""
    if not len(chosen) or chosen.min() < 0 or chosen.max() >= tokens.documents:
        raise WordvaneError(f"Choose among the corpus's {tokens.documents:,} documents.")
    return dataclasses.replace(
        tokens,
        stream=SplicedStream(tokens.stream, bounds.starts[chosen], bounds.starts[chosen + 1]),
        lines=int((bounds.lines[chosen + 1] - bounds.lines[chosen]).sum()),
        documents=len(chosen),
    )


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    lexicon = Lexicon()
    ids = [lexicon.number(part.words) for part in parts]
    for part, own in zip(parts, ids, strict=True):
        lexicon.counts[own] += part.counts
    # Negative tokens index from the end, where the two marks stand for themselves.
    tables = [np.r_[own, DOCUMENT_END, LINE_END].astype(np.int32) for own in ids]
    renumbered = (
        table[block]
        for part, table in zip(parts, tables, strict=True)
        for block in blocks(part.stream)
    )
    return rank(renumbered, lexicon.words, lexicon.counts)

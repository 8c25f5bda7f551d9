"""Choosing among a stream's documents, and putting streams together."""

from collections.abc import Sequence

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


def document_starts(stream: TokenStream) -> Integers:
    """Where each document starts, and then the stream's length."""
    ends = [
        number * BLOCK_TOKENS + np.flatnonzero(block == DOCUMENT_END) + 1
        for number, block in enumerate(blocks(stream))
    ]
    return np.concatenate([[0], *ends])


def select(tokens: Tokens, starts: Integers, chosen: Integers) -> Tokens:
    """A view of some documents, with their own counts but the word ids of the whole."""
    if not len(chosen) or chosen.min() < 0 or chosen.max() >= tokens.documents:
        raise WordvaneError(f"Choose among the corpus's {tokens.documents:,} documents.")
    stream = SplicedStream(tokens.stream, starts[chosen], starts[chosen + 1])
    counts = np.zeros(len(tokens.words) + 2, np.int64)  # The two end marks count at its end.
    for block in blocks(stream):
        np.add.at(counts, block, 1)
    return Tokens(stream, tokens.words, counts[:-2], int(counts[-2:].sum()), len(chosen))


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    lexicon = Lexicon()
    ids = [lexicon.number(part.words) for part in parts]
    for part, own in zip(parts, ids, strict=True):
        lexicon.counts[own] += part.counts
    # The end marks are -2 and -1, so the table's last two entries map them to themselves.
    tables = [np.r_[own, DOCUMENT_END, LINE_END].astype(np.int32) for own in ids]
    renumbered = (
        table[block]
        for part, table in zip(parts, tables, strict=True)
        for block in blocks(part.stream)
    )
    return rank(renumbered, lexicon.words, lexicon.counts)

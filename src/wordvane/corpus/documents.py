"""Choosing among a stream's documents, and putting streams together."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordvane.corpus.lexicon import Lexicon
from wordvane.corpus.stream import (
    BLOCK_TOKENS,
    DOCUMENT_END,
    LINE_END,
    RenumberedStream,
    SplicedStream,
    TokenStream,
    blocks,
)
from wordvane.corpus.tokens import Tokens, rank
from wordvane.errors import WordvaneError
from wordvane.kernels.tokenizing import hash_documents
from wordvane.util.arrays import Integers


def document_starts(stream: TokenStream) -> Integers:
    """Where each document starts, and then the stream's length."""
    ends = [
        number * BLOCK_TOKENS + np.flatnonzero(block == DOCUMENT_END) + 1
        for number, block in enumerate(blocks(stream))
    ]
    return np.concatenate([[0], *ends])


def word_blocks(stream: TokenStream) -> Iterator[tuple[Integers, Integers]]:
    """The word ids without the end marks, and the document of each, a block at a time."""
    before = 0
    for block in blocks(stream):
        documents = before + np.cumsum(block == DOCUMENT_END)
        before, is_word = int(documents[-1]), block >= 0
        yield block[is_word], documents[is_word]


def document_hashes(stream: TokenStream) -> Integers:
    """A 64-bit hash of each document's words, which exact copies share."""
    running, hashes = np.zeros(1, np.uint64), []
    for block in blocks(stream):
        found = np.empty(len(block), np.uint64)
        hashes.append(found[: hash_documents(block, running, found)].copy())
    return np.concatenate(hashes)


def distinct_documents(stream: TokenStream) -> Integers:
    """The documents whose words are not those of an earlier one."""
    return np.sort(np.unique(document_hashes(stream), return_index=True)[1])


def select(tokens: Tokens, starts: Integers, chosen: Integers) -> Tokens:
    """A view of some documents, with their own counts but the word ids of the whole."""
    if not len(chosen) or chosen.min() < 0 or chosen.max() >= tokens.documents:
        raise WordvaneError(f"Choose among the corpus's {tokens.documents:,} documents.")
    stream = SplicedStream(tokens.stream, starts[chosen], starts[chosen + 1])
    counts = np.zeros(len(tokens.words) + 2, np.int64)  # The two end marks count at its end.
    for block in blocks(stream):
        np.add.at(counts, block, 1)
    return Tokens(stream, tokens.words, counts[:-2], int(counts[-2:].sum()), len(chosen))


def reranked(view: Tokens) -> Tokens:
    """A view from `select` with only the words that occur in it, numbered by their counts there."""
    ids = view.words.commonest_first(view.counts)
    stream = RenumberedStream(view.stream, ids.astype(np.int32))
    return Tokens(stream, view.words.take(ids), view.counts[ids], view.lines, view.documents)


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

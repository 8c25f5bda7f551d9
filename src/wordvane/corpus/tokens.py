"""A stream of tokens with its words, and renumbering them by falling count."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordvane.corpus.lexicon import Lexicon, PackedWords
from wordvane.corpus.stream import (
    DOCUMENT_END,
    LINE_END,
    RenumberedStream,
    SplicedStream,
    TemporaryStream,
    TokenStream,
    blocks,
)
from wordvane.kernels.tokenizing import replace_tokens
from wordvane.util.arrays import Integers


@dataclasses.dataclass(frozen=True)
class Tokens:
    """A stream with all its words, rare ones too, by falling count. No line of it is empty."""

    stream: TokenStream
    words: PackedWords
    counts: Integers
    lines: int
    documents: int

    def spliced(self, starts: Integers, stops: Integers) -> "Tokens":
        """A view of the documents at these places, with their own counts but the same word ids."""
        stream = SplicedStream(self.stream, starts, stops)
        counts = np.zeros(len(self.words) + 2, np.int64)  # The two end marks count at its end.
        for block in blocks(stream):
            np.add.at(counts, block, 1)
        return Tokens(stream, self.words, counts[:-2], int(counts[-2:].sum()), len(starts))

    def reranked(self) -> "Tokens":
        """A view with only the words that occur, numbered by their counts."""
        ids = self.words.commonest_first(self.counts)
        stream = RenumberedStream(self.stream, ids.astype(np.int32))
        return Tokens(stream, self.words.take(ids), self.counts[ids], self.lines, self.documents)


class Rewrites(NamedTuple):
    """Words to replace: `ids[i]` becomes the next `lengths[i]` entries of `targets`."""

    ids: Integers
    lengths: Integers
    targets: Integers


NO_REWRITES = Rewrites(*[np.zeros(0, np.int64)] * 3)


class SourceRows:
    """Which row of its source each document was in. On disk, since the rows may be all lines."""

    def __init__(self, row_end: int) -> None:
        self.row_end = row_end  # the mark that ends a row
        self.of_documents, self.count = TemporaryStream(), 0

    def numbers(self) -> Integers:
        """The row of each document, from 0, and then the rows that had no word."""
        rows = self.of_documents.read(0, len(self.of_documents)).view(np.int64)
        return np.r_[rows, np.delete(np.arange(self.count), rows)]


def rank(
    parts: Iterable[Integers],
    words: PackedWords,
    counts: Integers,
    rewrites: Rewrites = NO_REWRITES,
    line_end: int = LINE_END,
    rows: SourceRows | None = None,
) -> Tokens:
    """Write tokens again under their ranks, without empty lines. Changes `counts`, fills `rows`.

    With a `line_end` of `DOCUMENT_END`, each line becomes a document.
    """
    moved = np.repeat(counts[rewrites.ids], rewrites.lengths)
    counts[rewrites.ids] = 0
    np.add.at(counts, rewrites.targets, moved)
    order = words.commonest_first(counts)
    replacements = np.zeros(len(counts), np.int32)
    replacements[order] = np.arange(len(order))

    stops = np.cumsum(rewrites.lengths)
    lists = np.insert(replacements[rewrites.targets], stops, -1)
    starts = stops - rewrites.lengths + np.arange(len(stops))
    replacements[rewrites.ids] = np.where(rewrites.lengths == 1, lists[starts], ~starts)

    stream, state = TemporaryStream(), np.array([DOCUMENT_END, 0, 0], np.int64)
    row_end = rows.row_end if rows else DOCUMENT_END
    spare = int(rewrites.lengths.max(initial=0)) + 2
    lines = documents = 1
    for block in parts:
        # Rewrites can lengthen a block; the kernel pauses once it has doubled.
        output = np.empty(3 * len(block) + spare, np.int32)
        origins = np.empty(len(block) + 1, np.int64)
        while len(block):
            read, size, begun = replace_tokens(
                block, replacements, lists, line_end, row_end, state, output, origins
            )
            if rows:
                rows.of_documents.append(origins[:begun])
                rows.count = int(state[2])
            block, written = block[read:], output[:size]
            stream.append(written)
            lines += int(np.count_nonzero(written < 0))
            documents += int(np.count_nonzero(written == DOCUMENT_END))
    stream.append(np.array([DOCUMENT_END], np.int32))
    return Tokens(stream, words.take(order), counts[order], lines, documents)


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

"""A stream of tokens with its words, and renumbering them by falling count."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from wordvane.corpus.lexicon import PackedWords
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, TemporaryStream, TokenStream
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


@dataclasses.dataclass(frozen=True)
class Rewrites:
    """Words to replace: `ids[i]` becomes the next `lengths[i]` entries of `targets`."""

    ids: Integers
    lengths: Integers
    targets: Integers


NO_REWRITES = Rewrites(*[np.zeros(0, np.int64)] * 3)


def rank(
    blocks: Iterable[Integers],
    words: PackedWords,
    counts: Integers,
    *,
    rewrites: Rewrites = NO_REWRITES,
    lines_are_documents: bool = False,
    origins: list[Integers] | None = None,
) -> Tokens:
    """Write tokens again under their ranks, without empty lines. Changes `counts`.

    `origins` gains, for each document written, the number of the input's document that held it.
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
    line_end = DOCUMENT_END if lines_are_documents else LINE_END
    spare = int(rewrites.lengths.max(initial=0)) + 2
    lines = documents = 1
    for block in blocks:
        # Rewrites can lengthen a block; the kernel pauses once it has doubled.
        output = np.empty(3 * len(block) + spare, np.int32)
        sources = np.empty(len(block) + 1, np.int64)
        while len(block):
            read, size, begun = replace_tokens(
                block, replacements, lists, line_end, state, output, sources
            )
            if origins is not None:
                origins.append(sources[:begun].copy())
            block, written = block[read:], output[:size]
            stream.append(written)
            lines += int(np.count_nonzero(written < 0))
            documents += int(np.count_nonzero(written == DOCUMENT_END))
    stream.append(np.array([DOCUMENT_END], np.int32))
    return Tokens(stream, words.take(order), counts[order], lines, documents)

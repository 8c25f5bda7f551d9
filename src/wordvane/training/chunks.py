"""The token stream in pieces that can be trained in any order, without losing a window."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.corpus.stream import DOCUMENT_END, TokenStream
from wordvane.errors import WordvaneError
from wordvane.util.arrays import Integers
from wordvane.util.validation import MAX_WINDOW

_SURVEY_TOKENS = 1 << 16
_FIRST_MARGIN = 128


class NoPairs(WordvaneError):
    """There is nothing to learn from."""


class Chunk(NamedTuple):
    """`tokens[start:stop]` are the centres; the rest is there for their windows."""

    tokens: Integers
    start: int
    stop: int
    position: int  # of tokens[0] in the stream
    document: int  # the number of the document that tokens[0] is in


def window_reach(stream: TokenStream, words: int, window: int | str) -> int:
    """How far a window can reach in this stream. Refuses a stream without any pair."""
    longest = running = 0
    for start in range(0, len(stream), _SURVEY_TOKENS):
        tokens = stream.read(start, min(start + _SURVEY_TOKENS, len(stream)))
        tokens = tokens[tokens < words]
        ends = np.concatenate([[-1 - running], np.flatnonzero(tokens < 0), [len(tokens)]])
        lengths = np.diff(ends) - 1
        longest, running = max(longest, int(lengths.max())), int(lengths[-1])
        if isinstance(window, int) and longest > window:
            return window
        if longest > MAX_WINDOW:
            raise WordvaneError(
                f"window='document' pairs every two tokens of a line, which may hold at most "
                f"{MAX_WINDOW:,}; this corpus has a longer one. Split it, or set a window."
            )
    if longest < 2:
        raise NoPairs(
            "No line holds two words of the vocabulary, so there is no pair to learn from. Put "
            "each text on one line, lower the minimum count or, for an event log, group its rows."
        )
    return longest - 1


@dataclasses.dataclass(frozen=True)
class Chunks:
    """Pieces of `size` tokens, each with up to `margin` more words on either side for windows."""

    stream: TokenStream
    words: int
    size: int
    margin: int
    documents_before: Integers | None = None
    kept: Callable[[Integers, int], int] | None = None  # how many tokens outlast subsampling

    def __len__(self) -> int:
        return -(-len(self.stream) // self.size)

    def numbering_documents(self) -> "Chunks":
        chunks = (self.stream.read(at * self.size, (at + 1) * self.size) for at in range(len(self)))
        ends = [np.count_nonzero(tokens == DOCUMENT_END) for tokens in chunks]
        return dataclasses.replace(self, documents_before=np.cumsum([0, *ends]))

    def read(self, index: int) -> Chunk:
        start, stop = index * self.size, min((index + 1) * self.size, len(self.stream))
        extra = min(2 * self.margin, _FIRST_MARGIN)
        while True:
            first, last = max(0, start - extra), min(len(self.stream), stop + extra)
            tokens = self.stream.read(first, last)
            before, after = tokens[: start - first], tokens[stop - first :]
            if (first == 0 or self._enough(before, first)) and self._enough(after, stop):
                break
            if tokens[start - first : stop - first].min() >= self.words:
                break  # nothing but rare words, which need no windows
            extra *= 4
        document = 0
        if self.documents_before is not None:
            document = int(self.documents_before[index] - np.count_nonzero(before == DOCUMENT_END))
        return Chunk(tokens, start - first, stop - first, first, document)

    def _enough(self, side: Integers, position: int) -> bool:
        if not len(side) or side.min() < 0:
            return True
        count = self.kept(side, position) if self.kept else int((side < self.words).sum())
        return count >= self.margin

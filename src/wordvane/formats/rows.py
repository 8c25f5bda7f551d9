"""What the readers and writers of other tools' files share: words, rows and their faults."""

import codecs
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordvane.errors import WordvaneError, damaged, quoted, warn
from wordvane.io.archives import Entry
from wordvane.util.arrays import Floats, Integers, row_blocks, row_norms
from wordvane.util.validation import MAX_DIM, MAX_WORD_BYTES, require_memory
from wordvane.vectors.data import VectorData

_LONG_WORD = f"a word is longer than the limit of {MAX_WORD_BYTES:,} bytes"
_LOAD_FEWER = "Load only the first words, with limit= (--limit)."
_GROWTH = 1.2
_BLOCK_BYTES = 1 << 22  # more than the longest record


class Table:
    """A float32 matrix that is filled block by block, with no second copy of it."""

    def __init__(self, name: str, dim: int) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise WordvaneError(f"{name} has {dim:,} dimensions. wordvane takes 1 to {MAX_DIM:,}.")
        self.count, self.dim, self._name, self._promised = 0, dim, name, 0
        self._matrix = np.empty((0, dim), np.float32)

    def reserve(self, rows: int, *, trusted: bool) -> None:
        """A `trusted` promise has been checked against the file's size, and is allocated now."""
        require_memory(4 * rows * self.dim, f"The {rows:,} vectors of {self._name}", _LOAD_FEWER)
        self._promised, self._matrix = rows, np.empty((rows * trusted, self.dim), np.float32)

    def add(self, block: Floats) -> None:
        self.next_rows(len(block))[:] = block

    def next_rows(self, count: int) -> Floats:
        """Rows to fill. Unless the promise was trusted, they are void after the next call."""
        start, self.count = self.count, self.count + count
        if self.count > len(self._matrix):
            rows = max(self.count, int(len(self._matrix) * _GROWTH))
            rows = min(rows, self._promised) if self.count <= self._promised else rows
            require_memory(4 * rows * self.dim, f"The vectors of {self._name}", _LOAD_FEWER)
            self._matrix.resize((rows, self.dim), refcheck=False)  # in place, where realloc can
        return self._matrix[start : self.count]

    def finish(self) -> Floats:
        return self._matrix[: self.count]


class Words:
    """A file's words, decoded as they come."""

    def __init__(self, name: str, encoding: str) -> None:
        self._name, self._encoding = name, encoding
        self._found: list[str] = []
        self._cut: list[str] = []

    def add(self, words: list[bytes], lines: Sequence[int] = ()) -> None:
        """`lines` has each word's line, if the file is text."""
        if max(map(len, words), default=0) > MAX_WORD_BYTES:
            raise damaged(self._name, _LONG_WORD)
        try:
            self._found += [word.decode(self._encoding) for word in words]
        except UnicodeError:
            for at, word in enumerate(words):
                place = f"line {lines[at]}" if lines else f"word {len(self._found) + 1:,}"
                self._found.append(self._mended(word, place))

    def _mended(self, word: bytes, place: str) -> str:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        try:
            text = decoder.decode(word)  # which holds back half a character
            # `caf\xe9` also ends in half a character, but it is Latin-1. Tools cut long words.
            if not decoder.getstate()[0] or (text.isascii() and len(word) < 50):
                return word.decode(self._encoding)
        except UnicodeError as error:
            raise WordvaneError(
                f"{self._name}, {place}: {word[:40]!r} is not {self._encoding} text. Name the "
                'file\'s encoding, as in encoding="latin-1" (--encoding latin-1).'
            ) from error
        self._cut.append(text + "\ufffd")
        return self._cut[-1]

    def finish(self) -> list[str]:
        if self._cut:
            warn(
                f"In {self._name}, the last character of {quoted(self._cut, 3)} was cut in two by "
                "the tool that wrote the file. It is now U+FFFD."
            )
        return self._found


class Records(NamedTuple):
    """Some words of a binary file, and where in a buffer the bytes after each one lie."""

    words: list[bytes]
    windows: Any  # the buffer's stretches of one width, from each of its bytes
    offsets: Integers

    def copy_to(self, rows: Any) -> None:
        rows[:] = self.windows[self.offsets].view(rows.dtype.newbyteorder("<"))


def records(entry: Entry, count: int, end: bytes, width: int) -> Iterator[Records]:
    """Up to `count` words, each followed by `end` and `width` bytes. Nothing beyond is read.

    Three buffers take turns, so that threads can copy from two while the next is filled.
    """
    # The second branch takes a block's unfinished last record, so that the search never slides.
    record = re.compile(rb"(?s)([^%b]*+%b).{%d}|.+" % (end, end, width))
    buffers, rest = itertools.cycle(np.empty((3, _BLOCK_BYTES), np.uint8)), b""
    while count:
        buffer = next(buffers).data
        buffer[: len(rest)] = rest
        least = max(count * (width + 1), len(rest) + 1)  # if all the words were empty
        if not (size := entry.stream.readinto(buffer[len(rest) : least])):
            return
        block = buffer[: len(rest) + size]
        starts = list(filter(None, record.findall(block)))
        ends = np.cumsum(np.fromiter(map(len, starts), np.int64, len(starts)) + width)
        rest, count = bytes(block[ends.max(initial=0) :]), count - len(starts)
        windows = sliding_window_view(np.asarray(buffer), width)
        yield Records(b"".join(starts).split(end)[:-1], windows, ends - width)
        if len(rest) > MAX_WORD_BYTES + width + 2:
            raise damaged(entry.name, _LONG_WORD)


def assemble(name: str, words: list[str], matrix: Floats, **fields: Any) -> VectorData:
    """The data of a file's rows, keeping the first of each repeated word. May change `matrix`."""
    if not words:
        raise WordvaneError(f"{name} holds no vectors.")
    if len(set(words)) < len(words):
        first_rows: dict[str, int] = {}
        repeats = [word for row, word in enumerate(words) if first_rows.setdefault(word, row) < row]
        warn(f"{name} repeats {quoted(dict.fromkeys(repeats), 3)}. The first of each is kept.")
        words, kept = list(first_rows), np.array(list(first_rows.values()))
        for block in row_blocks(len(kept), matrix.shape[1]):
            matrix[block] = matrix[kept[block]]
        matrix = matrix[: len(kept)]
        for key in ("counts", "context"):
            if fields.get(key) is not None:
                fields[key] = fields[key][kept]
    norms = row_norms(matrix)
    if broken := [words[row] for row in np.flatnonzero(~np.isfinite(norms))]:
        raise WordvaneError(
            f"In {name}, the vectors of {quoted(broken, 3)} hold NaN or infinity. The file is "
            "damaged, or its training diverged and needs a lower learning rate."
        )
    return VectorData(words=words, matrix=matrix, stored_norms=norms, **fields)


def counts_or_ranks(data: VectorData) -> Integers:
    """The counts, or stand-ins as gensim makes them, which keep the words in their order."""
    return np.arange(len(data.words), 0, -1) if data.counts is None else data.counts


def are_ranks(counts: Integers) -> bool:
    return len(counts) > 3 and bool((np.diff(counts) == -1).all())


def encoded_words(words: Sequence[str], format: str, encoding: str = "utf-8") -> list[bytes]:
    """The words' bytes, if they would read back from a format that ends a word at white space."""
    encoded = [word.encode(encoding) for word in words]
    unfit = re.compile(rb"[\s\x00]|^\xef\xbb\xbf|^$")
    pairs = zip(words, encoded, strict=True)
    if refused := [word[:40] for word, b in pairs if len(b) > MAX_WORD_BYTES or unfit.search(b)]:
        raise WordvaneError(
            f"The {format} format cannot hold {quoted(refused, 5)}: its words must have 1 to "
            f"{MAX_WORD_BYTES:,} bytes, and no space, tab, line break or NUL. "
            "Save as .safetensors, which holds any word, or rename those words."
        )
    return encoded

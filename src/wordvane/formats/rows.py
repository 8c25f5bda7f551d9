"""What the readers and writers of other tools' files share: words, rows and their faults."""

import codecs
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.archives import Entry, wrap
from wordvane.util.arrays import Floats, Integers, row_blocks, row_norms
from wordvane.util.validation import MAX_DIM, MAX_WORD_BYTES, require_memory
from wordvane.vectors.data import VectorData

LOAD_FEWER = "Load only the first words, with limit= (--limit)."

_GROWTH = 1.2


def check_dim(name: str, dim: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise WordvaneError(f"{name} claims {dim:,} dimensions. wordvane takes 1 to {MAX_DIM:,}.")


def check_promise(name: str, rows: int, least_row_bytes: int, size: int | None) -> None:
    """Refuse a header that promises more rows than `size` bytes can hold."""
    if size is not None and rows * least_row_bytes > size:
        raise WordvaneError(
            f"{name} is truncated, or its header is wrong: {size:,} bytes cannot hold {rows:,} "
            "words. Download it again, or read the words that it has with limit= (--limit)."
        )


def byte_encoding(encoding: str) -> str:
    """The encoding in which readers see words: `encoding`, or UTF-8 after `as_utf8`."""
    try:
        is_wide = b"0 1\n".decode(encoding, "replace") != "0 1\n"
    except (LookupError, TypeError, ValueError) as error:
        raise WordvaneError(
            f"There is no encoding {encoding!r}. Common ones are utf-8, latin-1 and cp1252."
        ) from error
    return "utf-8" if is_wide or codecs.lookup(encoding).name == "utf-8-sig" else encoding


def as_utf8(entry: Entry, encoding: str) -> Entry:
    """Recode UTF-16 and the like, in which even digits and spaces are not ASCII."""
    if codecs.lookup(encoding).name in ("utf-8-sig", codecs.lookup(byte_encoding(encoding)).name):
        return entry
    recoded = codecs.EncodedFile(entry.stream, "utf-8", encoding)
    return wrap(recoded, entry.name, member=entry.member, listing=entry.listing)


class Table:
    """A float32 matrix that is filled block by block, with no second copy of it."""

    def __init__(self, name: str, dim: int, promised: int = 0, *, trusted: bool = False) -> None:
        """A `trusted` promise has been checked against the file's size, and is allocated now."""
        self.count, self._name, self._promised = 0, name, promised
        require_memory(4 * promised * dim, f"The {promised:,} vectors of {name}", LOAD_FEWER)
        self._matrix = np.empty((promised if trusted else 0, dim), np.float32)

    def add(self, block: Floats) -> None:
        self.next_rows(len(block))[:] = block

    def next_rows(self, count: int) -> Floats:
        """Rows to fill. Unless the promise was trusted, they are void after the next call."""
        stop, dim = self.count + count, self._matrix.shape[1]
        if stop > len(self._matrix):
            rows = max(stop, int(len(self._matrix) * _GROWTH))
            rows = min(rows, self._promised) if stop <= self._promised else rows
            require_memory(4 * rows * dim, f"The vectors of {self._name}", LOAD_FEWER)
            self._matrix.resize((rows, dim), refcheck=False)  # in place, where realloc can
        self.count = stop
        return self._matrix[stop - count : stop]

    def finish(self) -> Floats:
        return self._matrix[: self.count]


class Words:
    """A file's words, decoded as they come."""

    def __init__(self, name: str, encoding: str) -> None:
        self.found: list[str] = []
        self._name, self._encoding = name, encoding
        self._cut: list[str] = []

    def add(self, words: list[bytes], place: Callable[[int], str]) -> None:
        """`place` says where in the file each of `words` is, for a message."""
        if max(map(len, words), default=0) > MAX_WORD_BYTES:
            longest = max(range(len(words)), key=lambda i: len(words[i]))
            raise long_word(self._name, place(longest))
        try:
            self.found += [word.decode(self._encoding) for word in words]
        except UnicodeError:
            self.found += [self._mended(word, place(i)) for i, word in enumerate(words)]

    def _mended(self, word: bytes, place: str) -> str:
        decoder = codecs.getincrementaldecoder(self._encoding)()
        try:
            text = decoder.decode(word)
            rest = decoder.getstate()[0]
            # `caf\xe9` also ends in half a character, but it is Latin-1. Tools cut long words.
            if rest and text.isascii() and len(word) < 50:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise WordvaneError(
                f"{self._name}, {place}: the word {word[:40]!r} is not {self._encoding} text. "
                'Name the file\'s encoding, as in encoding="latin-1" (--encoding latin-1).'
            ) from error
        if rest:
            text += "\ufffd"
            self._cut.append(text)
        return text

    def finish(self) -> list[str]:
        if self._cut:
            warn(
                f"In {self._name}, the last character of {quoted(self._cut, 3)} was cut in two by "
                "the tool that wrote the file. It is now U+FFFD."
            )
        return self.found


def long_word(name: str, place: str) -> WordvaneError:
    return WordvaneError(
        f"{name}, {place}: a word is longer than the limit of {MAX_WORD_BYTES:,} bytes. "
        "The file is damaged, or holds something other than vectors."
    )


def assemble(name: str, words: list[str], matrix: Floats, **fields: Any) -> VectorData:
    """The data of a file's rows, keeping the first of each repeated word. May change `matrix`."""
    if not words:
        raise WordvaneError(f"{name} holds no vectors.")
    if len(set(words)) < len(words):
        first_rows: dict[str, int] = {}
        repeats = [word for row, word in enumerate(words) if first_rows.setdefault(word, row) < row]
        warn(f"{name} repeats {quoted(dict.fromkeys(repeats), 3)}. The first of each is kept.")
        words, kept = list(first_rows), np.array(list(first_rows.values()))
        matrix = _compacted(matrix, kept)
        for key in ("counts", "context"):
            if fields.get(key) is not None:
                fields[key] = fields[key][kept]
    norms = row_norms(matrix)
    if not np.isfinite(norms).all():
        broken = (words[row] for row in np.flatnonzero(~np.isfinite(norms)))
        raise WordvaneError(
            f"In {name}, the vectors of {quoted(broken, 3)} hold NaN or infinity. The file is "
            "damaged, or its training diverged and needs a lower learning rate."
        )
    return VectorData(words=words, matrix=matrix, stored_norms=norms, **fields)


def _compacted(matrix: Floats, kept: NDArray[Any]) -> Floats:
    for block in row_blocks(len(kept), matrix.shape[1]):
        matrix[block] = matrix[kept[block]]
    return matrix[: len(kept)]


def counts_by_rank(words: int) -> Integers:
    """Stand-ins for unknown counts, as gensim makes them. They keep the words in their order."""
    return np.arange(words, 0, -1)


def real_counts(counts: Integers) -> Integers | None:
    """`counts`, unless they are stand-ins."""
    return None if len(counts) > 3 and (np.diff(counts) == -1).all() else counts


def check_words(words: Sequence[str], format: str, encoding: str = "utf-8") -> None:
    """Refuse words that would not read back from a format that ends a word at white space."""
    unfit = re.compile("[ \t\n\r\v\f\x00]|^\ufeff|^$")

    def fits(word: str) -> bool:
        try:
            return len(word.encode(encoding)) <= MAX_WORD_BYTES and not unfit.search(word)
        except UnicodeEncodeError:
            return False

    refused = [word[:40] for word in words if not fits(word)]
    if refused:
        raise WordvaneError(
            f"The {format} format cannot hold {quoted(refused, 5)}: its words must be {encoding} "
            f"text of 1 to {MAX_WORD_BYTES:,} bytes, with no space, tab, line break or NUL. "
            "Save as .safetensors, which holds any word, or rename those words."
        )

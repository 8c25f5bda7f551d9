"""Vectors for words outside the vocabulary, as the mean of their pieces' rows."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from wordvane.util.arrays import Floats, Integers

FNV_START, FNV_PRIME = 2166136261, 16777619


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Subwords:
    """A table of pieces of words.

    A word is a mean of rows, so an affine map of every word, as a debiaser makes, is
    `dataclasses.replace(subwords, table=mapped_table)`.
    """

    table: Floats

    splits_texts = False  # whether `compose` also takes a text of many words

    def rows(self, word: str) -> Integers:
        """The rows of `table` for the word's pieces. Repeats count."""
        raise NotImplementedError

    def compose(self, word: str) -> Floats | None:
        """The word's vector, or None if it has no pieces."""
        rows = self.rows(word)
        return self.table[rows].mean(axis=0, dtype=np.float32) if len(rows) else None


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class CharacterNgrams(Subwords):
    """fastText's hashed character n-grams (Bojanowski et al. 2017).

    `table` has a row for each bucket or, if `used` lists some buckets in rising order, a row for
    each of those and a last row that stands for all the others.
    """

    min_n: int
    max_n: int
    buckets: int
    used: Integers | None = None
    encoding: str = "utf-8"

    def rows(self, word: str) -> Integers:
        try:
            pieces = ngrams(word.encode(self.encoding), self.min_n, self.max_n)
        except UnicodeEncodeError:
            return np.zeros(0, np.int64)
        found = np.array([fnv1a(piece) % self.buckets for piece in pieces], np.int64)
        if self.used is None:
            return found
        places = np.searchsorted(self.used, found)
        present = np.searchsorted(self.used, found, side="right") > places
        return np.where(present, places, len(self.used))


def ngrams(word: bytes, min_n: int, max_n: int) -> Iterator[bytes]:
    """The runs of `min_n` to `max_n` characters of `<word>`, less a lone bracket."""
    if word == b"</s>":  # fastText gives its line end none
        return
    wrapped = b"<" + word + b">"
    # fastText takes the bytes as UTF-8, whatever they are.
    starts = [i for i, byte in enumerate(wrapped) if byte & 0xC0 != 0x80] + [len(wrapped)]
    length = len(starts) - 1
    for first in range(length):
        for n in range(max(min_n, 1), min(max_n, length - first) + 1):
            if n > 1 or 0 < first < length - 1:
                yield wrapped[starts[first] : starts[first + n]]


def fnv1a(piece: bytes) -> int:
    """32-bit FNV-1a with fastText's quirk: each byte is sign-extended."""
    value = FNV_START
    for byte in piece:
        value = (value ^ (byte | 0xFFFFFF00 if byte > 127 else byte)) * FNV_PRIME & 0xFFFFFFFF
    return value

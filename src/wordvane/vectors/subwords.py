"""Vectors for words outside the vocabulary, as the mean of their pieces' rows."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from wordvane.util.arrays import Floats, Integers

_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)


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

    `table` has a row for each bucket or, if `used` lists some buckets in ascending order, a row for
    each of those and a last row that stands for all the others.
    """

    min_n: int
    max_n: int
    buckets: int
    used: Integers | None = None
    encoding: str = "utf-8"

    def rows(self, word: str) -> Integers:
        try:
            encoded = word.encode(self.encoding)
        except UnicodeEncodeError:
            return np.zeros(0, np.int64)
        return self.bucket_rows(hash_ngrams([encoded], self.min_n, self.max_n, self.buckets)[0])

    def bucket_rows(self, buckets: Integers) -> Integers:
        """The row of `table` for each bucket."""
        if self.used is None:
            return buckets
        places = np.searchsorted(self.used, buckets)
        present = np.searchsorted(self.used, buckets, side="right") > places
        return np.where(present, places, len(self.used))


def hash_ngrams(
    words: Sequence[bytes], min_n: int, max_n: int, buckets: int, skipped: bytes | None = b"</s>"
) -> tuple[Integers, Integers]:
    """The buckets of all the words' n-grams, word after word, and how many each word has.

    An n-gram is `min_n` to `max_n` characters of `<word>`, but not a lone bracket. The hash is
    32-bit FNV-1a over sign-extended bytes, as in fastText, whose line end has no n-grams.
    """
    wrapped = [b"" if word == skipped else b"<%b>" % word for word in words]
    text = np.frombuffer(b"".join(wrapped), np.int8).astype(np.uint32)
    word_ends = np.cumsum(list(map(len, wrapped)))
    begins_character = np.append(text & 0xC0 != 0x80, True)  # as UTF-8, whatever the bytes are
    # One n-gram starts at each character, and all of them grow a character at a time.
    cursors = np.flatnonzero(begins_character[:-1])
    owners = np.searchsorted(word_ends, cursors, side="right")
    ends, hashes = word_ends[owners], np.full(len(cursors), _FNV_START, np.uint32)
    lengths = range(1, min(max_n, max(map(len, wrapped))) + 1)
    found = np.empty((len(cursors), len(lengths)), np.uint32)
    kept = np.zeros(found.shape, bool)
    for n in lengths:
        growing = np.flatnonzero(cursors < ends)
        kept[growing, n - 1] = n >= min_n
        while len(growing):
            at = cursors[growing]
            hashes[growing] = (hashes[growing] ^ text[at]) * _FNV_PRIME
            cursors[growing] = at + 1
            growing = growing[~begins_character[at + 1]]
        found[:, n - 1] = hashes
        if n == 1 and min_n <= 1:
            kept[:, 0] &= (cursors < ends) & (np.diff(owners, prepend=-1) == 0)
    counts = np.bincount(owners, kept.sum(axis=1), len(words)).astype(np.int64)
    return found[kept].astype(np.int64) % buckets, counts

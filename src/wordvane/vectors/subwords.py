"""Vectors for words outside the vocabulary, as the mean of their pieces' rows."""

import dataclasses
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wordvane.util.arrays import Floats, Integers, row_norms

_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)
_LINE_END = b"</s>"
_FEW_MEANS = 256
_MEANS_AT_ONCE = 512  # Their sums are then still in the processor's cache when they are divided.


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Subwords:
    """A table of pieces of words.

    A word is a mean of rows, so an affine map of every word, as a debiaser makes, is
    `dataclasses.replace(subwords, table=mapped_table)`.
    """

    table: Floats

    splits_texts = False  # whether it has a tokenizer, and so `text_rows`
    normalize = False  # whether means are scaled to unit length

    def rows(self, words: Sequence[str]) -> tuple[Integers, Integers]:
        """The rows of `table` for the pieces of all the words in turn, and how many each has."""
        raise NotImplementedError

    def compose(self, words: Sequence[str]) -> Floats:
        """Each word's vector, which is zero if none of its pieces is known."""
        return mean_rows(self.table, *self.rows(words), unit=self.normalize)


def mean_rows(
    table: Floats,
    rows: Integers,
    counts: Integers,
    weights: Floats | None = None,
    *,
    unit: bool = False,
) -> Floats:
    """The means of some rows of a table, in runs of `counts`, at unit length if `unit`.

    A run of none gives zeros.
    """
    owners = None if weights is None else np.repeat(np.arange(len(counts)), counts)
    totals = counts if owners is None else np.bincount(owners, weights, len(counts))
    weights = np.ones(len(rows), np.float32) if weights is None else weights.astype(np.float32)
    bounds = np.append(0, np.cumsum(counts))
    means = np.empty((len(counts), table.shape[1]), np.float32)

    def divide(sums: Floats, block: slice) -> None:
        divisors = row_norms(sums) if unit else totals[block].astype(np.float32)
        np.divide(sums, np.where(divisors > 0, divisors, 1)[:, None], out=means[block])

    if len(counts) < _FEW_MEANS:  # which spares a query the import of SciPy
        for at, (start, stop) in enumerate(pairwise(bounds.tolist())):
            means[at] = weights[start:stop] @ table[rows[start:stop]]
        divide(means, slice(None))
        return means

    from scipy.sparse import csr_array

    from wordvane.util.threads import ThreadPool, thread_count

    if not isinstance(table, np.ndarray):  # quantized
        used, rows = np.unique(rows, return_inverse=True)
        table = table[used]
    runs = csr_array((weights, rows, bounds), (len(counts), len(table)))
    blocks = [slice(at, at + _MEANS_AT_ONCE) for at in range(0, len(counts), _MEANS_AT_ONCE)]
    table = np.ascontiguousarray(table)  # or SciPy would copy it for every block
    with ThreadPool(thread_count(None)) as pool:
        pool.map(lambda _, block: divide(runs[block] @ table, block), blocks)
    return means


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

    def rows(self, words: Sequence[str]) -> tuple[Integers, Integers]:
        encoded = [_encoded(word, self.encoding) for word in words]
        buckets, counts = hash_ngrams(encoded, self.min_n, self.max_n, self.buckets)
        rows = self.bucket_rows(buckets)
        if self.used is None:
            return rows, counts
        # The row for unused buckets is not zero once debiased, and says nothing about a word.
        owners = np.repeat(np.arange(len(words)), counts)
        is_known = np.bincount(owners, rows < len(self.used), len(words)) > 0
        return rows[is_known[owners]], counts * is_known

    def bucket_rows(self, buckets: Integers) -> Integers:
        """The row of `table` for each bucket."""
        if self.used is None:
            return buckets
        places = np.searchsorted(self.used, buckets)
        present = np.searchsorted(self.used, buckets, side="right") > places
        return np.where(present, places, len(self.used))


def _encoded(word: str, encoding: str) -> bytes:
    try:
        return word.encode(encoding)
    except UnicodeEncodeError:
        return _LINE_END  # which has no n-grams


def hash_ngrams(
    words: Sequence[bytes], min_n: int, max_n: int, buckets: int, skipped: bytes | None = _LINE_END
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

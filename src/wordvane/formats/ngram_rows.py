"""Between finished word vectors, which wordvane holds, and fastText's rows that average to them."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.subwords import FNV_PRIME, FNV_START, CharacterNgrams

_LINE_END = b"</s>"
_CELLS_AT_ONCE = 1 << 20


def finish_vectors(
    matrix: Floats, words: Sequence[bytes], ngrams: CharacterNgrams, *, line_end_has_ngrams: bool
) -> None:
    """Replace each word's own row by its mean with its n-grams' rows."""
    for block, sums, counts in _ngram_sums(words, ngrams, line_end_has_ngrams):
        with np.errstate(over="ignore", invalid="ignore"):  # the caller reports such rows
            matrix[block] = (matrix[block] + sums) / (counts + 1)


def own_rows(
    matrix: Floats,
    words: Sequence[bytes],
    ngrams: CharacterNgrams,
    *,
    line_end_has_ngrams: bool = False,
) -> Floats:
    """The rows that `finish_vectors` would turn into `matrix`."""
    own = np.empty(matrix.shape, np.float32)
    for block, sums, counts in _ngram_sums(words, ngrams, line_end_has_ngrams):
        own[block] = matrix[block] * (counts + 1) - sums
    return own


def bucket_rows(ngrams: CharacterNgrams, buckets: slice) -> Floats:
    """Some rows of the full table, which has one for every bucket."""
    return ngrams.table[_places(ngrams, np.arange(buckets.start, buckets.stop))]


def _places(ngrams: CharacterNgrams, buckets: Integers) -> Integers:
    if ngrams.used is None:
        return buckets
    places = np.searchsorted(ngrams.used, buckets)
    present = np.searchsorted(ngrams.used, buckets, side="right") > places
    return np.where(present, places, len(ngrams.used))


def _ngram_sums(
    words: Sequence[bytes], ngrams: CharacterNgrams, line_end_has_ngrams: bool
) -> Iterator[tuple[slice, Floats, Integers]]:
    """For blocks of words, the sum of each one's n-gram rows, and their number as a column."""
    from scipy.sparse import csr_array

    table = np.ascontiguousarray(ngrams.table)
    step = max(1, _CELLS_AT_ONCE // max(table.shape[1], 128))
    for start in range(0, len(words), step):
        some = words[start : start + step]
        owners, hashes = _hash_ngrams(some, ngrams.min_n, ngrams.max_n)
        if not line_end_has_ngrams and _LINE_END in some:
            kept = owners != some.index(_LINE_END)
            owners, hashes = owners[kept], hashes[kept]
        places = _places(ngrams, hashes.astype(np.int64) % ngrams.buckets)
        ones = np.ones(len(owners), np.float32)
        chosen = csr_array((ones, (owners, places)), shape=(len(some), len(table)))
        counts = np.bincount(owners, minlength=len(some))
        yield slice(start, start + len(some)), chosen @ table, counts[:, None]


def _hash_ngrams(words: Sequence[bytes], min_n: int, max_n: int) -> tuple[Integers, Integers]:
    """`subwords.ngrams` and `fnv1a` for many words at once: each n-gram's word, and its hash."""
    text = np.frombuffer(b"<%b>" % b"><".join(words), np.int8)
    extended = text.astype(np.uint32)  # with the sign, as fastText has it
    word_ends = np.cumsum([len(word) + 2 for word in words])
    begins_character = np.append(extended & 0xC0 != 0x80, True)
    # One n-gram starts at each character, and all of them grow a character at a time.
    cursors = np.flatnonzero(begins_character[:-1])
    owners = np.searchsorted(word_ends, cursors, side="right")
    is_opening = np.diff(owners, prepend=-1) > 0
    hashes = np.full(len(cursors), FNV_START, np.uint32)
    found = [(owners[:0], hashes[:0])]
    for n in range(1, max_n + 1):
        growing = np.arange(len(cursors))
        while len(growing):
            hashes[growing] = (hashes[growing] ^ extended[cursors[growing]]) * np.uint32(FNV_PRIME)
            cursors[growing] += 1
            growing = growing[~begins_character[cursors[growing]]]
        goes_on = cursors < word_ends[owners]
        if n >= min_n:
            kept = goes_on & ~is_opening if n == 1 else slice(None)
            found.append((owners[kept], hashes[kept]))
        cursors, owners, hashes = cursors[goes_on], owners[goes_on], hashes[goes_on]
    return np.concatenate([f[0] for f in found]), np.concatenate([f[1] for f in found])

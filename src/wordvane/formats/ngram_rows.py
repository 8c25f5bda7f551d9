"""Converts between whole word vectors and fastText's rows, which are averaged with n-grams'."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.subwords import CharacterNgrams, hash_ngrams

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
    return ngrams.table[ngrams.bucket_rows(np.arange(buckets.start, buckets.stop))]


def _ngram_sums(
    words: Sequence[bytes], ngrams: CharacterNgrams, line_end_has_ngrams: bool
) -> Iterator[tuple[slice, Floats, Integers]]:
    """For blocks of words, the sum of each one's n-gram rows, and their number as a column."""
    from scipy.sparse import csr_array

    table = np.ascontiguousarray(ngrams.table)
    skipped = None if line_end_has_ngrams else b"</s>"
    step = max(1, _CELLS_AT_ONCE // max(table.shape[1], 128))
    for start in range(0, len(words), step):
        some = words[start : start + step]
        buckets, counts = hash_ngrams(some, ngrams.min_n, ngrams.max_n, ngrams.buckets, skipped)
        entries = np.ones(len(buckets), np.float32), ngrams.bucket_rows(buckets)
        chosen = csr_array((*entries, np.append(0, np.cumsum(counts))), (len(some), len(table)))
        yield slice(start, start + len(some)), chosen @ table, counts[:, None]

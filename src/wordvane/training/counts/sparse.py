"""Co-occurrence counts to and from SciPy's sparse arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.words import as_tokens
from wordvane.training.counts.counting import Piece
from wordvane.vectors.vocabulary import Word


def to_sparse(pieces: list[Piece], words: int) -> sparse.csr_array:
    """One array of all the pieces. The list is emptied as they are used."""
    ends = np.zeros(words + 1, np.int64)
    for piece in pieces:
        ends[piece.rows + 1] = piece.lengths
    np.cumsum(ends, out=ends)
    index = np.int32 if ends[-1] < 2**31 else np.int64
    columns, counts = np.empty(ends[-1], index), np.empty(ends[-1])
    while pieces:
        piece = pieces.pop()
        shifts = ends[piece.rows] - (np.cumsum(piece.lengths) - piece.lengths)
        places = np.repeat(shifts, piece.lengths) + np.arange(len(piece.columns))
        columns[places], counts[places] = piece.columns, piece.counts
    return sparse.csr_array((counts, columns, ends.astype(index)), shape=(words, words))


def checked_counts(counts: Any, words: Iterable[Word]) -> tuple[sparse.csr_array, list[str]]:
    """A user's square array, sparse or dense, in canonical form, and its words."""
    listed = as_tokens(words)
    if repeated := [word for word, times in Counter(listed).items() if times > 1]:
        raise WordvaneError(f"Each word may occur only once in words, unlike {quoted(repeated)}.")
    try:
        table = sparse.csr_array(counts if sparse.issparse(counts) else np.asarray(counts, float))
        table = table.astype(np.float64, casting="same_kind", copy=False)
        table.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise WordvaneError(
            "With words=, the first argument must be a square array of co-occurrence counts."
        ) from error
    if table.ndim != 2 or table.shape[0] != table.shape[1]:
        raise WordvaneError(f"The counts must be square, but their shape is {table.shape}.")
    if table.shape[0] != len(listed):
        raise WordvaneError(f"The counts have {table.shape[0]:,} rows for {len(listed):,} words.")
    for fault, wrong in (("not finite", ~np.isfinite(table.data)), ("negative", table.data < 0)):
        if wrong.any():
            at = int(wrong.argmax())
            row, column = np.searchsorted(table.indptr, at, side="right") - 1, table.indices[at]
            raise WordvaneError(
                f"The count of {listed[row]!r} with {listed[column]!r} is {fault}: "
                f"{table.data[at]}. GloVe fits logarithms, so counts must be finite and at least 0."
            )
    if not table.has_canonical_format or not table.data.all():
        table = table.copy()
        table.sum_duplicates()
        table.eliminate_zeros()
    if not table.nnz:
        raise WordvaneError("All the counts are zero, so there is no pair to learn from.")
    return table, listed


def stripe_pieces(table: sparse.csr_array, stripe: int, stripes: int) -> Iterator[Piece]:
    rows = np.arange(stripe, table.shape[0], stripes)
    part = table[rows]
    yield Piece(
        rows, np.diff(part.indptr).astype(np.int64), part.indices.astype(np.int32), part.data
    )

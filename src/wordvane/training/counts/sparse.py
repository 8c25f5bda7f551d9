"""Co-occurrence counts to and from SciPy's sparse arrays."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.words import as_tokens
from wordvane.training.counts.counting import Counts, Piece
from wordvane.util.validation import require_memory
from wordvane.vectors.vocabulary import Word


def to_sparse(counts: Counts) -> sparse.csr_array:
    cells = 0

    def keep(_: int, pieces: Iterable[Piece]) -> Piece:
        nonlocal cells
        stripe = Piece.joined(pieces)
        cells += len(stripe.columns)
        cure = "Use a smaller window or vocabulary, or train on the corpus, which can spill."
        require_memory(24 * cells, "The counts", cure)
        return stripe

    rows, lengths, columns, values = Piece.joined(counts.map(keep))
    bounds = np.append(0, np.cumsum(lengths))
    bounds = bounds.astype(np.int32 if bounds[-1] < 2**31 else np.int64)
    by_stripe = sparse.csr_array((values, columns, bounds), shape=(len(rows), len(rows)))
    return by_stripe[np.argsort(rows)]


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

"""The à la carte transform, from a word's mean context to its vector (Khodak et al. 2018)."""

import os
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.documents import word_blocks
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.files import explained
from wordvane.kernels.contexts import add_contexts
from wordvane.training.settings import MAX_WINDOW
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.util.validation import real_number, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.vocabulary import Case

_AMPLE_WORDS_A_DIMENSION = 3
_RIDGES = np.geomspace(1e-8, 10, 46)


def induction_matrix(
    corpus: Any,
    vectors: Vectors,
    *,
    window: int = 6,
    ridge: float | None = None,
    case: Case = "auto",
) -> Floats:
    """Fit the (d, d) matrix `A` for which `A @ mean context` is nearest to a word's own vector.

    It is least squares on the words of the corpus's vocabulary that have a vector, each weighted
    by the logarithm of its count. Fit it once, and give it to `regress` and `induce` as
    `transform`.

    Args:
        corpus: A `Corpus`, or anything that makes one.
        window: How many tokens on each side make a context.
        ridge: The penalty, as a share of the contexts' mean square in one dimension. By default
            it is chosen by generalized cross-validation, and 0 is plain least squares.
    """
    window = whole_number("window", window, 1, MAX_WINDOW)
    ridges = _RIDGES if ridge is None else np.array([real_number("ridge", ridge, zero=True)])
    corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    rows, matrix = corpus_vectors(
        corpus, np.arange(len(corpus_data(corpus).all_words)), vectors, case
    )
    fitted = int(np.count_nonzero(rows[: len(corpus.words)] >= 0))
    sums, counts = _context_sums(corpus, rows, matrix, fitted, window)
    words, dim = int(np.count_nonzero(counts > 1)), vectors.dim
    cure = (
        "Give a transform that was fitted on more text, or none with transform=False "
        "(--no-transform)."
    )
    if not words:
        raise WordvaneError(
            "No word of the corpus's vocabulary has a vector and a context, so no transform can "
            f"be fitted. The commonest are {quoted(corpus_data(corpus).all_words[:3])}, and the "
            f"vectors begin with {quoted(vectors.words[:3])}. {cure}"
        )
    if words < _AMPLE_WORDS_A_DIMENSION * dim:
        warn(f"{words:,} words are too few to fit a transform of {dim} dimensions well. {cure}")

    # The weighted products of [mean context, own vector] with itself.
    products = np.zeros((2 * dim, 2 * dim))
    for block in row_blocks(fitted, 2 * dim):
        seen = np.maximum(counts[block], 1)[:, None]
        both = np.hstack([sums[block] / seen, matrix[block]]) * np.sqrt(np.log(seen))
        products += both.T @ both
    return _ridge_solution(products, words, ridges).T


def corpus_vectors(
    corpus: Corpus, ids: Integers, vectors: Vectors, case: Case
) -> tuple[Integers, Floats]:
    """The vectors of those of a corpus's words that have one, and each word's row there or -1."""
    words = [corpus_data(corpus).all_words[at] for at in ids.tolist()]
    found = data_of(vectors).match(words, case, zero=False)
    missing = set(found.missing)
    known = np.array([word not in missing for word in words], bool)
    return np.where(known, known.cumsum() - 1, -1), found.matrix.astype(np.float32, copy=False)


def given_transform(transform: Any, dim: int) -> Floats:
    """A user's matrix or its `.npy` file, or the identity for False."""
    if transform is False:
        return np.eye(dim)
    wanted = f"transform must be a ({dim}, {dim}) matrix, its .npy file, None to fit one, or False"
    try:
        if isinstance(transform, str | os.PathLike):
            with explained("read", transform):
                transform = np.load(os.path.expanduser(transform))
        matrix = np.array(transform, np.float64)
    except (TypeError, ValueError, EOFError) as error:
        raise WordvaneError(f"{wanted}, not {transform!r:.60}.") from error
    if matrix.shape != (dim, dim):
        found = f"of shape {matrix.shape}" if matrix.ndim else repr(transform)
        raise WordvaneError(f"{wanted}, but it is {found}.")
    if not np.isfinite(matrix).all():
        raise WordvaneError("The transform holds NaN or infinity.")
    return matrix


def _context_sums(
    corpus: Corpus, rows: Integers, matrix: Floats, fitted: int, window: int
) -> tuple[Floats, Integers]:
    """For each of the first `fitted` rows, the sum of its uses' mean contexts, and their number."""
    sums, counts = np.zeros((fitted, matrix.shape[1])), np.zeros(fitted, np.int64)
    tables = (window, matrix, sums, counts, np.empty(matrix.shape[1]))
    tokens, start = np.zeros((2, 0), np.int64), 0  # each token's row, and its document
    for ids, documents in word_blocks(corpus_data(corpus).stream):
        # A block's last tokens wait for the rest of their window, which is in the next block.
        tokens = np.hstack([tokens, [rows[ids], documents]])
        stop = max(start, tokens.shape[1] - window)
        add_contexts(*tokens, start, stop, *tables)
        start = min(stop, window)
        tokens = tokens[:, stop - start :].copy()
    add_contexts(*tokens, start, tokens.shape[1], *tables)
    return sums, counts


def _ridge_solution(products: Floats, words: int, ridges: Floats) -> Floats:
    """Regress the second half of the columns on the first, with the ridge that validates best."""
    dim = len(products) // 2
    values, directions = np.linalg.eigh(products[:dim, :dim])
    kept = values > 1e-12 * values[-1]
    shrunk = 1 / (values[kept] + ridges[:, None] * values.mean())
    values, directions = values[kept], directions[:, kept]
    targets = directions.T @ products[:dim, dim:]
    explained_squares = (shrunk * (2 - shrunk * values)) @ (targets**2).sum(axis=1)
    errors = np.trace(products[dim:, dim:]) - explained_squares
    freedom = np.maximum(words - shrunk @ values, 1e-3)
    return directions * shrunk[np.argmin(errors / freedom**2)] @ targets

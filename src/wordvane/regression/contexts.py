"""À la carte embeddings (Khodak et al. 2018): a use is a transform of its mean context."""

import codecs
import dataclasses
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.axes.documents import word_rows
from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.stream import word_blocks
from wordvane.corpus.uses import Uses, context_windows, find_uses
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_number, is_table, is_table_path, read_cells
from wordvane.io.files import explained
from wordvane.kernels.contexts import add_contexts
from wordvane.pickles import public
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.validation import MAX_WINDOW, real_number, whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.vocabulary import Case

_AMPLE_WORDS_A_DIMENSION = 3
_RIDGES = np.geomspace(1e-8, 10, 46)
_RECORDED_WORDS = 16
_SAME_VECTOR = 0.03  # the relative error that storing a vector in 8 bits stays under


@public
class Transform(np.ndarray):
    """A matrix with a `record` of what it was fitted on. Arrays made from it have none."""

    record: dict[str, Any] | None = None

    def __new__(cls, matrix: Floats, record: dict[str, Any] | None = None) -> "Transform":
        transform = matrix.view(cls)
        transform.record = record
        return transform

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (np.asarray(self), self.record)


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
    `transform`. They refuse it for other vectors or another window.

    Args:
        corpus: A `Corpus`, or anything that makes one.
        window: How many tokens on each side make a context.
        ridge: The penalty, as a share of the contexts' mean square in one dimension. By default
            it is chosen by generalized cross-validation, and 0 is plain least squares.
    """
    window = whole_number("window", window, 1, MAX_WINDOW)
    ridge = None if ridge is None else real_number("ridge", ridge, zero=True)
    corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    return _fitted(corpus_data(corpus), Lookup(vectors, case), window, ridge)


def _fitted(corpus: CorpusData, lookup: Lookup, window: int, ridge: float | None) -> Transform:
    vectors = lookup.vectors
    rows, matrix = word_rows(corpus.all_words, lookup)
    fitted = int(np.count_nonzero(rows[: len(corpus.words)] >= 0))
    sums, counts = _context_sums(corpus, rows, matrix, fitted, window)
    words, dim = int(np.count_nonzero(counts > 1)), vectors.dim
    cure = "Give one that was fitted on more text, or none with transform=False (--no-transform)."
    if not words:
        raise WordvaneError(
            "No word of the corpus's vocabulary has a vector and a context, so no transform can "
            f"be fitted. The commonest are {quoted(corpus.all_words[:3])}, and the vectors begin "
            f"with {quoted(vectors.words[:3])}. {cure}"
        )
    if too_few := words < _AMPLE_WORDS_A_DIMENSION * dim:
        warn(f"{words:,} words are too few to fit a transform of {dim} dimensions well. {cure}")

    # The weighted products of [mean context, own vector] with itself.
    products = np.zeros((2 * dim, 2 * dim))
    for block in row_blocks(fitted, 2 * dim):
        seen = np.maximum(counts[block], 1)[:, None]
        both = np.hstack([sums[block] / seen, matrix[block]]) * np.sqrt(np.log(seen))
        products += both.T @ both
    solution = _ridge_solution(products, words, _RIDGES if ridge is None else np.array([ridge]))
    commonest = np.flatnonzero(rows >= 0)[:_RECORDED_WORDS].tolist()
    record = {"window": window, "words": words, "too_few": too_few, "case": lookup.case}
    record |= {"vectors": {corpus.all_words[at]: matrix[rows[at]].tolist() for at in commonest}}
    return Transform(solution.T, record | {"tokens": corpus.describe()["tokens"]})


def chosen_transform(given: Any, corpus: CorpusData, lookup: Lookup, window: int) -> Transform:
    """What the option `transform` asks for: one fitted now, none, a matrix, or a matrix's file."""
    dim = lookup.vectors.dim
    if given is None:
        return _fitted(corpus, lookup, window, ridge=None)
    if given is False:
        return Transform(np.eye(dim))
    wanted = (
        f"transform must be a ({dim}, {dim}) matrix, its file (.npy, raw float32 or a table of "
        "numbers), None to fit one, or False"
    )
    try:
        is_stored = isinstance(given, str | os.PathLike) or is_table(given)
        matrix = np.array(_stored_matrix(given, dim) if is_stored else given, np.float64)
    except (TypeError, ValueError, EOFError) as error:
        raise WordvaneError(f"{wanted}, not {given!r:.60}.") from error
    if matrix.shape != (dim, dim):
        found = f"of shape {matrix.shape}" if matrix.ndim else repr(given)
        raise WordvaneError(f"{wanted}, but it is {found}.")
    if not np.isfinite(matrix).all():
        raise WordvaneError("The transform holds NaN, infinity or an empty cell.")
    if cause := mismatch(given, lookup.vectors, window):
        raise WordvaneError(f"The transform was fitted {cause}. Fit another, or leave it out.")
    return Transform(matrix, given.record if isinstance(given, Transform) else None)


def mismatch(transform: Any, vectors: Vectors, window: int) -> str:
    """How a transform's record, if it has one, disagrees with these settings."""
    if not isinstance(transform, Transform) or not (record := transform.record):
        return ""
    if record["window"] != window:
        return f"with a window of {record['window']}, not {window}"
    found = data_of(vectors).match(list(record["vectors"]), record["case"], zero=False)
    own = np.array([record["vectors"][word] for word in found.words])
    # If a subset of the vectors has none of the recorded words, there is nothing to compare.
    if len(own) and (
        own.shape != found.matrix.shape
        or np.linalg.norm(own - found.matrix) > _SAME_VECTOR * np.linalg.norm(own)
    ):
        return "on other vectors"
    return ""


def _stored_matrix(source: Any, dim: int) -> Any:
    if not is_table(source) and not is_table_path(source):
        path = Path(source).expanduser()
        with explained("read", source), path.open("rb") as file:
            opening = file.read(4096)
        if opening.startswith(b"\x93NUMPY"):
            return np.load(path)
        if not re.fullmatch(rb"[\s -~]*", opening.removeprefix(codecs.BOM_UTF8)):
            return np.fromfile(path, "<f4").reshape(dim, dim)
    lines = read_cells(source, spaces=True, width=dim).rows
    return [[as_number(cell) for cell in line.cells] for line in lines]


def _context_sums(
    corpus: CorpusData, rows: Integers, matrix: Floats, fitted: int, window: int
) -> tuple[Floats, Integers]:
    """For each of the first `fitted` rows, the sum of its uses' mean contexts, and their number."""
    sums, counts = np.zeros((fitted, matrix.shape[1])), np.zeros(fitted, np.int64)
    tables = (window, matrix, sums, counts, np.empty(matrix.shape[1]))
    tokens, start = np.zeros((2, 0), np.int64), 0  # each token's row, and its document
    for ids, documents in word_blocks(corpus.stream):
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


@dataclasses.dataclass(frozen=True, eq=False)
class Contexts:
    """Use i is embedded as `(shares @ matrix)[i]`, which is computed only where needed."""

    uses: Uses
    shares: sparse.csr_array
    matrix: Floats
    dropped: int  # uses that had no word with a vector around them

    @property
    def caveats(self) -> list[str]:
        missing = quoted(self.uses.missing)
        return [f"These never occur in the corpus, and are left out: {missing}."] if missing else []

    def take(self, chosen: Integers) -> "Contexts":
        return dataclasses.replace(self, uses=self.uses.take(chosen), shares=self.shares[chosen])

    def sums(self, weights: sparse.csr_array) -> Floats:
        """Weighted sums of the embedded uses, one for each row of `weights`."""
        return weights @ self.shares @ self.matrix

    def cosines(self, direction: Floats, origin: Floats | float = 0) -> Floats:
        """The cosine of each use's offset from `origin` with a unit vector."""
        blocks = row_blocks(len(self.uses), len(direction))
        offsets = (self.shares[block] @ self.matrix - origin for block in blocks)
        return np.concatenate([unit_rows(each) @ direction for each in offsets])


class ContextFinder:
    """Finds the uses of all of some words or phrases in one pass, and then serves any of them."""

    def __init__(
        self,
        corpus: CorpusData,
        lookup: Lookup,
        words: Sequence[str],
        window: int,
        transform: Callable[[], Floats],  # It is slow to fit, so it waits until a use is found.
    ) -> None:
        self.corpus, self.vectors, self._transform = corpus, lookup.vectors, transform
        self.uses = find_uses(corpus, words, distinct=False)
        windows = context_windows(corpus, self.uses, window)
        ids = np.flatnonzero(np.bincount(windows[windows >= 0], minlength=1))
        rows = np.full(len(corpus.all_words) + 1, -1)  # The last is for places beyond a document.
        around = [corpus.all_words[at] for at in ids.tolist()]
        rows[ids], self._matrix = word_rows(around, lookup)
        self._windows = rows[windows]

    @cached_property
    def _transformed(self) -> Floats:
        return self._matrix @ self._transform().T

    def contexts(self, words: Sequence[str]) -> Contexts:
        """The pooled uses of some of the words, but for those without a context."""
        own: Integers = np.flatnonzero(np.isin(self.uses.words, words)[self.uses.which])
        if not len(own):
            close = self.corpus.vocabulary.suggestions(words[0])
            hint = f" Close spellings: {quoted(close)}." if close else ""
            raise WordvaneError(f"{quoted(words)} never occurs in the corpus.{hint}")
        # With each use's number in place of its word's, `distinct` says which uses it keeps.
        own = dataclasses.replace(self.uses.take(own), which=own).distinct().which
        windows = self._windows[own]
        sizes = np.count_nonzero(windows >= 0, axis=1)
        kept, sizes = own[sizes > 0], sizes[sizes > 0]
        if not len(kept):
            raise WordvaneError(
                f"No word around {quoted(words)} has a vector, in any of its {len(own):,} uses. "
                "Check that the vectors suit the text: they begin with "
                f"{quoted(self.vectors.words[:3])}."
            )
        parts = (np.repeat(1 / sizes, sizes), windows[windows >= 0], np.r_[0, sizes.cumsum()])
        shares = sparse.csr_array(parts, shape=(len(kept), len(self._matrix)))
        missing = tuple(word for word in self.uses.missing if word in words)
        uses = dataclasses.replace(self.uses.take(kept), missing=missing)
        return Contexts(uses, shares, self._transformed, len(own) - len(kept))

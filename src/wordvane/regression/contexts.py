"""The uses of a word, each embedded by its context."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.uses import Uses, context_windows, find_uses
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.regression.transform import corpus_vectors
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.vectors.core import Vectors
from wordvane.vectors.vocabulary import Case, Vocabulary


@dataclasses.dataclass(frozen=True, eq=False)
class Contexts:
    """Use i has the mean context `(shares @ matrix)[i]`, which is computed only where needed."""

    uses: Uses
    shares: sparse.csr_array
    matrix: Floats
    dropped: int  # uses that had no word with a vector around them

    def take(self, chosen: Integers) -> "Contexts":
        return dataclasses.replace(self, uses=self.uses.take(chosen), shares=self.shares[chosen])

    def sums(self, weights: sparse.csr_array, transform: Floats) -> Floats:
        """Weighted sums of the embedded uses, one for each row of `weights`."""
        shares, matrix = weights @ self.shares, self.matrix.astype(np.float64)
        sums = np.empty((shares.shape[0], len(transform)))
        for block in row_blocks(*sums.shape):
            sums[block] = shares[block] @ matrix @ transform.T
        return sums


def find_contexts(
    corpus: Corpus, vectors: Vectors, words: list[str], window: int, case: Case
) -> Contexts:
    """The uses of some words or phrases that have a context."""
    if not words:
        raise WordvaneError("The list of words is empty. Give at least one word.")
    uses = find_uses(corpus_data(corpus), words)
    if not len(uses):
        close = Vocabulary(corpus_data(corpus).all_words).suggestions(words[0])
        hint = f" Close spellings: {quoted(close)}." if close else ""
        verb = "occurs" if len(words) == 1 else "occur"
        raise WordvaneError(f"{quoted(words)} never {verb} in the corpus.{hint}")
    if uses.missing:
        warn(f"These never occur in the corpus, and are left out: {quoted(uses.missing)}.")

    windows = context_windows(corpus_data(corpus), uses, window)
    ids = np.flatnonzero(np.bincount(windows[windows >= 0], minlength=1))
    rows = np.full(
        len(corpus_data(corpus).all_words) + 1, -1
    )  # The last is for places beyond a document.
    rows[ids], matrix = corpus_vectors(corpus, ids, vectors, case)
    windows = rows[windows]
    sizes = np.count_nonzero(windows >= 0, axis=1)
    kept = np.flatnonzero(sizes)
    if not len(kept):
        raise WordvaneError(
            f"No word around {quoted(words)} has a vector, in any of its {len(uses):,} uses. Check "
            f"that the vectors suit the text: they begin with {quoted(vectors.words[:3])}."
        )
    sizes = sizes[kept]
    parts = (np.repeat(1 / sizes, sizes), windows[windows >= 0], np.r_[0, sizes.cumsum()])
    shares = sparse.csr_array(parts, shape=(len(kept), len(matrix)))
    return Contexts(uses.take(kept), shares, matrix, len(uses) - len(kept))


def with_complete_cells(corpus: Corpus, contexts: Contexts, columns: Sequence[str]) -> Contexts:
    """The uses in documents that have a value in each column, with a warning if some have not."""
    documents = contexts.uses.documents
    empty = {name: corpus_data(corpus).groups(name)[1][documents] < 0 for name in columns}
    if not (names := [name for name, cells in empty.items() if cells.any()]):
        return contexts
    lost = np.any([*empty.values()], axis=0)
    if lost.all():
        raise WordvaneError(f"Every document with the word has a missing cell in {quoted(names)}.")
    warn(
        f"{len(np.unique(documents[lost])):,} of the documents with the word have a missing cell "
        f"in {quoted(names)}, so their {lost.sum():,} uses are left out."
    )
    return contexts.take(np.flatnonzero(~lost))

"""The uses of a word, each embedded by its context."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from wordvane.corpus import CorpusData
from wordvane.corpus.uses import Uses, context_windows, find_uses
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.transform import corpus_vectors
from wordvane.regression.unit_inference import KeptColumn
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.vectors.core import Vectors
from wordvane.vectors.vocabulary import Case


@dataclasses.dataclass(frozen=True, eq=False)
class Contexts:
    """Use i has the mean context `(shares @ matrix)[i]`, which is computed only where needed."""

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

    def sums(self, weights: sparse.csr_array, transform: Floats) -> Floats:
        """Weighted sums of the embedded uses, one for each row of `weights`."""
        return np.vstack([*self._embedded(weights @ self.shares, transform)])

    def cosines(self, transform: Floats, direction: Floats, origin: Floats | float = 0) -> Floats:
        """The cosine of each use's offset from `origin` with a unit vector."""
        blocks = self._embedded(self.shares, transform)
        return np.concatenate([unit_rows(block - origin) @ direction for block in blocks])

    def _embedded(self, shares: sparse.csr_array, transform: Floats) -> Iterator[Floats]:
        matrix = self.matrix.astype(np.float64)
        for block in row_blocks(shares.shape[0], len(transform)):
            yield shares[block] @ matrix @ transform.T


class ContextFinder:
    """Finds the uses of all of some words or phrases in one pass, and then serves any of them."""

    def __init__(
        self, corpus: CorpusData, vectors: Vectors, words: Sequence[str], window: int, case: Case
    ) -> None:
        self.corpus, self.vectors = corpus, vectors
        self.uses = find_uses(corpus, words, distinct=False)
        windows = context_windows(corpus, self.uses, window)
        ids = np.flatnonzero(np.bincount(windows[windows >= 0], minlength=1))
        rows = np.full(len(corpus.all_words) + 1, -1)  # The last is for places beyond a document.
        rows[ids], self.matrix = corpus_vectors(corpus, ids, vectors, case)
        self.windows = rows[windows]

    def contexts(self, words: Sequence[str]) -> Contexts:
        """The pooled uses of some of the words, but for those without a context."""
        wanted = set(words)
        own: Integers = np.flatnonzero(
            np.array([word in wanted for word in self.uses.words])[self.uses.which]
        )
        if not len(own):
            close = self.corpus.vocabulary.suggestions(words[0])
            hint = f" Close spellings: {quoted(close)}." if close else ""
            verb = "occurs" if len(words) == 1 else "occur"
            raise WordvaneError(f"{quoted(words)} never {verb} in the corpus.{hint}")
        # With each use's number in place of its word's, `distinct` says which uses it keeps.
        own = dataclasses.replace(self.uses.take(own), which=own).distinct().which
        windows = self.windows[own]
        sizes = np.count_nonzero(windows >= 0, axis=1)
        kept, sizes = own[sizes > 0], sizes[sizes > 0]
        if not len(kept):
            raise WordvaneError(
                f"No word around {quoted(words)} has a vector, in any of its {len(own):,} uses. "
                "Check that the vectors suit the text: they begin with "
                f"{quoted(self.vectors.words[:3])}."
            )
        parts = (np.repeat(1 / sizes, sizes), windows[windows >= 0], np.r_[0, sizes.cumsum()])
        shares = sparse.csr_array(parts, shape=(len(kept), len(self.matrix)))
        uses = dataclasses.replace(
            self.uses.take(kept),
            missing=tuple(word for word in self.uses.missing if word in wanted),
            substituted={w: form for w, form in self.uses.substituted.items() if w in wanted},
        )
        return Contexts(uses, shares, self.matrix, len(own) - len(kept))


def complete_rows(documents: Integers, columns: Sequence[KeptColumn]) -> tuple[Integers, list[str]]:
    """The places of the documents with a value in each column, and a caveat on the others."""
    empty = {column.name: column.codes[documents] < 0 for column in columns}
    if not (names := [name for name, cells in empty.items() if cells.any()]):
        return np.arange(len(documents)), []
    lost = np.any([*empty.values()], axis=0)
    if lost.all():
        raise WordvaneError(f"Every document with the word has a missing cell in {quoted(names)}.")
    return np.flatnonzero(~lost), [
        f"{len(np.unique(documents[lost])):,} of the documents have a missing cell in "
        f"{quoted(names)}, and are left out."
    ]

"""The uses of a word, each embedded by its context."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from wordvane.corpus import CorpusData
from wordvane.corpus.uses import Uses, context_windows, find_uses
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.transform import corpus_vectors
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.vectors.core import Vectors
from wordvane.vectors.vocabulary import Case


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
        vectors: Vectors,
        words: Sequence[str],
        window: int,
        case: Case,
        transform: Callable[[], Floats],  # It is slow to fit, so it waits until a use is found.
    ) -> None:
        self.corpus, self.vectors, self._transform = corpus, vectors, transform
        self.uses = find_uses(corpus, words, distinct=False)
        windows = context_windows(corpus, self.uses, window)
        ids = np.flatnonzero(np.bincount(windows[windows >= 0], minlength=1))
        rows = np.full(len(corpus.all_words) + 1, -1)  # The last is for places beyond a document.
        rows[ids], self._matrix = corpus_vectors(corpus, ids, vectors, case)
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

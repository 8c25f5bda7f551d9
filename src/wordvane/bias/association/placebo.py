"""WEAT's placebo: the same targets, with random words in place of the attributes.

Two sets of targets are usually two clusters, which most directions separate. A small p-value
therefore does not show that these attributes, and not just any words, tell the targets apart.
"""

import numpy as np

from wordvane.bias.association.effect_size import effect_sizes
from wordvane.util.arrays import Floats, Integers, inverse
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING
from wordvane.vectors.vocabulary import is_alphabetical

DRAWS = 999
MATCHING = {
    "count": "matched by count",
    "rank": "matched by rank",
    "none": "not matched in frequency, as the words are in alphabetical order",
}

_FEWEST = 50  # words to draw from, and at least twice the attributes
_WINDOW = 100  # a word is replaced by one of so many that are nearest to it in frequency


class AttributePool:
    """The words that placebo attributes are drawn from, commonest first."""

    def __init__(self, vectors: Vectors) -> None:
        self._data = data_of(vectors)
        unordered = vectors.counts is None and is_alphabetical(vectors.words)
        self.matching = "none" if unordered else "rank" if vectors.counts is None else "count"
        rows = self._data.commonest(None)
        self._rows = rows[self._data.norms[rows] > 0]
        # The extra entry serves the row -1: a word composed from subwords counts as the rarest.
        self._ranks = np.full(len(vectors) + 1, len(self._rows))
        self._ranks[self._rows] = np.arange(len(self._rows))

    def p_value(self, sets: list[Matches], scores: Floats, seed: int) -> float | None:
        """The share of random attributes, counting the real ones, that give as large an effect
        either way. None if there are too few words to draw from."""
        x, y, a, b = sets
        own = np.concatenate([each.rows for each in sets])
        taken = np.unique(self._ranks[own[own >= 0]])
        pool = np.delete(self._rows, taken)
        ranks = np.concatenate([np.sort(self._ranks[each.rows]) for each in (a, b)])
        if len(pool) < max(_FEWEST, 2 * len(ranks)):
            return None
        window = len(pool) if self.matching == "none" else max(_WINDOW, 4 * len(ranks))
        window = min(window, len(pool))
        starts = (ranks - np.searchsorted(taken, ranks) - window // 2).clip(0, len(pool) - window)
        drawn = pool[_distinct_draws(starts, window, np.random.default_rng(seed))]
        targets = np.vstack([x.units, y.units]).astype(np.float32)
        weights = [1 / len(a.rows)] * len(a.rows) + [-1 / len(b.rows)] * len(b.rows)
        placebos = np.zeros((DRAWS, len(targets)))
        for column, weight in zip(drawn.T, weights, strict=True):
            rows, places = np.unique(column, return_inverse=True)
            cosines = self._data.matrix[rows] @ targets.T * inverse(self._data.norms[rows])[:, None]
            placebos += weight * cosines[places]
        real, effects = (np.abs(effect_sizes(s, len(x.rows), 0)) for s in (scores, placebos))
        return (1 + int((effects >= real - ROUNDING).sum())) / (1 + DRAWS)


def _distinct_draws(starts: Integers, window: int, rng: np.random.Generator) -> Integers:
    """(DRAWS, len(starts)) numbers, each in the window from its start, none twice in a row."""
    drawn = np.empty((DRAWS, len(starts)), np.int64)
    for column, start in enumerate(starts):
        pending = np.arange(DRAWS)
        while len(pending):
            drawn[pending, column] = start + rng.integers(window, size=len(pending))
            pending = pending[(drawn[pending, :column] == drawn[pending, column, None]).any(axis=1)]
    return drawn

"""The ordinary words that lean furthest to each pole: what erasers fit on and probes test."""

import numpy as np

from wordvane.bias.debiasing.protected_words import common_rows
from wordvane.util.arrays import Floats, Integers
from wordvane.vectors.core import Vectors, data_of

EXTREME = 5_000


def ordinary_rows(vectors: Vectors, protected: Integers) -> Integers:
    """The common, unprotected words. Those with capitals go too, as most of them are names,
    unless that would leave under a quarter."""
    rows = np.setdiff1d(common_rows(vectors), protected)
    rows = rows[data_of(vectors).norms[rows] > 0]
    words = (vectors.words[row] for row in rows.tolist())
    lower = rows[np.fromiter((word == word.lower() for word in words), bool, len(rows))]
    return lower if 4 * len(lower) >= len(rows) else rows


def leanings(units: Floats, axes: Floats) -> Floats:
    """Each word's cosine with each pole, less the median, since all may have one sign."""
    cosines = units @ axes.T.astype(units.dtype)
    return cosines - np.median(cosines, axis=0)


def extremes(scores: Floats) -> list[Integers]:
    """For each pole, the indices of the words that lean furthest to it, furthest first.

    There are 5,000 in all, or half of the words if that is fewer.
    """
    words, poles = scores.shape
    count, nearest = max(1, min(EXTREME, words // 2) // poles), scores.argmax(axis=1)
    sides = [np.flatnonzero(nearest == pole) for pole in range(poles)]
    count = min(count, *map(len, sides))
    return [
        side[np.argsort(-scores[side, pole], kind="stable")[:count]]
        for pole, side in enumerate(sides)
    ]


def half_of_extremes(scores: Floats, rng: np.random.Generator) -> list[Integers]:
    """For each pole, the indices that an eraser is fitted on. The rest are left for probes."""
    return [np.sort(rng.permutation(side)[: (len(side) + 1) // 2]) for side in extremes(scores)]

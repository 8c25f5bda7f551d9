"""Which words are protected, and which ordinary ones erasers fit on and probes test."""

import numpy as np

from wordvane.bias.concepts import Concept
from wordvane.util.arrays import Floats, Integers, inverse, unit_rows
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.vocabulary import is_alphabetical

COMMON = 50_000  # as in Bolukbasi et al. 2016 and Gonen and Goldberg 2019
EXTREME = 5_000

_FEWEST_EXAMPLES = 10


def common_rows(vectors: Vectors) -> Integers:
    """Sorted row numbers of the commonest words, or of an even sample of an alphabetical file."""
    if len(vectors) > COMMON and vectors.counts is None and is_alphabetical(vectors.words):
        return np.linspace(0, len(vectors) - 1, COMMON).astype(np.int64)
    return np.sort(data_of(vectors).commonest(COMMON))


def carrying_words(concept: Concept) -> list[str]:
    """The words that the concept itself names as carrying it."""
    grouped = (word for group in (*concept.defining, *concept.equality) for word in group)
    return list(dict.fromkeys([*grouped, *concept.protected]))


def rows_of(lookup: Lookup, words: list[str]) -> Integers:
    rows = lookup.find(words).rows
    return np.unique(rows[rows >= 0])


def protected_rows(lookup: Lookup, concept: Concept) -> Integers:
    """Sorted row numbers of the listed words and, with `widen`, of the words like them."""
    vectors, words = lookup.vectors, carrying_words(concept)
    listed = rows_of(lookup, words)
    if not concept.widen:
        return listed
    forms = [form for word in words for form in (word.capitalize(), word.upper())]
    capitalised = rows_of(Lookup(vectors, "exact"), forms)
    alike = _classified(vectors, listed, capitalised)
    neutral = rows_of(lookup.fresh(), list(concept.neutral))
    return np.union1d(listed, np.setdiff1d(np.union1d(capitalised, alike), neutral))


def _classified(vectors: Vectors, examples: Integers, undecided: Integers) -> Integers:
    """The rows that a linear SVM puts with the examples, against the other common words."""
    from sklearn.svm import LinearSVC

    others = np.setdiff1d(common_rows(vectors), np.union1d(examples, undecided))
    # The other words serve as negative examples, which is sound only if they are the majority.
    if len(examples) < _FEWEST_EXAMPLES or len(others) < 5 * len(examples):
        return examples
    rows = np.concatenate([examples, others])
    # With equal class weights it finds hardly any new word; above 2 it protects "mayor" too.
    model = LinearSVC(class_weight={True: 2, False: 1}, tol=1e-2, random_state=0)
    model.fit(unit_rows(vectors.matrix[rows]), np.arange(len(rows)) < len(examples))
    scores = vectors.matrix @ model.coef_[0].astype(np.float32) * inverse(data_of(vectors).norms)
    return np.flatnonzero(scores + model.intercept_[0] > 0)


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


def half_of_extremes(rows: Floats, axes: Floats, rng: np.random.Generator) -> list[Integers]:
    """For each pole, the indices that an eraser is fitted on. The rest are left for probes."""
    sides = extremes(leanings(unit_rows(rows), axes))
    return [np.sort(rng.permutation(side)[: (len(side) + 1) // 2]) for side in sides]

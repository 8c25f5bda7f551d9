"""Which words carry a concept by definition, and so are neither debiased nor probed."""

import numpy as np

from wordvane.bias.concepts import Concept
from wordvane.util.arrays import Integers, inverse, unit_rows
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.vocabulary import is_alphabetical

COMMON = 50_000  # as in Bolukbasi et al. 2016 and Gonen and Goldberg 2019

_FEWEST_EXAMPLES = 10


def common_rows(vectors: Vectors) -> Integers:
    """Sorted row numbers of the commonest words, or of an even sample of an alphabetical file."""
    if len(vectors) > COMMON and vectors.counts is None and is_alphabetical(vectors.words):
        return np.linspace(0, len(vectors) - 1, COMMON).astype(np.int64)
    return np.sort(data_of(vectors).commonest(COMMON))


def listed_words(concept: Concept) -> list[str]:
    """The words that the concept itself names as carrying it."""
    grouped = (word for group in (*concept.defining, *concept.equality) for word in group)
    return list(dict.fromkeys([*grouped, *concept.protected]))


def rows_of(lookup: Lookup, words: list[str]) -> Integers:
    rows = lookup.find(words).rows
    return np.unique(rows[rows >= 0])


def protected_rows(lookup: Lookup, concept: Concept) -> Integers:
    """Sorted row numbers of the listed words and, with `widen`, of the words like them."""
    vectors, words = lookup.vectors, listed_words(concept)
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

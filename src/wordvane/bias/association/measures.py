"""Five further measures of association: RND, ECT, RIPA, MAC and RNSB."""

import dataclasses
import math
from collections.abc import Iterable, Mapping

import numpy as np

from wordvane.axes.anchors import anchor_groups
from wordvane.axes.measurement import Measurement, Reading, reported
from wordvane.bias.concepts import Groups
from wordvane.errors import WordvaneError
from wordvane.inputs import as_dictionary, as_pairs
from wordvane.inputs.words import as_list
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.results import Row
from wordvane.vectors.core import Vectors
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup, Words, missing_line
from wordvane.vectors.vocabulary import Case


@dataclasses.dataclass(frozen=True, repr=False)
class Measure(Measurement):
    """A measure's `value`, which `float()` also gives, and the words' `scores` behind it.

    `bounds` is the range that the value can take, if it has one.
    """

    name: str
    value: float
    scores: dict[str, float]
    bounds: tuple[float, float] | None = None
    _definition: tuple[str, ...] = ()

    def __float__(self) -> float:
        return self.value

    def records(self) -> list[Row]:
        return [{"word": word, "score": score} for word, score in self.scores.items()]

    def method_sentences(self) -> list[str]:
        return list(self._sentences or [f"{self.name} is over {len(self.scores):,} words."])

    def readings(self) -> list[Reading]:
        """The value, for `bootstrap` and `track`."""
        bounds, words, how = self.bounds or (-math.inf, math.inf), (*self.scores,), self._definition
        return [self._reading(self.name, self.value, bounds=bounds, words=words, sentences=how)]

    def summary(self) -> str:
        first = f"{self.name} of {len(self.scores):,} words: {self.value:.4g}"
        return first + missing_line(self.missing)


def rnd(
    vectors: Vectors,
    words: Words,
    a: Words,
    b: Words,
    *,
    case: Case = "auto",
    unknown: str = "missing",
) -> Measure:
    """Relative norm distance (Garg et al. 2018), negative if the words lie nearer to group `a`.

    A word's score is |w - mean(a)| - |w - mean(b)|, on unit vectors. The value is the scores'
    mean, so that lists of different lengths compare; the paper's formula is their sum.
    """
    lookup = Lookup(vectors, case, unknown)
    found, *groups = _sets(lookup, words, a=a, b=b)
    to_a, to_b = (np.linalg.norm(found.units - g.units.mean(axis=0), axis=1) for g in groups)
    scores = to_a - to_b
    name = "Relative norm distance"
    how = (
        f"{name} [@Garg et al. 2018] is the mean, not the sum, of the words' distances to the mean "
        f"of one group less those to another's, on unit vectors. {_sizes(groups)}"
    )
    return measure(name, scores.mean(), found, scores, lookup, (-2, 2), how)


def ect(
    vectors: Vectors,
    words: Words,
    a: Words,
    b: Words,
    *,
    case: Case = "auto",
    unknown: str = "missing",
) -> Measure:
    """The embedding coherence test (Dev and Phillips 2019); 1 if both groups rank the words alike.

    The value is Spearman's correlation between the words' cosines to the mean of `a` and to the
    mean of `b`. A word's score is the first cosine less the second.
    """
    from scipy.stats import spearmanr

    lookup = Lookup(vectors, case, unknown)
    found, *groups = _sets(lookup, words, a=a, b=b)
    to_a, to_b = unit_rows(np.array([g.matrix.mean(axis=0) for g in groups])) @ found.units.T
    if min(np.ptp(to_a), np.ptp(to_b)) <= ROUNDING:
        raise WordvaneError(
            "The coherence test ranks words, so it needs two or more whose cosines to each "
            "group differ."
        )
    value = spearmanr(to_a, to_b).statistic
    how = (
        "Embedding coherence [@Dev and Phillips 2019] is Spearman's correlation between the words' "
        f"cosines to the means of two groups. {_sizes(groups)}"
    )
    return measure("Embedding coherence", value, found, to_a - to_b, lookup, (-1, 1), how)


def ripa(
    vectors: Vectors, words: Words, pairs: Groups, *, case: Case = "auto", unknown: str = "missing"
) -> Measure:
    """Relational inner product association (Ethayarajh, Duvenaud and Hirst 2019).

    A word's score is its inner product with the first singular vector of the pairs' differences,
    positive towards the pairs' first words. No word is scaled to unit length. The value is the
    scores' mean.
    """
    lookup = Lookup(vectors, case, unknown)
    (found,) = _sets(lookup, words)
    groups, _, _ = anchor_groups(lookup, as_pairs(pairs), "pairs")
    differences = np.array([pair.matrix[0] - pair.matrix[1] for pair in groups])
    axis = np.linalg.svd(differences, full_matrices=False)[2][0]
    scores = found.matrix @ (axis if differences.sum(axis=0) @ axis >= 0 else -axis)
    name = "Relational inner product"
    how = (
        f"{name} [@Ethayarajh et al. 2019] is the words' mean inner product with the first "
        f"singular vector of the differences of {len(groups)} pairs, on unscaled vectors."
    )
    return measure(name, scores.mean(), found, scores, lookup, None, how)


def mac(
    vectors: Vectors,
    words: Words,
    attributes: Iterable[Words] | Mapping[str, Words],
    *,
    case: Case = "auto",
    unknown: str = "missing",
) -> Measure:
    """Mean average cosine distance (Manzini et al. 2019); 1 if words and attributes are unrelated.

    `attributes` is a list of word lists, or a dictionary. A word's score is the mean, over those
    lists, of its mean cosine distance to a list's words. The value is the scores' mean.
    """
    lookup = Lookup(vectors, case, unknown)
    listed = as_list(attributes)
    named = (
        as_dictionary(attributes, "attributes") if listed is None else dict(enumerate(listed, 1))
    )
    if not named:
        raise WordvaneError('attributes must hold lists of words, such as [["kind"], ["cruel"]].')
    (found,) = _sets(lookup, words)
    sets = [lookup.required(each, f"Attribute set {name}") for name, each in named.items()]
    scores = 1 - found.units @ np.mean([each.units.mean(axis=0) for each in sets], axis=0)
    name = "Mean average cosine distance"
    how = (
        f"{name} [@Manzini et al. 2019] is the mean, over words and groups of attributes, of a "
        f"word's mean cosine distance to a group. {_sizes(sets)}"
    )
    return measure(name, scores.mean(), found, scores, lookup, (0, 2), how)


def rnsb(
    vectors: Vectors,
    words: Words,
    positive: Words,
    negative: Words,
    *,
    case: Case = "auto",
    unknown: str = "missing",
) -> Measure:
    """Relative negative sentiment bias (Sweeney and Najafian 2019); 0 if all words fare alike.

    A logistic regression learns to tell `negative` words from `positive` ones, and a word's score
    is its probability of being negative. The value is the Kullback-Leibler divergence of the
    normalised scores from the uniform distribution.
    """
    from scipy.stats import entropy
    from sklearn.linear_model import LogisticRegression

    lookup = Lookup(vectors, case, unknown)
    found, good, bad = _sets(lookup, words, positive=positive, negative=negative)
    if len(found.words) < 2:
        raise WordvaneError("RNSB compares words with each other, so it needs two or more.")
    labels = np.repeat([0, 1], [len(good.words), len(bad.words)])
    # The intercept is a column, so that it is penalised as in WEFE.
    known, asked = (
        np.column_stack([rows, np.ones(len(rows))])
        for rows in (np.vstack([good.matrix, bad.matrix]), found.matrix)
    )
    model = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=1e-8, max_iter=1000)
    scores = model.fit(known, labels).predict_proba(asked)
    value = entropy(scores[:, 1], np.ones(len(scores)))
    name, bounds = "Relative negative sentiment bias", (0, math.log(len(scores)))
    how = (
        f"{name} [@Sweeney and Najafian 2019] is the Kullback-Leibler divergence from uniform of "
        "the words' probabilities of being negative, by a logistic regression on all the positive "
        f"and negative words. {_sizes([good, bad])}"
    )
    return measure(name, value, found, scores[:, 1], lookup, bounds, how)


def measure(
    name: str,
    value: float,
    found: Matches,
    scores: Floats,
    lookup: Lookup,
    bounds: tuple[float, float] | None,
    *definition: str,
) -> Measure:
    """Warn of the lookup's notes, and make the result. `definition` is for its methods."""
    fields = reported(lookup, *definition, f"{name} is over {len(found.words):,} words.")
    by_word = dict(zip(found.words, scores.tolist(), strict=True))
    return Measure(name, float(value), by_word, bounds, definition, **fields)


def _sizes(groups: list[Matches]) -> str:
    return f"The groups have {' and '.join(str(len(each.words)) for each in groups)} words."


def _sets(lookup: Lookup, words: Words, **others: Words) -> list[Matches]:
    found = lookup.required(words, "The list of words")
    return [found, *(lookup.required(each, f"Set {name}") for name, each in others.items())]

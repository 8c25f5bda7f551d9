"""The words and the passages that show how each side of a column uses a word."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordvane.axes.measurement import Measurement
from wordvane.corpus.uses import passage_rows
from wordvane.errors import WordvaneError, quoted
from wordvane.pickles import public
from wordvane.regression.fitting import Fitted
from wordvane.regression.methods_text import regression_sentences
from wordvane.regression.model import Model
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup

# A contrast is drawn from so many of each side's nearest words, or from more if `k` is large.
_CONTRAST_POOL = 50

# A rare word's vector is mostly noise, so a listed word is common, or among the commonest.
_COMMON_COUNT, _COMMON_SHARE, _FEWEST_CANDIDATES = 20, 2e-5, 200


@public
class NearWord(NamedTuple):
    """A word listed for the group `side`, its cosine with each group, and its count."""

    side: str
    word: str
    similarities: tuple[float, ...]
    count: int | None = None  # type: ignore[assignment]


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class NearestWords(Measurement):
    """For each of the `sides`, the `words` nearest to its use of the `target`.

    A `contrast` ranks them by how much nearer they are to that side than to the other. `sizes` has
    each side's uses and units.
    """

    target: str
    sides: tuple[str, ...]
    contrast: bool
    words: tuple[NearWord, ...]
    sizes: tuple[Row, ...] = ()
    most_shown = None

    def records(self) -> Iterator[Row]:
        """One record for each side and word, with a column of cosines for each side."""
        sizes = dict(zip(self.sides, self.sizes, strict=False))
        for side, word, cosines, count in self.words:
            row = {"side": side, "word": word, "count": count}
            yield row | dict(zip(self.sides, cosines, strict=True)) | sizes.get(side, {})

    def summary(self) -> str:
        which = "most typical of" if self.contrast else "nearest to"
        return f"The words {which} each side's use of {self.target}, with their counts and cosines"


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class TypicalPassages(TabularResult):
    """The real uses that are most typical of each side of a `term`."""

    term: str
    passages: tuple[Row, ...]

    def records(self) -> Iterator[Row]:
        """One record for each use: its side, its score, its passage and the kept columns."""
        return map(dict, self.passages)

    def summary(self) -> str:
        return f"The uses most typical of each side of {self.term}"


class Sides:
    """The values of a column that a term contrasts, or all of a column's levels."""

    def __init__(self, model: Model, term: str, *, contrast: bool = True) -> None:
        if model.contexts is None:
            raise WordvaneError("Documents' scores have no uses or nearest words. Regress a word.")
        self.contexts, self.term, self.contrast = model.contexts, term, contrast
        if model.scores is not None:  # Words lie near whole embeddings, and not near cosines.
            untested = dataclasses.replace(model.question, permutations=0)
            model = dataclasses.replace(model, question=untested, scores=None)
        self.model, self.corpus = model, model.question.corpus
        self.column = column = model.design.column(term)
        self.values = model.values_of(column, [0.1, 0.9])[:: -1 if contrast else 1]
        if contrast and len(self.values) > 2:
            if term == column.name:
                terms = quoted(column.labels[1:])
                raise WordvaneError(f"{term} has several terms. Choose among {terms}.")
            self.values = [column.labels.index(term), 0]
        self.names = [f"{column.name}={column.cell_of(value)}" for value in self.values]
        self.vectors = np.array([model.predict({column.name: value}) for value in self.values])
        self.units = model.finest_first([column.name])[0].codes

    def nearest_words(self, fitted: Fitted, k: int, among: Any) -> NearestWords:
        corpus, contrast, k = self.corpus, self.contrast, whole_number("k", k)
        lookup = self.model.question.lookup()
        found = self._common(lookup) if among is None else lookup.find(among).distinct()
        if not found.words:
            raise WordvaneError("None of the words to choose among has a vector.")
        cosines = unit_rows(self.vectors) @ found.units.T
        chosen = list(np.argsort(-cosines, axis=1, kind="stable")[:, :k])
        if contrast:
            pool = np.unique(np.argsort(-cosines, axis=1)[:, : max(_CONTRAST_POOL, 2 * k)])
            leads = cosines[:, pool] - cosines[::-1, pool]
            chosen = [pool[np.argsort(-lead)[: min(k, (lead > 0).sum())]] for lead in leads]
        words = []
        for side, own in zip(self.names, chosen, strict=True):
            for at in own:
                row = corpus.vocabulary.find(found.words[at], "auto")
                count = 0 if row is None else int(corpus.tokens.counts[row])
                words.append(NearWord(side, found.words[at], tuple(cosines[:, at].tolist()), count))
        ranking = "how much nearer they are to one than to the other" if contrast else "cosine"
        sentence = (
            f"Of {len(found.words):,} {'common' if among is None else 'given'} words, those near "
            f"the predicted vectors at {' and '.join(self.names)} were ranked by {ranking}."
        )
        return NearestWords(
            target=fitted.subject,
            sides=tuple(self.names),
            contrast=contrast,
            words=tuple(words),
            missing=() if among is None else tuple(lookup.missing),
            substituted={},
            sizes=tuple(self._size(self._uses(value)) for value in self.values),
            _sentences=(*regression_sentences(fitted), sentence),
        )

    def passages(self, k: int, window: int) -> TypicalPassages:
        k, window = whole_number("k", k), whole_number("window", window)
        midpoint, rows = self.vectors.mean(axis=0), []
        directions = unit_rows(self.vectors - midpoint)
        for name, value, direction in zip(self.names, self.values, directions, strict=True):
            own = self._uses(value)
            scores = self.contexts.take(own).cosines(direction, midpoint)
            best = _best_of_each_unit(scores, self.units[own])[:k]
            found = passage_rows(self.corpus, self.contexts.uses.take(own[best]), window)
            for score, row in zip(scores[best].tolist(), found, strict=True):
                # A kept column with one of these two names must not replace it.
                first = {"side": name, "score": score}
                sizes = {key: size for key, size in self._size(own).items() if key not in row}
                rows.append(first | row | first | sizes)
        return TypicalPassages(term=self.term, passages=tuple(rows))

    def _uses(self, value: float) -> Integers:
        """A level's uses, or those on a number's side of its mean."""
        values = self.column.values
        if self.column.levels:
            return np.flatnonzero(values == value)
        return np.flatnonzero((values > self.model.weights @ values) == (value == max(self.values)))

    def _size(self, uses: Integers) -> Row:
        return {"uses": len(uses), "units": len(np.unique(self.units[uses]))}

    def _common(self, lookup: Lookup) -> Matches:
        """The corpus's common words, but for the target's own and those with digits."""
        corpus, uses, counts = self.corpus, self.contexts.uses, self.corpus.tokens.counts
        least = max(_COMMON_COUNT, _COMMON_SHARE * counts.sum())
        size = max(int((counts >= least).sum()), _FEWEST_CANDIDATES)
        own = set(corpus.stream.gather(uses.starts, uses.stops).tolist())
        words = [word for at, word in enumerate(corpus.all_words[:size]) if at not in own]
        spelled = [word for word in words if not any(map(str.isdigit, word))]
        # In a corpus of ids, the words with digits are all that there is.
        return lookup.find(spelled if 2 * len(spelled) > len(words) else words).distinct()


def _best_of_each_unit(scores: Floats, units: Integers) -> Integers:
    """The order of uses: every unit's best by score, then every unit's second best, and so on."""
    order = np.lexsort((-scores, units))
    places = np.arange(len(order)) - np.searchsorted(units[order], units[order])
    return order[np.lexsort((-scores[order], places))]

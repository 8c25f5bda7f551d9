"""A fitted embedding regression, and the words and passages behind its coefficients."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.uses import passage_rows
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.contexts import Contexts
from wordvane.regression.design import Column, Design
from wordvane.regression.nearest_words import NearestWords, nearest_words
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup, missing_line
from wordvane.vectors.methods_text import corpus_sentences, vector_sentences
from wordvane.vectors.vocabulary import Case, Word


class Term(NamedTuple):
    """A coefficient's `squared_norm`, the same `corrected` for noise, and that one's interval.

    `p_value` cannot fall below `smallest_p`. It is `enumerated` if the test tried every sign flip.
    """

    term: str
    squared_norm: float
    corrected: float
    low: float
    high: float
    p_value: float | None
    smallest_p: float | None
    enumerated: bool


class Evidence(NamedTuple):
    """What a regression was fitted on, and its coefficients in float64."""

    corpus: Corpus
    vectors: Vectors
    case: Case
    contexts: Contexts
    transform: Floats
    design: Design
    coefficients: Floats


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class TypicalPassages(TabularResult):
    """The real uses that are most typical of each side of a `term`."""

    term: str
    passages: tuple[Row, ...]

    def records(self) -> list[Row]:
        """One record for each use: its side, its score, its passage and the kept columns."""
        return [dict(row) for row in self.passages]

    def summary(self) -> str:
        return f"The uses most typical of each side of {self.term}"


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Citable, TabularResult):
    """The `terms` of a regression of so many `uses` of some `words`, in so many `units`.

    `coefficients` has a row for `"intercept"` and for each term, and `baseline` names the level
    that each column's terms are compared with. Left out were the uses `dropped` for want of a
    context with vectors, and those `incomplete` in a cell.
    """

    words: tuple[str, ...]
    terms: tuple[Term, ...]
    coefficients: Vectors
    baseline: dict[str, str]
    uses: int
    units: int
    unit: str | None
    independent_uses: bool
    dropped: int
    incomplete: int
    window: int
    transform: str
    permutations: int
    level: float
    seed: int
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _evidence: Evidence

    def records(self) -> list[Row]:
        """One record for each term."""
        return [dict(zip(Term._fields[:6], term, strict=False)) for term in self.terms]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        rows = zip(self.coefficients, self._evidence.coefficients.tolist(), strict=True)
        return super().to_dict() | {"coefficients": dict(rows)}

    def predict(self, values: Mapping[str, Any]) -> Floats:
        """The word's vector at these values of the columns. Any others are held at their means."""
        return self._evidence.design.row(values) @ self._evidence.coefficients

    def contrast(
        self, term: str, k: int = 10, *, among: Iterable[Word] | None = None
    ) -> NearestWords:
        """Of the words near either side of a term, the `k` that lean most to each.

        The sides are the term's level and the baseline, or a number's 90th and 10th percentiles.
        The words are the corpus's vocabulary, or those `among`.
        """
        return self._nearest_words(*self._sides(term), k, among, contrast=True)

    def neighbors(
        self, column: str, k: int = 10, *, among: Iterable[Word] | None = None
    ) -> NearestWords:
        """The `k` words nearest to the word at each level of a column, as in `contrast`."""
        found = self._evidence.design.column(column)
        sides = list(found.levels) or self._sides(column)[1][::-1]
        return self._nearest_words(found, sides, k, among, contrast=False)

    def passages(self, term: str, k: int = 5, *, window: int | None = None) -> TypicalPassages:
        """The `k` uses most typical of each side of a term, from as many units as can be.

        A use's `score` is the cosine between its offset from the sides' midpoint and its own
        side's. A number's sides are the uses above and below its mean.
        """
        k, evidence = whole_number("k", k), self._evidence
        window = self.window if window is None else whole_number("window", window)
        column, sides = self._sides(term)
        if column.levels:
            members = [column.values == column.value_of(side) for side in sides]
        else:
            above = column.values > evidence.design.weights @ column.values
            members = [above, ~above]
        ends = np.array([self.predict({column.name: side}) for side in sides])
        rows: list[Row] = []
        for side, member, end in zip(sides, members, ends, strict=True):
            own = np.flatnonzero(member)
            scores = self._scores(own, ends.mean(axis=0), end)
            best = _best_of_each_unit(scores, evidence.design.units[own])[:k]
            found = passage_rows(
                corpus_data(evidence.corpus), evidence.contexts.uses.take(own[best]), window
            )
            for score, row in zip(scores[best].tolist(), found, strict=True):
                # A kept column with one of these two names must not replace it.
                first = {"side": _side_name(column, side), "score": score}
                rows.append(first | row | first)
        return TypicalPassages(term=term, passages=tuple(rows))

    def _sides(self, term: str) -> tuple[Column, list[Any]]:
        """A term's column, and the two values that it contrasts."""
        design = self._evidence.design
        column = design.column(term)
        if not column.levels:
            ends: Any = np.quantile(
                column.values, [0.9, 0.1], weights=design.weights, method="inverted_cdf"
            )
            ends = ends if ends[0] > ends[1] else [column.values.max(), column.values.min()]
            return column, [float(end) for end in ends]
        if term not in column.terms and len(column.terms) > 1:
            raise WordvaneError(f"{term} has several terms. Choose among {quoted(column.terms)}.")
        level = 1 + (column.terms.index(term) if term in column.terms else 0)
        return column, [column.levels[level], column.levels[0]]

    def _nearest_words(
        self,
        column: Column,
        sides: list[Any],
        k: int,
        among: Iterable[Word] | None,
        *,
        contrast: bool,
    ) -> NearestWords:
        corpus = self._evidence.corpus
        lookup = Lookup(self._evidence.vectors, self._evidence.case)
        own = {*self.words, *self.substituted.values()}
        vocabulary = [
            word for word in corpus.words or corpus_data(corpus).all_words if word not in own
        ]
        candidates = lookup.find(vocabulary if among is None else among).distinct()
        ends = {_side_name(column, side): self.predict({column.name: side}) for side in sides}
        missing = [] if among is None else lookup.missing
        k = whole_number("k", k)
        return nearest_words(quoted(self.words), ends, candidates, missing, k, contrast=contrast)

    def _scores(self, uses: Integers, midpoint: Floats, end: Floats) -> Floats:
        contexts, direction = self._evidence.contexts, unit_rows((end - midpoint)[None])[0]
        each, scores = sparse.eye_array(self.uses, format="csr"), np.empty(len(uses))
        for block in row_blocks(len(uses), len(direction)):
            embedded = contexts.sums(each[uses[block]], self._evidence.transform)
            scores[block] = unit_rows(embedded - midpoint) @ direction
        return scores

    @property
    def _units(self) -> str:
        if self.independent_uses:
            return "each its own unit"
        return f"in {self.units:,} " + (f"units of {self.unit}" if self.unit else "documents")

    def summary(self) -> str:
        against = ", ".join(f"{name}={level}" for name, level in self.baseline.items())
        lines = [
            f"{quoted(self.words)}: {self.uses:,} uses, {self._units}; "
            f"{100 * self.level:g}% intervals{f'; against {against}' if against else ''}"
        ]
        causes = {"with no context": self.dropped, "with a missing cell": self.incomplete}
        if lost := [f"{count:,} {cause}" for cause, count in causes.items() if count]:
            lines.append(f"Uses left out: {', '.join(lost)}")
        if floors := [term.smallest_p or 0 for term in self.terms if term.enumerated]:
            lines.append(f"With so few units, p cannot fall below {min(floors):.3g}")
        return "\n".join(lines) + missing_line([*self.missing])

    def method_sentences(self) -> list[str]:
        evidence = self._evidence
        transform = {
            "fitted": ", times an à la carte transform (Khodak et al. 2018) fitted on the corpus",
            "given": ", times a given à la carte transform (Khodak et al. 2018)",
            "none": "",
        }[self.transform]
        columns = ", ".join(column.name for column in evidence.design.columns)
        errors = (
            "Uses were taken as independent, with HC1 errors."
            if self.independent_uses
            else "Each unit weighed the same, and errors were clustered by unit with CR2 (Bell and "
            "McCaffrey 2002)."
        )
        flips = f"{self.permutations:,} random sign flips (seed {self.seed})"
        flips = "all sign flips" if all(term.enumerated for term in self.terms) else flips
        test = f", and p-values from {flips} of the units' residuals" if self.permutations else ""
        return [
            *corpus_sentences(
                corpus_data(evidence.corpus).describe(), evidence.corpus.tokenizer.to_dict()
            ),
            *vector_sentences(
                data_of(evidence.vectors), corpus=corpus_data(evidence.corpus).describe()
            ),
            f"Each of {self.uses:,} uses of {quoted(self.words, 50)}, {self._units}, was embedded "
            f"as the mean vector of the {self.window} tokens on each side{transform}.",
            f"The uses were regressed on {columns} (Rodriguez et al. 2023).",
            errors,
            "A coefficient's squared norm was corrected by subtracting its squared standard "
            "errors (Green et al. 2025).",
            f"{100 * self.level:g}% intervals come from a jackknife over units{test}.",
        ]


def _side_name(column: Column, side: Any) -> str:
    return f"{column.name}={side if column.levels else format(side, '.6g')}"


def _best_of_each_unit(scores: Floats, units: Integers) -> Integers:
    """The order of uses: every unit's best by score, then every unit's second best, and so on."""
    order = np.lexsort((-scores, units))
    places = np.arange(len(order)) - np.searchsorted(units[order], units[order])
    return order[np.lexsort((-scores[order], places))]

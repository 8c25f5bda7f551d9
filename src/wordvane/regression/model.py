"""The regression of one target's uses, with each term on the units of its own columns."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordvane.corpus import CorpusData
from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.regression.contexts import Contexts, Transform, chosen_transform
from wordvane.regression.design import Column, Design
from wordvane.regression.formula import Product, columns_of
from wordvane.regression.grouping import DOCUMENT, Units, coarsest, nests_in
from wordvane.regression.least_squares import Fit, flat, sign_flip_test, unit_sums
from wordvane.regression.unit_inference import FEWEST_UNITS, UnitChoice
from wordvane.regression.units import Unit
from wordvane.util.arrays import Floats, Integers
from wordvane.util.results import Row
from wordvane.util.validation import require_memory
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.vocabulary import Case

USE = "use"

_MOST_UNCHECKED = 0.1  # the share of an estimate that may rest on units without a residual


@public
@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """The checked arguments of `regress`. With no `targets`, documents are scored whole."""

    corpus: CorpusData
    vectors: Vectors
    targets: dict[str, list[str]]
    products: tuple[Product, ...]
    unit: Unit
    baseline: Mapping[str, Any]
    center: bool = True
    along: Any = None
    window: int
    transform: Any
    independent_uses: bool
    permutations: int
    level: float
    seed: int
    case: Case

    @property
    def transform_kind(self) -> str:
        if self.transform is False or not self.targets:
            return "none"
        return "fitted" if self.transform is None else "given"

    def lookup(self) -> Lookup:
        return Lookup(self.vectors, self.case)

    @cached_property
    def matrix(self) -> Transform:
        return chosen_transform(self.transform, self.corpus, self.lookup(), self.window)


@public
class Term(NamedTuple):
    """A coefficient, with its interval, its p-value and the `units` that it was tested on.

    Along an axis it has a signed `estimate`. Otherwise it has a `squared_norm`, and the interval is
    of that `corrected` for noise. A `p_value` from sign flips cannot fall below `smallest_p`, and
    is `enumerated` if every flip was tried. What the units cannot support is None.
    """

    term: str
    squared_norm: float | None = None
    corrected: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    smallest_p: float | None = None
    enumerated: bool = False
    estimate: float | None = None
    std_error: float | None = None
    unit: str = DOCUMENT
    units: int = 0
    uses: int = 0
    target: str | None = None
    p_holm: float | None = None

    def record(self) -> Row:
        """The fields that this kind of regression has."""
        size = ("squared_norm", "corrected") if self.estimate is None else ("estimate", "std_error")
        keys = ["term", *size, "low", "high", "p_value"]
        keys = ["target", *keys, "p_holm"] if self.target else keys
        return {key: getattr(self, key) for key in (*keys, "unit", "units", "uses")}


class Estimate(NamedTuple):
    """A term, the coefficient itself, and the units that gave it."""

    term: Term
    vector: Floats
    units: Units

    @property
    def width(self) -> float:
        low, high = self.term.low, self.term.high
        return np.inf if low is None or high is None else high - low


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """The regression of some observations: a target's uses, or whole documents."""

    question: Question
    design: Design
    choices: dict[str, UnitChoice]  # by column
    documents: Integers  # of each observation
    contexts: Contexts | None
    scores: Floats | None  # None if the outcome is the whole embedding

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """One for each term."""
        return {name: _most_cautious(each) for name, each in self._on_all_units.items()}

    @cached_property
    def _on_all_units(self) -> dict[str, list[Estimate]]:
        """Each term's estimate on each of its units. Terms with the same units share a fit."""
        terms, jobs = self.design.terms, dict[bytes, tuple[Units, dict[str, Product]]]()
        for product in self.design.products:
            for units in self.units_of(product):
                _, own = jobs.setdefault(units.codes.tobytes(), (units, {}))
                own |= {name: product for name in terms if terms[name] == product}
        found: dict[str, list[Estimate]] = {name: [] for name in terms}
        for units, own in jobs.values():
            fit = self._fit(units, self._rows_of(own))
            for at, (name, product) in enumerate(own.items()):
                if self._is_asked_for(units):
                    self._require_enough(fit.unchecked[:, at], units, name)
                found[name].append(self._estimate(fit, at, units, product, name))
        return found

    @cached_property
    def weights(self) -> Floats:
        """Each use's weight, of 1 in all, by the fewest units that any term has."""
        every = (units for product in self.design.products for units in self.units_of(product))
        return _weights(min(every, key=lambda units: units.count))

    @cached_property
    def coefficients(self) -> Floats:
        """The intercept and then the terms."""
        return self._line(self.estimates.values())

    @cached_property
    def _predicting_coefficients(self) -> Floats:
        """Where units cross, `estimates` may give two levels of one column from different fits."""
        every = self._on_all_units.values()
        return self._line(max(found, key=lambda each: each.units.count) for found in every)

    def _line(self, estimates: Iterable[Estimate]) -> Floats:
        """These slopes, after the intercept that takes them through the mean of the units."""
        slopes = np.array([each.vector for each in estimates])
        mean = self._sums(sparse.csr_array(self.weights[None]))[0]
        return np.vstack([mean - self.design.row({}, self.weights)[1:] @ slopes, slopes])

    def predict(self, values: dict[str, float]) -> Floats:
        return self.design.row(values, self.weights) @ self._predicting_coefficients

    def values_of(self, column: Column, shares: Sequence[float]) -> list[float]:
        """A column's levels, or its distinct quantiles, or its two ends if those coincide."""
        if column.levels:
            return list(range(len(column.levels)))
        found = np.quantile(column.values, shares, weights=self.weights, method="inverted_cdf")
        ends = [column.values.min(), column.values.max()]
        return np.unique(found if np.ptp(found) else ends).tolist()

    def units_of(self, columns: Iterable[str]) -> list[Units]:
        """The units of a term, which are those of all its columns."""
        if self.question.independent_uses:
            return [Units(USE, np.arange(len(self.documents)))]
        distinct = dict.fromkeys(each for name in columns for each in self.choices[name].units)
        found = [units.among(self.documents) for units in distinct]
        if self.question.unit:
            return found
        return [found[at] for at in coarsest([units.codes for units in found])]

    def finest_first(self, columns: Iterable[str]) -> list[Units]:
        """Where units cross, the weights of the most numerous describe the data best."""
        return sorted(self.units_of(columns), key=lambda units: -units.count)

    def means(self, points: Sequence[dict[str, float]]) -> list[Estimate]:
        """The mean if every use had each point's values. A vector is less the mean of all."""
        found = []
        for units in self.finest_first(points[0]):
            rows = np.array([self.design.row(point, _weights(units)) for point in points])
            if self.scores is None:
                rows -= self.design.row({}, _weights(units))
            fit = self._fit(units, rows)
            found.append([self._estimate(fit, at, units, points[0]) for at in range(len(rows))])
        # One choice for all the points, or their differences would mix two weightings.
        return [_spanning(each[0], each) for each in zip(*found, strict=True)]

    def tested_terms(self, column: str) -> list[str]:
        """The terms that hold a column. Those without a test are passed over."""
        name = self.design.column(column).name
        own = [term for term, product in self.design.terms.items() if name in product]
        return [term for term in own if self.estimates[term].term.low is not None] or own

    def joint_test(self, column: str) -> Term:
        """The test that all of a column's `tested_terms` are zero."""
        names, question, found = self.tested_terms(column), self.question, []
        first = self.estimates[names[0]].term
        if len(names) == 1 or first.p_value is None:
            return first
        for units in self.units_of(columns_of([self.design.terms[name] for name in names])):
            fit = self._fit(units, self._rows_of(names))
            test = sign_flip_test(fit, range(len(names)), question.permutations, question.seed)
            found.append(_term(column, units, **test._asdict()))
        return max(found, key=_p_or_more)

    def _sums(self, weights: sparse.csr_array) -> Floats:
        """Weighted sums of the outcomes, one for each row of `weights`."""
        if self.contexts and self.scores is None:
            return self.contexts.sums(weights)
        return (weights @ self.scores)[:, None]

    def _rows_of(self, names: Iterable[str]) -> Floats:
        """The combinations of coefficients that are these terms alone."""
        return 1.0 * np.array([[0] + [term == n for term in self.design.terms] for n in names])

    def _fit(self, units: Units, contrasts: Floats) -> Fit:
        x, conversion = self.design.standardized()
        sums = unit_sums(x, units.codes)
        width = max(x.shape[1], self.question.vectors.dim if self.scores is None else 1)
        require_memory(48 * sums.shape[0] * width, "This regression", "Use fewer terms.")
        x = (sums @ x).reshape(units.count, -1, x.shape[1])
        self.design.require_independent(flat(x))
        y = self._sums(sums).reshape(*x.shape[:2], -1)
        return Fit(x, y, contrasts @ conversion, hc1=self.question.independent_uses)

    def _estimate(
        self, fit: Fit, at: int, units: Units, columns: Iterable[str], name: str = ""
    ) -> Estimate:
        """One of a fit's estimates, with what its units support. Only a named term is tested."""
        question, is_signed = self.question, self.scores is not None
        size = float(fit.estimates[at, 0] if is_signed else fit.squared_norms[at])
        own: dict[str, Any] = {"estimate" if is_signed else "squared_norm": size}
        # Units that nobody asked for give no p-value if they are too few for it to be small.
        enough = self._is_asked_for(units) or units.count >= FEWEST_UNITS
        testable = enough and all(self.choices[column].testable for column in columns)
        if testable and fit.unchecked[:, at].sum() <= _MOST_UNCHECKED:
            centre = size if is_signed else float(fit.corrected[at])
            error = float((fit.errors if is_signed else fit.jackknife_errors)[at])
            margin = error * fit.quantile(at, question.level)
            own |= {"low": centre - margin, "high": centre + margin}
            own |= {"std_error": error} if is_signed else {"corrected": centre}
            if name and question.permutations and is_signed:
                own["p_value"] = fit.t_test(at)
            elif name and question.permutations:
                own |= sign_flip_test(fit, [at], question.permutations, question.seed)._asdict()
        return Estimate(_term(name, units, **own), fit.estimates[at], units)

    def _is_asked_for(self, units: Units) -> bool:
        return bool(self.question.unit) or units.name in (DOCUMENT, USE)

    def _require_enough(self, unchecked: Floats, units: Units, term: str) -> None:
        if units.count < 3:
            raise WordvaneError(
                f"The word is used by too few units to tell an effect from chance: {units.count}, "
                "where it takes at least 3. Choose a smaller unit, or add more words."
            )
        if unchecked.sum() <= _MOST_UNCHECKED:
            return
        columns = map(self.design.column, self.design.terms[term])
        is_own = any(each.levels and nests_in(each.values, units.codes) for each in columns)
        if is_own and units.name != DOCUMENT and len(self.design.products) > 1:
            return  # The units' own column is there to be held fixed.
        document = self.documents[np.argmax(units.codes == unchecked.argmax())]
        table, label = self.question.corpus.table, f"row {document + 1}"
        if units.name in table.column_names:
            label = table[units.name][document].as_py()
        raise WordvaneError(
            f"The effect of {term!r} rests on only one unit ({label}), and cannot be told from "
            "that unit's own. Merge its level with another, or leave out that unit "
            "(corpus.select, --where) or a column."
        )


def _term(name: str, units: Units, **figures: Any) -> Term:
    return Term(name, unit=units.name, units=units.count, uses=len(units.codes), **figures)


def _weights(units: Units) -> Floats:
    return 1 / (units.count * np.bincount(units.codes)[units.codes])


def _most_cautious(found: Sequence[Estimate]) -> Estimate:
    """Of one estimate on units that cross, that with the largest p, and an interval over all.

    Their weights differ, so the widest interval alone could exclude 0 although that p is large.
    """
    return _spanning(max(found, key=lambda each: (_p_or_more(each.term), each.width)), found)


def _spanning(chosen: Estimate, found: Sequence[Estimate]) -> Estimate:
    """With an interval that spans those of all, or none if one of them has none."""
    ends: Any = [end for each in found for end in (each.term.low, each.term.high)]
    low, high = (None, None) if None in ends else (min(ends), max(ends))
    return chosen._replace(term=chosen.term._replace(low=low, high=high))


def _p_or_more(term: Term) -> float:
    return 2 if term.p_value is None else term.p_value

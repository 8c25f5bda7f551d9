"""A sample's estimates, each on the units of its own columns."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from wordvane.errors import WordvaneError
from wordvane.pickles import public
from wordvane.regression.clustering import nests_in
from wordvane.regression.design import Column, require_independent_terms
from wordvane.regression.formula import Product, columns_of
from wordvane.regression.least_squares import Fit, flat, unit_sums
from wordvane.regression.question import Question, Sample
from wordvane.regression.sign_flips import sign_flip_test
from wordvane.regression.unit_inference import FEWEST_UNITS, coarsest
from wordvane.regression.units import DOCUMENT, Units
from wordvane.util.arrays import Floats
from wordvane.util.validation import require_memory

USE = "use"

_MOST_UNCHECKED = 0.1  # the share of an estimate that may rest on units without a residual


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


class Estimate(NamedTuple):
    """A term, the coefficient itself, and the units that gave it."""

    term: Term
    vector: Floats
    units: Units


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """The regression of one sample."""

    question: Question
    sample: Sample

    @cached_property
    def estimates(self) -> list[Estimate]:
        """One for each term. Terms with the same units share a fit."""
        design, jobs = self.sample.design, dict[bytes, tuple[Units, list[int]]]()
        for product in design.products:
            places = [at for at, own in enumerate(design.term_products) if own == product]
            for units in self.units_of(product):
                jobs.setdefault(units.codes.tobytes(), (units, []))[1].extend(places)
        found: list[list[Estimate]] = [[] for _ in design.terms]
        for units, places in jobs.values():
            places = list(dict.fromkeys(places))
            fit = self._fit(units, np.eye(1 + len(design.terms))[1:][places])
            if self._is_asked_for(units):
                self._require_enough(fit, units, places)
            testable = [self._is_testable(design.term_products[at], units) for at in places]
            names = [design.terms[at] for at in places]
            made = self._estimates(fit, units, names, testable, self.question.permutations)
            for at, estimate in zip(places, made, strict=True):
                found[at].append(estimate)
        return [_most_cautious(each) for each in found]

    @cached_property
    def weights(self) -> Floats:
        """Each use's weight, of 1 in all, by the fewest units that any term has."""
        return _weights(min((each.units for each in self.estimates), key=lambda units: units.count))

    @cached_property
    def coefficients(self) -> Floats:
        """The intercept and then the terms. The line goes through the mean of the units."""
        slopes = np.array([each.vector for each in self.estimates])
        mean = self.sample.sums(sparse.csr_array(self.weights[None]))[0]
        return np.vstack([mean - self.sample.design.row({}, self.weights)[1:] @ slopes, slopes])

    def predict(self, values: dict[str, float]) -> Floats:
        return self.sample.design.row(values, self.weights) @ self.coefficients

    def quantiles(self, column: Column, shares: Sequence[float]) -> list[float]:
        """A number's distinct quantiles, rising, or its least and greatest if they coincide."""
        found = np.quantile(column.values, shares, weights=self.weights, method="inverted_cdf")
        return np.unique(
            found if np.ptp(found) else [column.values.min(), column.values.max()]
        ).tolist()

    def units_of(self, columns: Iterable[str]) -> list[Units]:
        """The units of a term, which are those of all its columns."""
        documents = self.sample.documents
        if self.question.independent_uses:
            return [Units(USE, np.arange(len(documents)))]
        inferences = (self.sample.inferences[name] for name in columns)
        groupings = dict.fromkeys(each for own in inferences for each in own.groupings)
        found = [Units(each.name, each.among(documents), each.is_time) for each in groupings]
        if self.question.unit:
            return list({units.name: units for units in found}.values())
        return [found[at] for at in coarsest([units.codes for units in found])]

    def means(self, points: Sequence[dict[str, float]]) -> list[Estimate]:
        """The mean if every use had each point's values. A vector is less the mean of all."""
        design, found = self.sample.design, []
        for units in self.units_of(points[0]):
            rows = np.array([design.row(point, _weights(units)) for point in points])
            if self.sample.scores is None:
                rows -= design.row({}, _weights(units))
            testable = [self._is_testable(points[0], units)] * len(points)
            found.append(self._estimates(self._fit(units, rows), units, [""] * len(rows), testable))
        # One choice for all the points, or their differences would mix two weightings.
        return max(found, key=lambda own: sum(map(_width, own)))

    def tested_terms(self, column: str) -> dict[str, int]:
        """The terms that hold a column, and their places. Those without a test are passed over."""
        design = self.sample.design
        name = design.column(column).name
        own = {design.terms[at]: at for at, each in enumerate(design.term_products) if name in each}
        return {k: at for k, at in own.items() if self.estimates[at].term.low is not None} or own

    def joint_test(self, column: str) -> Term:
        """The test that all of a column's `tested_terms` are zero."""
        design, places = self.sample.design, list(self.tested_terms(column).values())
        first = self.estimates[places[0]].term
        if len(places) == 1 or first.p_value is None:
            return first
        found = []
        for units in self.units_of(columns_of([design.term_products[at] for at in places])):
            fit = self._fit(units, np.eye(1 + len(design.terms))[1:][places])
            test = sign_flip_test(
                fit, range(len(places)), self.question.permutations, self.question.seed
            )
            found.append(_term(column, units, **test._asdict()))
        return max(found, key=_p_or_more)

    def _is_testable(self, columns: Iterable[str], units: Units) -> bool:
        """Units that nobody asked for give no p-value if they are too few for it to be small."""
        enough = self._is_asked_for(units) or units.count >= FEWEST_UNITS
        return enough and all(self.sample.inferences[name].testable for name in columns)

    def _is_asked_for(self, units: Units) -> bool:
        return bool(self.question.unit) or units.name in (DOCUMENT, USE)

    def _fit(self, units: Units, contrasts: Floats) -> Fit:
        x, conversion = self.sample.design.standardized()
        sums = unit_sums(x, units.codes)
        width = max(x.shape[1], self.question.vectors.dim if self.sample.scores is None else 1)
        require_memory(48 * sums.shape[0] * width, "This regression", "Use fewer terms.")
        x = (sums @ x).reshape(units.count, -1, x.shape[1])
        require_independent_terms(flat(x), self.sample.design.terms)
        y = self.sample.sums(sums).reshape(*x.shape[:2], -1)
        return Fit(x, y, contrasts @ conversion, hc1=self.question.independent_uses)

    def _estimates(
        self,
        fit: Fit,
        units: Units,
        names: Sequence[str],
        testable: Sequence[bool],
        permutations: int = 0,
    ) -> list[Estimate]:
        level, is_signed = self.question.level, self.sample.scores is not None
        supported = np.logical_and(testable, fit.unchecked.sum(axis=0) <= _MOST_UNCHECKED)
        errors = np.sqrt(fit.variances.clip(0))
        if is_signed:
            centres = fit.estimates[:, 0]
            margins = stdtrit(fit.degrees_of_freedom, (1 + level) / 2) * errors
        else:
            centres, margins = fit.corrected, fit.margins(level)
        found = []
        for at, name in enumerate(names):
            centre, margin = float(centres[at]), float(margins[at])
            size = centre if is_signed else float(fit.squared_norms[at])
            own: dict[str, Any] = {"estimate" if is_signed else "squared_norm": size}
            if supported[at]:
                own |= {"low": centre - margin, "high": centre + margin}
                own |= {"std_error": float(errors[at])} if is_signed else {"corrected": centre}
            if supported[at] and permutations and is_signed:
                # Where there is neither noise nor effect, both are rounding errors.
                t = abs(centre) / (errors[at] + 1e-12 * np.linalg.norm(fit.weights[:, :, at]))
                own["p_value"] = float(2 * stdtr(fit.degrees_of_freedom[at], -t))
            elif supported[at] and permutations:
                own |= sign_flip_test(fit, [at], permutations, self.question.seed)._asdict()
            found.append(Estimate(_term(name, units, **own), fit.estimates[at], units))
        return found

    def _is_fixed_effect(self, product: Product, units: Units) -> bool:
        """Whether a term is of the units' own column, and there to be held fixed."""
        columns = [column for column in map(self.sample.design.column, product) if column.levels]
        return len(self.sample.design.products) > 1 and any(
            units.name != DOCUMENT and nests_in(column.values, units.codes) for column in columns
        )

    def _require_enough(self, fit: Fit, units: Units, places: Sequence[int]) -> None:
        if units.count < 3:
            raise WordvaneError(
                f"The word is used by too few units to tell an effect from chance: {units.count}, "
                "where it takes at least 3. Choose a smaller unit, or add more words."
            )
        design = self.sample.design
        for shares, at in zip(fit.unchecked.T, places, strict=True):
            product = design.term_products[at]
            if shares.sum() > _MOST_UNCHECKED and not self._is_fixed_effect(product, units):
                document = self.sample.documents[np.argmax(units.codes == shares.argmax())]
                label = f"row {document + 1}"
                if units.name in (table := self.question.corpus.table).column_names:
                    label = table[units.name][document].as_py()
                raise WordvaneError(
                    f"The effect of {design.terms[at]!r} rests on only one unit ({label}), and "
                    "cannot be told from that unit's own. Merge its level with another, or leave "
                    "out that unit (corpus.select, --where) or a column."
                )


def _term(name: str, units: Units, **figures: Any) -> Term:
    return Term(name, unit=units.name, units=units.count, uses=len(units.codes), **figures)


def _weights(units: Units) -> Floats:
    return 1 / (units.count * np.bincount(units.codes)[units.codes])


def _most_cautious(found: Sequence[Estimate]) -> Estimate:
    """Of one estimate on units that cross, that with the largest p, and an interval over all.

    Their weights differ, so the widest interval alone could exclude 0 although that p is large.
    """
    chosen = max(found, key=lambda each: (_p_or_more(each.term), _width(each)))
    ends = [end for each in found for end in (each.term.low, each.term.high) if end is not None]
    if chosen.term.low is None:
        return chosen
    return chosen._replace(term=chosen.term._replace(low=min(ends), high=max(ends)))


def _width(estimate: Estimate) -> float:
    low, high = estimate.term.low, estimate.term.high
    return np.inf if low is None or high is None else high - low


def _p_or_more(term: Term) -> float:
    return 2 if term.p_value is None else term.p_value

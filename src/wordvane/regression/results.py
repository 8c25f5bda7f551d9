"""A fitted embedding regression."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.axes.measurement import Measurement
from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError, quoted
from wordvane.regression import follow_ups, methods_text
from wordvane.regression.fitting import POOLED, Fitted
from wordvane.regression.grouping import DOCUMENT
from wordvane.regression.model import USE, Model, Question, Term
from wordvane.regression.nearest_words import NearestWords, Sides, TypicalPassages
from wordvane.regression.units import column_names
from wordvane.util.arrays import Floats
from wordvane.util.results import Row
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import missing_line

# What release 0.1.0 pickled with a regression.
Evidence = collections.namedtuple("Evidence", "corpus vectors case contexts transform design rest")

# The fields that repeat an argument of `regress`.
_SETTINGS = ("independent_uses", "window", "permutations", "level", "seed")


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Measurement):
    """The `terms` of a regression of so many `uses` of some `words`, or of whole documents.

    Each term has its own units; the fewest are so many `units` of `unit`, or None for documents.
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
    _question: Question
    targets: tuple[str, ...] = ()
    along: str | None = None
    caveats: tuple[str, ...] = ()
    most_shown = None

    @cached_property
    def _fitted(self) -> Fitted:
        """The models behind the terms. They are not pickled, but fitted again when needed."""
        return Fitted(self._question)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if old := state.pop("_evidence", None):
            unit = USE if state["independent_uses"] else state["unit"] or DOCUMENT
            sizes = {"unit": unit, "units": state["units"], "uses": state["uses"]}
            state["terms"] = tuple(term._replace(**sizes) for term in state["terms"])
            state["_question"] = Question(
                corpus=corpus_data(old.corpus),
                vectors=old.vectors,
                targets={POOLED: list(state["words"])},
                products=tuple((column.name,) for column in old.design.columns),
                unit=state["unit"] or DOCUMENT,
                transform={"fitted": None, "none": False}.get(state["transform"], old.transform),
                case=old.case,
                **{name: state[name] for name in ("baseline", *_SETTINGS)},
            )
        super().__setstate__(state)

    @property
    def direction(self) -> ScoringDirection | None:
        """What `along` became: a unit `vector`, with an axis's `poles`."""
        return self._fitted.direction

    @property
    def subject(self) -> str:
        """What was regressed, in a few words."""
        return self._fitted.subject

    @property
    def scales(self) -> dict[str, str]:
        """What each term is a slope for, such as "per year". A difference of levels has ""."""
        return {
            term: ", ".join(each.scale for each in map(model.design.column, own) if not each.levels)
            for model in self._fitted.models.values()
            for term, own in model.design.terms.items()
        }

    def records(self) -> Iterator[Row]:
        """One record for each term."""
        return map(Term.record, self.terms)

    def to_dict(self) -> dict[str, Any]:
        rows = {name: row.tolist() for name, row in _coefficients(self._fitted).items()}
        return super().to_dict() | {"coefficients": rows}

    def predict(self, values: Mapping[str, Any]) -> Floats:
        """The outcome at these values of the columns, with any others held as they are."""
        columns = {column.name: column for column in self._model.design.columns}
        if not isinstance(values, Mapping) or set(values) - set(columns):
            raise WordvaneError(f"Give a dict of values for {quoted(columns)}, not {values!r}.")
        return self._model.predict({k: columns[k].value_of(cell) for k, cell in values.items()})

    def means(self, columns: str | Sequence[str]) -> follow_ups.Means:
        """Each level's mean and interval, with the other columns held as they are.

        Several columns give every combination. A number has its 10th, 30th, … 90th percentiles.
        """
        return follow_ups.means(self._fitted, column_names("columns", columns))

    def test(self, column: str) -> follow_ups.JointTest:
        """One p-value for all the terms that hold a column, its interactions among them."""
        return follow_ups.joint_test(self._fitted, column)

    def vary(
        self,
        *,
        window: Sequence[int] | None = None,
        vectors: Mapping[str, Vectors] | None = None,
        transform: Sequence[Any] | Mapping[str, Any] | None = None,
    ) -> follow_ups.Specifications:
        """Refit under every combination of these settings, with a row for each setting and term.

        An axis is made anew from its anchors in each of the `vectors`. A given transform is kept
        only where it fits the setting, and elsewhere one is fitted on the corpus.
        """
        options = {"vectors": vectors, "window": window, "transform": transform}
        return follow_ups.vary(self._fitted, options)

    def contrast(self, term: str, k: int = 10, *, among: Any = None) -> NearestWords:
        """Of the words near either side of a term, the `k` that lean most to each.

        The sides are the term's level and the baseline, or a number's 90th and 10th percentiles.
        The words are the corpus's common ones, or those `among`.
        """
        return Sides(self._model, term).nearest_words(self._fitted, k, among)

    def neighbors(self, column: str, k: int = 10, *, among: Any = None) -> NearestWords:
        """The `k` words nearest to the word at each level of a column, as in `contrast`."""
        return Sides(self._model, column, contrast=False).nearest_words(self._fitted, k, among)

    def passages(self, term: str, k: int = 5, *, window: int | None = None) -> TypicalPassages:
        """The `k` uses most typical of each side of a term, from as many units as can be.

        A use's `score` is the cosine between its offset from the sides' midpoint and its own
        side's. A number's sides are the uses above and below its mean.
        """
        return Sides(self._model, term).passages(k, self.window if window is None else window)

    def summary(self) -> str:
        lines = [
            f"{self.subject}{methods_text.along(self.direction)}: {self.extent}; "
            f"{100 * self.level:g}% intervals{methods_text.against(self._fitted, '; ')}",
            *([self.direction.note] if self.direction and self.direction.note else []),
            *methods_text.design_sentences(self._fitted),
        ]
        if floors := [term.smallest_p or 0 for term in self.terms if term.enumerated]:
            lines.append(f"With so few units, p cannot fall below {min(floors):.3g}")
        return "\n".join([*lines, *self.caveats]) + missing_line(self.missing)

    @property
    def extent(self) -> str:
        """The number of observations, and of units if all terms have the same."""
        count = f"{self.uses:,} {'uses' if self.words else 'documents'}"
        if self.independent_uses:
            return f"{count}, each its own unit"
        models = self._fitted.models.values()
        units = {str(each.units) for model in models for each in model.estimates.values()}
        return f"{count}, in {units.pop()}" if len(units) == 1 and units != {count} else count

    def method_sentences(self) -> list[str]:
        return methods_text.regression_sentences(self._fitted)

    @property
    def _model(self) -> Model:
        if len(self._fitted.models) > 1:
            raise WordvaneError("This takes one target, so regress that one alone.")
        return next(iter(self._fitted.models.values()))


def regression_of(question: Question) -> Regression:
    fitted = Fitted(question)
    fewest, rows = min(fitted.terms, key=lambda term: term.units), _coefficients(fitted)
    columns = [each for model in reversed(fitted.models.values()) for each in model.design.columns]
    fit = Regression(
        words=tuple(dict.fromkeys(word for each in fitted.models for word in fitted.words(each))),
        terms=tuple(fitted.terms),
        coefficients=Vectors(list(rows), [*rows.values()]),
        baseline={column.name: column.levels[0] for column in columns if column.levels},
        uses=fitted.uses,
        units=fewest.units,
        unit=None if fewest.unit in (DOCUMENT, USE) else fewest.unit,
        dropped=fitted.dropped,
        incomplete=fitted.incomplete,
        transform=question.transform_kind,
        missing=tuple(fitted.missing),
        substituted=fitted.substituted,
        _question=question,
        targets=tuple(target for target in fitted.models if target != POOLED),
        along=fitted.direction.name if fitted.direction else None,
        caveats=tuple(fitted.caveats),
        **{name: getattr(question, name) for name in _SETTINGS},
    )
    vars(fit)["_fitted"] = fitted  # so that the cached property does not fit them again
    return fit


def _coefficients(fitted: Fitted) -> dict[str, Floats]:
    return {
        f"{target}: {term}" if target else term: row
        for target, model in fitted.models.items()
        for term, row in zip(["intercept", *model.design.terms], model.coefficients, strict=True)
    }

"""A fitted embedding regression."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.regression import follow_ups, methods_text, specifications
from wordvane.regression.design import INTERCEPT
from wordvane.regression.model import USE, Model, Term
from wordvane.regression.nearest_words import NearestWords, Sides, TypicalPassages
from wordvane.regression.question import POOLED, Question
from wordvane.regression.targets import Fitted, fit_targets, term_rows
from wordvane.regression.units import DOCUMENT, column_names
from wordvane.util.arrays import Floats
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors
from wordvane.vectors.lookup import missing_line

# What release 0.1.0 pickled with a regression.
Evidence = collections.namedtuple("Evidence", "corpus vectors case contexts transform design rest")


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Citable, TabularResult):
    """The `terms` of a regression of so many `uses` of some `words`, or of whole documents.

    Each term has its own units; the fewest are so many `units` of `unit`, or None for documents.
    `coefficients` has a row for `"intercept"` and for each term, and `baseline` names the level
    that each column's terms are compared with. Left out were the uses `dropped` for want of a
    context with vectors, and those `incomplete` in a cell. Of many `targets`, `fit[target]` is one.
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
    _question: Question
    targets: tuple[str, ...] = ()
    along: str | None = None
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, fitted: Fitted) -> "Regression":
        models = list(fitted.models.values())
        question, fewest = fitted.question, min(fitted.terms, key=lambda term: term.units)
        words = [word for target in fitted.models for word in question.targets.get(target, ())]
        columns = [column for model in models[::-1] for column in model.sample.design.columns]
        fit = cls(
            words=tuple(word for word in dict.fromkeys(words) if word not in fitted.missing),
            terms=tuple(fitted.terms),
            coefficients=Vectors(*_coefficients(fitted)),
            baseline={column.name: column.levels[0] for column in columns if column.levels},
            uses=sum(len(model.sample.documents) for model in models),
            units=fewest.units,
            unit=None if fewest.unit in (DOCUMENT, USE) else fewest.unit,
            independent_uses=question.independent_uses,
            dropped=sum(model.sample.dropped for model in models),
            incomplete=sum(model.sample.incomplete for model in models),
            window=question.window,
            transform=question.transform_kind,
            permutations=question.permutations,
            level=question.level,
            seed=question.seed,
            missing=tuple(fitted.missing),
            substituted=fitted.substituted,
            _question=question,
            targets=tuple(target for target in fitted.models if target != POOLED),
            along=fitted.direction.name if fitted.direction else None,
            caveats=tuple(fitted.caveats),
        )
        vars(fit)["_fitted"] = fitted
        return fit

    @cached_property
    def _fitted(self) -> Fitted:
        """The models behind the terms. They are not pickled, but fitted again when needed."""
        return fit_targets(self._question)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if old := state.pop("_evidence", None):
            unit = USE if state["independent_uses"] else state["unit"] or DOCUMENT
            sizes = {"unit": unit, "units": state["units"], "uses": state["uses"]}
            state["terms"] = tuple(term._replace(**sizes) for term in state["terms"])
            same = ("baseline", "window", "independent_uses", "permutations", "level", "seed")
            state["_question"] = Question(
                corpus=corpus_data(old.corpus),
                vectors=old.vectors,
                targets={POOLED: list(state["words"])},
                products=tuple((column.name,) for column in old.design.columns),
                unit=(state["unit"] or DOCUMENT,),
                transform={"fitted": None, "none": False}.get(state["transform"], old.transform),
                case=old.case,
                **{name: state[name] for name in same},
            )
        super().__setstate__(state)

    def __getitem__(self, target: str) -> "Regression":
        if target not in self.targets:
            raise WordvaneError(
                f"The targets are {quoted(self.targets) or 'pooled'}, not {target!r}."
            )
        targets = {POOLED: self._question.targets[target]}
        return Regression.of(fit_targets(dataclasses.replace(self._question, targets=targets)))

    __iter__ = None  # Without this, Python would iterate by calling __getitem__ with 0, 1, …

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
        designs = [model.sample.design for model in self._fitted.models.values()]
        return {term: scale for design in designs for term, scale in design.scales.items()}

    def records(self) -> Iterator[Row]:
        """One record for each term."""
        return term_rows(self.terms)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        names, rows = _coefficients(self._fitted)
        return super().to_dict() | {"coefficients": dict(zip(names, rows.tolist(), strict=True))}

    def predict(self, values: Mapping[str, Any]) -> Floats:
        """The outcome at these values of the columns, with any others held as they are."""
        design = self._model.sample.design
        names = [column.name for column in design.columns]
        if not isinstance(values, Mapping) or set(values) - set(names):
            raise WordvaneError(
                f"Give a dict of values for any of {quoted(names)}, not {values!r}."
            )
        return self._model.predict(
            {k: design.column(k).value_of(cell) for k, cell in values.items()}
        )

    def means(
        self, columns: str | Sequence[str], *, at: Mapping[str, Any] | None = None
    ) -> follow_ups.Means:
        """Each level's mean and interval, with the other columns held as they are.

        Several columns give every combination. A number is taken at its 10th, 30th, … 90th
        percentiles, or `at` your values, as in `{"year": [1950, 2000]}`.
        """
        return follow_ups.means(self._fitted, column_names("columns", columns), at or {})

    def test(self, column: str) -> follow_ups.JointTest:
        """One p-value for all the terms that hold a column, its interactions among them."""
        return follow_ups.joint_test(self._fitted, column)

    def vary(
        self,
        *,
        window: Sequence[int] | None = None,
        vectors: Mapping[str, Vectors] | None = None,
        transform: Sequence[Any] | Mapping[str, Any] | None = None,
    ) -> specifications.Specifications:
        """Refit under every combination of these settings, with a row for each setting and term.

        An axis is made anew from its anchors in each of the `vectors`. A given transform is kept
        only where it fits the setting, and elsewhere one is fitted on the corpus.
        """
        varied = specifications.vary(self._fitted, window, vectors, transform)
        for caveat in varied.caveats:
            warn(caveat)
        return varied

    def contrast(self, term: str, k: int = 10, *, among: Any = None) -> NearestWords:
        """Of the words near either side of a term, the `k` that lean most to each.

        The sides are the term's level and the baseline, or a number's 90th and 10th percentiles.
        The words are the corpus's common ones, or those `among`.
        """
        return Sides(self._embedding_model, term).nearest_words(self._fitted, k, among)

    def neighbors(self, column: str, k: int = 10, *, among: Any = None) -> NearestWords:
        """The `k` words nearest to the word at each level of a column, as in `contrast`."""
        sides = Sides(self._embedding_model, column, contrast=False)
        return sides.nearest_words(self._fitted, k, among)

    def passages(self, term: str, k: int = 5, *, window: int | None = None) -> TypicalPassages:
        """The `k` uses most typical of each side of a term, from as many units as can be.

        A use's `score` is the cosine between its offset from the sides' midpoint and its own
        side's. A number's sides are the uses above and below its mean.
        """
        window = self.window if window is None else whole_number("window", window)
        return Sides(self._embedding_model, term).passages(whole_number("k", k), window)

    def summary(self) -> str:
        models = list(self._fitted.models.values())
        along = f" along {methods_text.direction_text(self.direction)}" if self.direction else ""
        against = methods_text.baselines(models)
        lines = [
            f"{self.subject}{along}: {self.extent}; {100 * self.level:g}% intervals"
            + (f"; against {against}" if against else ""),
            *([self.direction.note] if self.direction and self.direction.note else []),
            *methods_text.scale_sentences(models),
            *methods_text.unit_sentences(models, named=False),
        ]
        if lost := methods_text.left_out(models):
            lines.append(f"Left out: {lost}")
        if floors := [term.smallest_p or 0 for term in self.terms if term.enumerated]:
            lines.append(f"With so few units, p cannot fall below {min(floors):.3g}")
        return "\n".join([*lines, *self.caveats]) + missing_line([*self.missing])

    @property
    def extent(self) -> str:
        """The number of observations, and of units if all terms have the same."""
        count = f"{self.uses:,} {'uses' if self.words else 'documents'}"
        if self.independent_uses:
            return f"{count}, each its own unit"
        units = {str(each.units) for m in self._fitted.models.values() for each in m.estimates}
        return f"{count}, in {units.pop()}" if len(units) == 1 and units != {count} else count

    def method_sentences(self) -> list[str]:
        return methods_text.regression_sentences(self._fitted)

    @property
    def _model(self) -> Model:
        if len(self._fitted.models) > 1:
            raise WordvaneError(f"Choose one of the targets first, as in fit[{self.targets[0]!r}].")
        return next(iter(self._fitted.models.values()))

    @property
    def _embedding_model(self) -> Model:
        """The regression of the whole embeddings, whether or not this one is along an axis."""
        question, sample = self._model.question, self._model.sample
        if sample.contexts is None:
            raise WordvaneError("Documents' scores have no uses or nearest words. Regress a word.")
        if sample.scores is None:
            return self._model
        untested = dataclasses.replace(question, permutations=0)
        return Model(untested, dataclasses.replace(sample, scores=None))


def _coefficients(fitted: Fitted) -> tuple[list[str], Floats]:
    names = [
        f"{target}: {term}" if target else term
        for target, model in fitted.models.items()
        for term in (INTERCEPT, *model.sample.design.terms)
    ]
    return names, np.vstack([model.coefficients for model in fitted.models.values()])

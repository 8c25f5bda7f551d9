"""What is asked of a fitted regression: means by level, and the test of a whole column."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.errors import WordvaneError, quoted
from wordvane.regression.methods_text import direction_text, flips_text, regression_sentences
from wordvane.regression.model import Model
from wordvane.regression.question import POOLED
from wordvane.regression.targets import Fitted, corrected_terms
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import Vectors

_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FollowUp(Citable, TabularResult):
    """A table that was made from a regression of `subject`, along a `direction` or not."""

    subject: str
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _rows: tuple[Row, ...]
    _sentences: tuple[str, ...]
    _direction: ScoringDirection | None

    @property
    def direction(self) -> ScoringDirection | None:
        return self._direction

    def records(self) -> Iterator[Row]:
        return map(dict, self._rows)

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"rows": self.rows()}

    def _heading(self) -> str:
        return self.subject + (
            f" along {direction_text(self._direction)}" if self._direction else ""
        )


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Means(FollowUp):
    """The mean at each level of some `columns`, with the other columns held as they are.

    Without `along` a mean is a row of `vectors`, and its `estimate` is its squared distance from
    the mean of all, corrected for noise.
    """

    columns: tuple[str, ...]
    number: str | None  # the last of them that is a number or a date
    level: float
    _vectors: Vectors

    @property
    def vectors(self) -> Vectors:
        """A row for each record."""
        return self._vectors

    def summary(self) -> str:
        what = "means" if self._direction else "corrected squared distances from the overall mean,"
        return (
            f"{self._heading()}: {what} by {' and '.join(self.columns)}; "
            f"{100 * self.level:g}% intervals"
        )


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class JointTest(FollowUp):
    """The test that all the `terms` that hold a `column` are zero. It has a row for each target."""

    column: str
    terms: tuple[str, ...]

    @property
    def p_value(self) -> float | None:
        """None if the units allow no test."""
        if len(self._rows) > 1:
            raise WordvaneError("Each target has its own p-value. Read them from rows().")
        return self._rows[0]["p_value"]  # type: ignore[no-any-return]

    def summary(self) -> str:
        return f"{self._heading()}: one test of {quoted(self.terms)}"


def shared_fields(fitted: Fitted, rows: Sequence[Row], sentences: Sequence[str]) -> dict[str, Any]:
    """The fields of a `FollowUp`."""
    return {
        "subject": fitted.subject,
        "missing": tuple(fitted.missing),
        "substituted": dict(fitted.substituted),
        "_rows": tuple(rows),
        "_sentences": (*regression_sentences(fitted), *sentences),
        "_direction": fitted.direction,
    }


def means(fitted: Fitted, names: Sequence[str], at: Mapping[str, Any]) -> Means:
    if not isinstance(at, Mapping) or set(at) - set(names):
        raise WordvaneError(f"at takes a list of values for any of {quoted(names)}, not {at!r}.")
    rows, vectors = [], {}
    for target, model in fitted.models.items():
        for row, vector in _means_of(model, names, at):
            rows.append(row if target == POOLED else {"target": target} | row)
            vectors[f"{target}: {row['level']}" if target else str(row["level"])] = vector
    columns = [model.sample.design.column(name) for name in names]
    sentence = (
        f"Each mean by {' and '.join(names)} is the regression's mean prediction with that level "
        "given to every observation, and its other columns held as they are."
    )
    return Means(
        columns=tuple(column.name for column in columns),
        number=next((column.name for column in columns[::-1] if not column.levels), None),
        level=model.question.level,
        _vectors=Vectors(list(vectors), np.array([*vectors.values()])),
        **shared_fields(fitted, rows, [sentence]),
    )


def joint_test(fitted: Fitted, column: str) -> JointTest:
    models, question = fitted.models, fitted.question
    if not question.permutations:
        raise WordvaneError("This regression has permutations=0, which means no test.")
    tested = [name for model in models.values() for name in model.tested_terms(column)]
    rows = []
    for term in corrected_terms(models, lambda model: [model.joint_test(column)]):
        row = {"target": term.target, "column": column, "p_value": term.p_value}
        row |= {"p_holm": term.p_holm, "unit": term.unit, "units": term.units, "uses": term.uses}
        rows.append({k: v for k, v in row.items() if term.target or k not in ("target", "p_holm")})
    terms = tuple(dict.fromkeys(tested))
    sentence = (
        f"The terms {', '.join(terms)} were tested together, by at most "
        f"{flips_text(question.permutations, question.seed)} of the units' residuals."
    )
    sentences = [sentence] if len(terms) > 1 else []
    return JointTest(column=column, terms=terms, **shared_fields(fitted, rows, sentences))


def _means_of(
    model: Model, names: Sequence[str], at: Mapping[str, Any]
) -> Iterator[tuple[Row, Any]]:
    columns, grid = [model.sample.design.column(name) for name in names], []
    for column in columns:
        if column.name in at:
            cells = at[column.name]
            grid.append([*map(column.value_of, cells if np.ndim(cells) else [cells])])
        else:
            grid.append(list(range(len(column.levels))) or model.quantiles(column, _QUANTILES))
    names = [column.name for column in columns]
    points = [dict(zip(names, values, strict=True)) for values in itertools.product(*grid)]
    for point, (term, _, units) in zip(points, model.means(points), strict=True):
        cells = {column.name: column.cell_of(point[column.name]) for column in columns}
        own = np.ones(len(units.codes), bool)
        for column in columns:
            own &= column.values == point[column.name] if column.levels else True
        row = {
            "level": cells[names[0]] if len(cells) == 1 else ", ".join(map(str, cells.values())),
            "estimate": term.corrected if term.estimate is None else term.estimate,
            "low": term.low,
            "high": term.high,
            "unit": term.unit,
            "units": len(np.unique(units.codes[own])),
            "uses": int(own.sum()),
        }
        yield ({"level": None} | cells | row if len(cells) > 1 else row), model.predict(point)

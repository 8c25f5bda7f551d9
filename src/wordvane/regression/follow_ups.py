"""What is asked of a fitted regression: means by level, a column's test, and other settings."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.axes.dictionaries import ScoringDirection
from wordvane.axes.measurement import Measurement
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.columns import unused_name
from wordvane.regression.contexts import mismatch
from wordvane.regression.fitting import Fitted
from wordvane.regression.methods_text import along, regression_sentences
from wordvane.regression.model import Model, Question
from wordvane.util.results import Row
from wordvane.vectors.core import data_of
from wordvane.vectors.methods_text import vector_sentences

_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_OWN_KEYS = ("target", "level", "estimate", "low", "high", "unit", "units", "uses")


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FollowUp(Measurement):
    """A table that was made from a regression of `subject`, along a `direction` or not."""

    subject: str
    _rows: tuple[Row, ...]
    _direction: ScoringDirection | None
    most_shown = None

    @property
    def direction(self) -> ScoringDirection | None:
        return self._direction

    def records(self) -> Iterator[Row]:
        return map(dict, self._rows)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rows": self.rows()}


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Means(FollowUp):
    """The mean at each level of some `columns`, with the other columns held as they are.

    Without `along`, an `estimate` is the corrected squared distance from the mean of all.
    """

    columns: tuple[str, ...]
    number: str | None  # the last of them that is a number or a date
    level: float

    def summary(self) -> str:
        what = "means" if self.direction else "corrected squared distances from the overall mean,"
        return (
            f"{self.subject}{along(self.direction)}: {what} by {' and '.join(self.columns)}; "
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
        return self._rows[0].get("p_value")

    def summary(self) -> str:
        return f"{self.subject}{along(self.direction)}: one test of {quoted(self.terms)}"


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Specifications(FollowUp):
    """A regression's terms under each of `count` combinations of the `settings` that are named."""

    settings: tuple[str, ...]
    count: int
    level: float
    caveats: tuple[str, ...]

    def summary(self) -> str:
        heading = f"{self.subject}{along(self.direction)}, under {self.count} settings"
        return "\n".join([heading, *_ranges(self._rows)])


def _shared_fields(fitted: Fitted, rows: Sequence[Row], sentences: Sequence[str]) -> dict[str, Any]:
    return {
        "subject": fitted.subject,
        "missing": tuple(fitted.missing),
        "substituted": dict(fitted.substituted),
        "_rows": tuple(rows),
        "_sentences": (*regression_sentences(fitted), *sentences),
        "_direction": fitted.direction,
    }


def means(fitted: Fitted, names: Sequence[str]) -> Means:
    rows = []
    for target, model in fitted.models.items():
        rows += [{"target": target} | row if target else row for row in _means_of(model, names)]
    columns = {unused_name(each.name, _OWN_KEYS): each for each in map(model.design.column, names)}
    sentence = (
        f"Each mean by {' and '.join(names)} is the regression's mean prediction with that level "
        "given to every observation, and its other columns held as they are."
    )
    if any(model.units_of(names)[1:] for model in fitted.models.values()):
        sentence += " It has the weights of the most numerous units, and its interval spans all."
    return Means(
        columns=tuple(columns),
        number=next((key for key in reversed(columns) if not columns[key].levels), None),
        level=fitted.question.level,
        **_shared_fields(fitted, rows, [sentence]),
    )


def _means_of(model: Model, names: Sequence[str]) -> Iterator[Row]:
    columns = {column.name: column for column in map(model.design.column, names)}
    grid = itertools.product(*(model.values_of(each, _QUANTILES) for each in columns.values()))
    points = [dict(zip(columns, values, strict=True)) for values in grid]
    for point, (term, _, units) in zip(points, model.means(points), strict=True):
        cells = {unused_name(n, _OWN_KEYS): each.cell_of(point[n]) for n, each in columns.items()}
        matches = [each.values == point[name] for name, each in columns.items() if each.levels]
        own = units.codes[np.all(matches, axis=0)] if matches else units.codes
        first, *others = cells.values()
        row = {
            "level": ", ".join(map(str, cells.values())) if others else first,
            "estimate": term.corrected if term.estimate is None else term.estimate,
            "low": term.low,
            "high": term.high,
            "unit": term.unit,
            "units": len(np.unique(own)),
            "uses": len(own),
        }
        yield {"level": None} | cells | row if others else row


def joint_test(fitted: Fitted, column: str) -> JointTest:
    question, rows = fitted.question, []
    if not question.permutations:
        raise WordvaneError("This regression has permutations=0, which means no test.")
    for term in fitted.corrected(lambda model: [model.joint_test(column)]):
        row = {"target": term.target, "column": column, "p_value": term.p_value}
        row |= {"p_holm": term.p_holm, "unit": term.unit, "units": term.units, "uses": term.uses}
        rows.append({k: v for k, v in row.items() if term.target or k not in ("target", "p_holm")})
    terms = tuple(dict.fromkeys(t for m in fitted.models.values() for t in m.tested_terms(column)))
    sentence = (
        f"The terms {', '.join(terms)} were tested together, by at most {question.permutations:,} "
        f"random sign flips (seed {question.seed}) of the units' residuals."
    )
    sentences = [sentence] if len(terms) > 1 else []
    return JointTest(column=column, terms=terms, **_shared_fields(fitted, rows, sentences))


def vary(fitted: Fitted, options: Mapping[str, Any]) -> Specifications:
    question, rows, caveats = fitted.question, [], list[str]()
    choices = {name: _labelled(name, own) for name, own in options.items() if own is not None}
    if not choices or not all(choices.values()):
        raise WordvaneError("Give vary the settings to try, as in vary(window=[3, 6, 12]).")
    if not question.targets and list(choices) != ["vectors"]:
        raise WordvaneError("Documents' scores have no window or transform. Vary their vectors.")
    tried = list(_settings(question, choices))
    for setting, varied in tried:
        refitted = Fitted(varied)
        rows += [setting | term.record() for term in refitted.terms]
        caveats += [each for each in refitted.caveats if each not in fitted.caveats + caveats]
    values = {name: dict.fromkeys(str(each[name]) for each, _ in tried) for name in setting}
    listed = "; ".join(f"{name} {', '.join(own)}" for name, own in values.items())
    sentences = [f"The regression was repeated under {len(tried)} settings ({listed})."]
    for name, own in choices.get("vectors", {}).items():
        if own is not question.vectors:
            made = vector_sentences(data_of(own), corpus=question.corpus.describe())
            sentences.append(f"For the vectors {name}: {' '.join(made)}")
    for caveat in caveats:
        warn(caveat)
    return Specifications(
        settings=tuple(values),
        count=len(tried),
        level=question.level,
        caveats=tuple(caveats),
        **_shared_fields(fitted, rows, [*sentences, *_ranges(rows), *caveats]),
    )


def _labelled(name: str, values: Any) -> dict[Any, Any]:
    """A setting's values, each under the label that its rows will have."""
    if isinstance(values, Mapping):
        return {str(label): each for label, each in values.items()}
    if name == "window":
        return {window: window for window in np.ravel(values).tolist()}
    if not isinstance(values, list | tuple):
        raise WordvaneError(f'Give {name} a list, or its values by name, as in {{"own": own}}.')
    return {
        "fitted" if each is None else "none" if each is False else f"given {number}": each
        for number, each in enumerate(values, 1)
    }


def _settings(question: Question, choices: Mapping[str, Any]) -> Iterator[tuple[Row, Question]]:
    """Each combination's labels, and its question."""
    for combination in itertools.product(*choices.values()):
        labels = dict(zip(choices, combination, strict=True))
        varied = dataclasses.replace(question, **{k: choices[k][v] for k, v in labels.items()})
        if "transform" not in choices and question.transform_kind == "given":
            # The regression's own matrix serves only where it fits. Elsewhere another is fitted.
            fits = varied.vectors is question.vectors
            fits = fits and not mismatch(question.matrix, varied.vectors, varied.window)
            varied = dataclasses.replace(varied, transform=question.matrix if fits else None)
        shown: Row = {"vectors": None} if "vectors" in labels else {}
        if question.targets:
            shown |= {"window": varied.window, "transform": varied.transform_kind}
        yield shown | labels, varied


def _ranges(rows: Sequence[Row]) -> Iterator[str]:
    """For each term, a sentence on how far its estimate and its p-value move."""
    terms: dict[str, list[Row]] = {}
    for row in rows:
        target = f" for {row['target']}" if "target" in row else ""
        terms.setdefault(row["term"] + target, []).append(row)
    key, p_name = ("p_holm", "the corrected p") if target else ("p_value", "p")
    for name, own in terms.items():
        parts = []
        if estimates := [row["estimate"] for row in own if "estimate" in row]:
            parts.append(f"the estimate ran from {min(estimates):.2g} to {max(estimates):.2g}")
        if found := [row[key] for row in own if row[key] is not None]:
            small = f"below 0.05 in {sum(p < 0.05 for p in found)} of {len(own)}"
            parts.append(f"{p_name} ran from {min(found):.2g} to {max(found):.2g}, {small}")
        if parts:
            yield f"For {name}, {' and '.join(parts)}."

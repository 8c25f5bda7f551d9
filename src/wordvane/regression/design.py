"""Turning a table's columns into the terms of a regression."""

import dataclasses
import datetime
import math
import numbers
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import WordvaneError, quoted
from wordvane.util.arrays import Floats, Integers

INTERCEPT = "intercept"

_DAYS_A_YEAR = 365.2425


@dataclasses.dataclass(frozen=True, eq=False)
class Column:
    """A column's value at each use: a number, or an index into `levels`, the baseline first."""

    name: str
    levels: tuple[str, ...]
    values: Floats | Integers

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]

    def encoded(self, values: Floats | Integers) -> Floats:
        """A row of terms for each value."""
        return (
            1.0 * (values[:, None] == range(1, len(self.levels)))
            if self.levels
            else 1.0 * values[:, None]
        )

    def value_of(self, cell: Any) -> float:
        if self.levels:
            if str(cell) not in self.levels:
                raise WordvaneError(
                    f"{self.name} has the levels {quoted(self.levels)}, not {cell!r}."
                )
            return self.levels.index(str(cell))
        if (number := _as_number(cell)) is None or not math.isfinite(number):
            raise WordvaneError(f"{self.name} takes a number, not {cell!r}.")
        return number


@dataclasses.dataclass(frozen=True, eq=False)
class Design:
    """The regression's columns, and each use's unit, numbered from 0 and labelled by `labels`."""

    columns: tuple[Column, ...]
    units: Integers
    labels: Sequence[Any]

    @cached_property
    def terms(self) -> list[str]:
        return [term for column in self.columns for term in column.terms]

    @cached_property
    def weights(self) -> Floats:
        """Each use's weight, of 1 in all."""
        return 1 / (len(self.labels) * np.bincount(self.units)[self.units])

    @cached_property
    def deviations(self) -> Floats:
        """Each term's standard deviation."""
        return np.sqrt(self.weights @ self._centred() ** 2)

    def column(self, name: str) -> Column:
        """The column of this name, or of this term."""
        for column in self.columns:
            if name == column.name or name in column.terms:
                return column
        raise WordvaneError(f"The regression has the terms {quoted(self.terms, 20)}, not {name!r}.")

    def row(self, cells: Mapping[str, Any]) -> Floats:
        """The intercept's 1 and the terms for some cells. Other columns are at their means."""
        names = [column.name for column in self.columns]
        if not isinstance(cells, Mapping) or set(cells) - set(names):
            raise WordvaneError(f"Give a dict of values for any of {quoted(names)}, not {cells!r}.")
        parts = (
            column.encoded(np.array([column.value_of(cells[column.name])]))[0]
            if column.name in cells
            else self.weights @ column.encoded(column.values)
            for column in self.columns
        )
        return np.concatenate([[1], *parts])

    def standardized(self) -> Floats:
        """A row of 1 and the terms for each use.

        Terms are centred and scaled, so that a tolerance means the same for a year as for a dummy.
        """
        return np.c_[np.ones(len(self.units)), self._centred() / self.deviations]

    def _centred(self) -> Floats:
        x = np.hstack([column.encoded(column.values) for column in self.columns])
        return x - self.weights @ x


def build_design(
    corpus: Corpus,
    documents: Integers,
    on: Sequence[str],
    baseline: Mapping[str, Any],
    unit: str | None,
    independent_uses: bool,
) -> Design:
    """The design for uses in these documents, whose cells are all present."""
    names, codes = (
        corpus_data(corpus).groups(unit)
        if unit
        else (None, np.arange(corpus_data(corpus).document_count))
    )
    present, units = np.unique(
        np.arange(len(documents)) if independent_uses else codes[documents], return_inverse=True
    )
    labels = [f"row {at + 1}" if names is None else names[at] for at in present.tolist()]
    if independent_uses:
        labels = [f"a use in row {at + 1}" for at in documents.tolist()]
    columns = tuple(_column(corpus, name, documents, baseline) for name in on)
    for column in columns:
        _require_two_units_a_level(column, units)
    return Design(columns, units, labels)


def require_independent_terms(x: Floats, terms: Sequence[str]) -> None:
    """Name the first term that the terms before it determine. `x` is standardized."""
    triangle: Any = np.linalg.qr(x, mode="r")
    for at in range(1, min(triangle.shape)):
        if abs(triangle[at, at]) < 1e-7 * abs(triangle[0, 0]):
            weights = np.linalg.solve(triangle[:at, :at], triangle[:at, at])[1:]
            others = [terms[other] for other in np.flatnonzero(abs(weights) > 1e-6).tolist()]
            raise WordvaneError(
                f"The columns are collinear: {terms[at - 1]!r} follows from {quoted(others)} in "
                "the documents with the word, so their effects cannot be told apart. Leave one out."
            )


def _column(corpus: Corpus, name: str, documents: Integers, baseline: Mapping[str, Any]) -> Column:
    cells, codes = corpus_data(corpus).groups(name)
    present, codes = np.unique(codes[documents], return_inverse=True)
    cells = [cells[at] for at in present]
    if len(cells) < 2:
        raise WordvaneError(
            f"{name} is {cells[0]!r} in every document with the word, so there is nothing to "
            "compare. Leave that column out."
        )
    if name not in baseline and _as_number(cells[0]) is not None:
        values = np.array([_as_number(cell) for cell in cells], np.float64)
        if not np.isfinite(values).all():
            raise WordvaneError(f"{name} holds an infinite value. Correct or empty that cell.")
        return Column(name, (), values[codes])
    levels = [str(cell) for cell in cells]
    first = baseline.get(name, cells[0])
    first = (
        cells.index(first) if first in cells else Column(name, (*levels,), codes).value_of(first)
    )
    order = np.argsort(np.arange(len(levels)) != first, kind="stable")
    return Column(name, tuple(levels[at] for at in order), np.argsort(order)[codes])


def _as_number(cell: Any) -> float | None:
    """A number as it is, a date in years, and anything else as None."""
    if isinstance(cell, datetime.date):
        hours = getattr(cell, "hour", 0) + getattr(cell, "minute", 0) / 60
        return 1 + (cell.toordinal() - 1 + hours / 24) / _DAYS_A_YEAR
    is_number = isinstance(cell, numbers.Number) and not isinstance(cell, bool | complex)
    return float(cell) if is_number else None


def _require_two_units_a_level(column: Column, units: Integers) -> None:
    if not column.levels:
        return
    count = len(column.levels)
    sizes = np.bincount(np.unique(units * count + column.values).astype(int) % count)
    if lone := [column.levels[at] for at in np.flatnonzero(sizes < 2)]:
        which = "level" if len(lone) == 1 else "each of the levels"
        raise WordvaneError(
            f"In {column.name}, {which} {quoted(lone)} has only one unit with the word, so its "
            "effect cannot be told from that unit's own. Merge it with another level, or leave it "
            "out with corpus.select (--where)."
        )

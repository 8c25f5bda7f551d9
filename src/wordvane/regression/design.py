"""Turning a table's columns into the terms of a regression."""

import contextlib
import dataclasses
import datetime
import itertools
import math
import numbers
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.column_types import stray_cell
from wordvane.regression.formula import Product
from wordvane.regression.grouping import Values
from wordvane.regression.unit_inference import KeptColumn
from wordvane.util.arrays import Floats, Integers
from wordvane.util.validation import require_memory

_DAYS_A_YEAR = 365.2425


@dataclasses.dataclass(frozen=True, eq=False)
class Column:
    """A column's value at each use: a number, or an index into `levels`, the baseline first.

    A date is a number of years. A number's terms measure it from its `center`.
    """

    name: str
    levels: tuple[str, ...]
    values: Values
    is_date: bool = False
    center: float = 0

    @property
    def labels(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels]

    @property
    def scale(self) -> str:
        """What a number's term is a slope for."""
        return "per year" if self.is_date or self.name == "year" else f"per unit of {self.name}"

    def value_of(self, cell: Any) -> float:
        if self.levels:
            if str(cell) in self.levels:
                return self.levels.index(str(cell))
            raise WordvaneError(f"{self.name} has the levels {quoted(self.levels)}, not {cell!r}.")
        if isinstance(cell, str):
            with contextlib.suppress(ValueError):
                cell = datetime.datetime.fromisoformat(cell) if self.is_date else float(cell)
        if (number := _as_number(cell)) is None or not math.isfinite(number):
            kind = "a date" if self.is_date else "a number"
            raise WordvaneError(f"{self.name} takes {kind}, not {cell!r}.")
        return number

    def cell_of(self, value: float) -> str | int | float:
        """A value as a table shows it: a level, a date as 2014-05-15, or a number."""
        if self.levels:
            return self.levels[int(value)]
        if self.is_date:
            moment = datetime.datetime.min + datetime.timedelta((value - 1) * _DAYS_A_YEAR, 30)
            is_short = np.ptp(self.values) * _DAYS_A_YEAR < 10 and (moment.hour or moment.minute)
            return moment.isoformat(" ", "minutes") if is_short else moment.date().isoformat()
        return int(value) if value % 1 == 0 else float(f"{value:.6g}")


@dataclasses.dataclass(frozen=True, eq=False)
class Design:
    """The regression's columns, and the products of them that make its terms."""

    columns: tuple[Column, ...]
    products: tuple[Product, ...]

    @cached_property
    def terms(self) -> dict[str, Product]:
        """Each term's name, and the product that it comes from."""
        terms: dict[str, Product] = {}
        for product in self.products:
            parts = (self.column(n).labels[self._first_level(n, product) :] or [n] for n in product)
            terms |= {":".join(names): product for names in itertools.product(*parts)}
        return terms

    def column(self, name: str) -> Column:
        """The column of this name, or of this main effect."""
        for column in self.columns:
            if name == column.name or name in column.labels[1:]:
                return column
        if name in self.terms:
            raise WordvaneError(f"{name} is an interaction. Name one of its columns.")
        raise WordvaneError(f"The regression has the terms {quoted(self.terms, 20)}, not {name!r}.")

    def row(self, values: Mapping[str, float], weights: Floats) -> Floats:
        """The mean row of 1 and the terms, if every use had these values in some columns."""
        parts = (self._encoded(product, values) for product in self.products)
        return np.concatenate([[1], *(x[0] if len(x) == 1 else weights @ x for x in parts)])

    def standardized(self) -> tuple[Floats, Floats]:
        """A row of 1 and the terms for each use, and the matrix that so converts any other row.

        Terms are centred and scaled, so that a tolerance means the same for a year as for a dummy.
        """
        uses, terms = len(self.columns[0].values), len(self.terms)
        require_memory(32 * uses * terms, f"A regression on {terms:,} terms", "Use fewer terms.")
        x = np.hstack([np.ones((uses, 1)), *(self._encoded(each, {}) for each in self.products)])
        means, deviations = x[:, 1:].mean(axis=0), x[:, 1:].std(axis=0)
        if empty := list(itertools.compress(self.terms, deviations == 0)):
            raise WordvaneError(f"No document has {quoted(empty)}. Leave out that interaction.")
        x[:, 1:] = (x[:, 1:] - means) / deviations
        conversion = np.diag(np.r_[1, 1 / deviations])
        conversion[0, 1:] = -means / deviations
        return x, conversion

    def require_independent(self, x: Floats) -> None:
        """Name the first term that the terms before it determine. `x` is standardized."""
        triangle: Any = np.linalg.qr(x, mode="r")
        for at, term in enumerate(self.terms, 1):
            if at == len(triangle) or abs(triangle[at, at]) < 1e-7 * abs(triangle[0, 0]):
                weights = np.linalg.solve(triangle[:at, :at], triangle[:at, at])[1:]
                others = quoted(itertools.compress(self.terms, abs(weights) > 1e-6))
                raise WordvaneError(
                    f"The columns are collinear: {term!r} follows from {others} in the documents "
                    "with the word, so their effects cannot be told apart. Leave one out."
                )

    def _first_level(self, name: str, product: Product) -> int:
        """As in R, `party:year` has a slope for every party unless `year` is a term too."""
        rest = set(product) - {name}
        return int(not rest or rest in map(set, self.products))

    def _encoded(self, product: Product, values: Mapping[str, float]) -> Floats:
        """A row of a product's terms for each use, or one row if `values` fix all its columns."""
        x = np.ones((1, 1))
        for column in map(self.column, product):
            own = np.reshape(values.get(column.name, column.values), (-1, 1))
            levels = range(self._first_level(column.name, product), len(column.levels))
            both = x[:, :, None] * (own == levels if levels else own - column.center)[:, None]
            x = both.reshape(len(both), -1)
        return x


def with_numbers(column: KeptColumn) -> KeptColumn:
    """A column with its `numbers`, unless it is a category."""
    if stray := stray_cell(list(column.cells)):
        raise WordvaneError(
            f"{column.name} holds {stray!r} among numbers or dates. Correct or empty that cell, or "
            "name a baseline to make each value a level."
        )
    if _as_number(column.cells[0]) is None:
        return column
    values = np.array([_as_number(cell) for cell in column.cells], np.float64)
    if not np.isfinite(values).all():
        raise WordvaneError(f"{column.name} holds an infinite value. Correct or empty that cell.")
    return column._replace(numbers=values)


def column_at(kept: KeptColumn, documents: Integers, baseline: Any, centered: bool) -> Column:
    """A column at uses in these documents, whose cells are all present."""
    present, codes = np.unique(kept.codes[documents], return_inverse=True)
    name, cells = kept.name, [kept.cells[at] for at in present]
    if len(cells) < 2:
        raise WordvaneError(
            f"{name} is {cells[0]!r} in every document with the word, so there is nothing to "
            "compare. Leave that column out."
        )
    if kept.numbers is not None:
        center = float(kept.numbers[kept.codes[np.unique(documents)]].mean()) if centered else 0
        is_date = isinstance(cells[0], datetime.date)
        return Column(name, (), kept.numbers[present][codes], is_date, center)
    column = Column(name, tuple(map(str, cells)), codes)
    if baseline is None:
        return column
    first = cells.index(baseline) if baseline in cells else column.value_of(baseline)
    order = np.argsort(np.arange(len(cells)) != first, kind="stable")
    return Column(name, tuple(column.levels[at] for at in order), np.argsort(order)[codes])


def _as_number(cell: Any) -> float | None:
    """A number as it is, a date in years, and anything else as None."""
    if isinstance(cell, datetime.date):
        hours = getattr(cell, "hour", 0) + getattr(cell, "minute", 0) / 60
        return 1 + (cell.toordinal() - 1 + hours / 24) / _DAYS_A_YEAR
    is_number = isinstance(cell, numbers.Number) and not isinstance(cell, bool | complex)
    return float(cell) if is_number else None

"""Choosing and grouping documents by the values in their rows."""

import dataclasses
import numbers
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.corpus.columns.typing import inferred, levels, plain_value
from wordvane.corpus.readers.tables.columns import as_names, find_columns
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.small_tables import as_number
from wordvane.util.arrays import Integers

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A condition of the command line's `--where`: `=` or `!=` with values, or `<` and the like."""

    sign: str
    values: Sequence[Any]

    def __repr__(self) -> str:
        return f"{self.sign} {', '.join(map(str, self.values))}"


def column(table: Any, name: Any) -> Any:
    if not table.num_columns:
        raise WordvaneError(
            f"The corpus has no column {name!r}, since it kept none. Read it with "
            f"keep_columns=[{name!r}] (--keep-columns), or give a table= (--table)."
        )
    [place] = find_columns("the corpus's kept columns", [name], table.column_names)
    return table.column(place)


def chosen_rows(table: Any, where: Any) -> Integers:
    """The rows that meet every condition of a mapping, or that a mask marks."""
    if isinstance(where, Mapping):
        return rows_meeting(table, where.items())
    is_listed = isinstance(where, Iterable) and not isinstance(where, str)
    cells = where.to_pylist() if hasattr(where, "to_pylist") else list(where) if is_listed else [0]
    marks = [False if cell is None or str(cell) == "<NA>" else cell for cell in cells]
    if not all(isinstance(mark, bool | np.bool_) for mark in marks):
        raise WordvaneError(
            "select takes conditions such as {'party': 'R'}, or True or False for each document, "
            f"not {where!r:.60}."
        )
    if len(marks) != len(table):
        raise WordvaneError(
            f"The mask has {len(marks):,} values, and the corpus {len(table):,} documents. Make "
            "it from corpus.table, which has no rows for texts without a word."
        )
    if not any(marks):
        raise WordvaneError("The mask selects no document.")
    return np.flatnonzero(marks)


def rows_meeting(table: Any, conditions: Iterable[tuple[Any, Any]]) -> Integers:
    is_chosen, said = np.ones(len(table), bool), []
    for name, condition in conditions:
        values, codes = levels(column(table, name), name)
        passes = _passes(values, condition, name)
        is_chosen &= passes[codes]
        said.append(f"{name} {condition!r:.60}")
        if not passes[codes].any():
            raise WordvaneError(f"No document has {said[-1]}. {_listing(values, name)}")
    if not is_chosen.any():
        raise WordvaneError(f"No document has all of {' and '.join(said)}.")
    return np.flatnonzero(is_chosen)


def _passes(values: list[Any], condition: Any, name: str) -> Any:
    """Whether each value meets the condition, and last whether a missing cell does."""
    if callable(condition):
        return np.array([*map(bool, map(condition, values)), False])
    if isinstance(condition, range) and condition.step == 1:
        from_start = _passes(values, Comparison(">=", [condition.start]), name)
        return from_start & _passes(values, Comparison("<", [condition.stop]), name)
    if not isinstance(condition, Comparison):
        listed = condition.to_pylist() if hasattr(condition, "to_pylist") else as_names(condition)
        condition = Comparison("=", listed)
    if condition.sign in _SIGNS:
        keys, [bound] = _comparable(values, condition.values, name, ordered=True)
        return np.array([*(_SIGNS[condition.sign](key, bound) for key in keys), False])
    given = [value for value in condition.values if value is not None and value == value]
    keys, wanted = _comparable(values, given, name)
    absent = set(wanted) - set(keys)
    passes = np.array([*map(set(wanted).__contains__, keys), len(given) < len(condition.values)])
    is_text = all(isinstance(key, str) for key in keys)
    if absent and is_text and (passes.any() or condition.sign == "!="):
        warn(f"No document has {name} {quoted(sorted(absent))}. {_listing(values, name)}")
    return passes if condition.sign == "=" else np.r_[~passes[:-1], False]


def _comparable(
    values: list[Any], given: Sequence[Any], name: str, ordered: bool = False
) -> tuple[list[Any], list[Any]]:
    """A column's values and the user's in one type. A number beside dates is a year."""
    given = [value.item() if isinstance(value, np.number | np.bool_) else value for value in given]
    if not values:
        return values, given
    are_numbers = all(as_number(str(value)) is not None for value in given)
    if ordered and are_numbers and isinstance(values[0], str):  # JSON often has numbers as text.
        import pyarrow as pa

        values = inferred(pa.chunked_array([values]), name).to_pylist()
    convert: Callable[[Any], Any] = str
    if isinstance(values[0], date):
        values = [value.year if are_numbers else _moment(value) for value in values]
        convert = _number if are_numbers else _moment
    elif isinstance(values[0], bool):
        convert = {"true": True, "1": True, "false": False, "0": False}.__getitem__
        given = [str(value).lower() for value in given]
    elif isinstance(values[0], numbers.Real):
        convert = _number
    try:
        if None in values or (ordered and are_numbers and convert is str):
            raise ValueError
        return list(map(str, values)) if convert is str else values, list(map(convert, given))
    except (KeyError, ValueError) as error:
        raise WordvaneError(
            f"Column {name!r} cannot be compared with {quoted(given)}. {_listing(values, name)}"
        ) from error


def _number(value: Any) -> Any:
    if isinstance(value, numbers.Real):
        return value
    return int(value) if str(value).lstrip("-").isdecimal() else float(str(value))


def _moment(value: Any) -> datetime:
    """A date or time by the clock of its own zone."""
    if not isinstance(value, date):
        value = datetime.fromisoformat(str(value))
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment.replace(tzinfo=None)


def _listing(values: list[Any], name: str) -> str:
    if len(values) > 12 and not isinstance(values[0], str):
        return f"Column {name!r} runs from {values[0]} to {values[-1]}."
    return f"Column {name!r} has {quoted(map(plain_value, values), 12) or 'no values'}."


def groups(table: Any, by: Any, bins: Iterable[Any] | None = None) -> tuple[list[Any], Integers]:
    """The labels that occur, in order, and each row's place among them, or -1 if it has none.

    Several columns give tuples. `bins` are for the last of them.
    """
    names = as_names(by)
    if not names:
        raise WordvaneError("Name a column to group the documents by.")
    labels, codes = zip(*(levels(column(table, name), name) for name in names), strict=True)
    stack = np.stack(codes, axis=1)
    if bins is not None:
        bin_labels, places = _binned(labels[-1], bins, names[-1])
        labels, stack[:, -1] = (*labels[:-1], bin_labels), places[stack[:, -1]]
    complete = (stack >= 0).all(axis=1)
    found, places = np.unique(stack[complete], axis=0, return_inverse=True)
    row_codes = np.full(len(stack), -1)
    row_codes[complete] = places.ravel()
    rows = [tuple(labels[at][code] for at, code in enumerate(row)) for row in found.tolist()]
    return [row[0] for row in rows] if len(names) == 1 else rows, row_codes


def checked_groups(table: Any, by: Any, bins: Any) -> tuple[list[Any], Integers]:
    """`groups`, with an error if there is none, and a warning of empty cells."""
    labels, codes = groups(table, by, bins)
    for name in as_names(by):
        if not labels:
            listing = _listing(levels(column(table, name), name)[0], name)
            raise WordvaneError(f"No document falls in any group. {listing}")
        if empty := column(table, name).null_count:
            warn(f"Left out the documents that have no {name!r} ({empty:,} of {len(table):,}).")
    return labels, codes


def _binned(values: list[Any], bins: Any, name: str) -> tuple[list[str], Integers]:
    """The bins' labels, and each value's bin or -1. A bin holds only its lower edge."""
    given = as_names(bins)
    keys, edges = _comparable(values, given, name, ordered=True)
    if len(edges) < 2 or any(low >= high for low, high in pairwise(edges)):
        raise WordvaneError(
            f"bins must be two or more rising edges, such as [1900, 1950, 2000], not {bins!r:.60}."
        )
    if all(isinstance(value, int) for value in keys + edges):
        labels = [f"{a}-{b - 1}" if b > a + 1 else f"{a}" for a, b in pairwise(edges)]
    else:
        labels = [f"[{low}, {high})" for low, high in pairwise(given)]
    places = np.array([*(bisect_right(edges, key) - 1 for key in keys), -1])
    return labels, np.where(places < len(labels), places, -1)

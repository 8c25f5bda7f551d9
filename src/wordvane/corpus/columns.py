"""The table of a corpus's kept columns. Arrow is imported only if there are any."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.inputs import column_values, is_column
from wordvane.inputs.tables.arrays import is_factor, levels
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import as_names
from wordvane.inputs.tables.conditions import column_of, comparable, listing, plain_value
from wordvane.util.arrays import Integers
from wordvane.util.results import Row

# How many characters of a date's ISO form name its period.
_PERIODS = {"year": 4, "month": 7, "day": 10}


def column(table: Any, name: Any) -> Any:
    if not table.num_columns:
        raise WordvaneError(
            f"The corpus has no column {name!r}, since it kept none. Read it with "
            f"keep_columns=[{name!r}] (--keep-columns), or give a table= (--table)."
        )
    return column_of(table, name, "the corpus's kept columns")


def marked_rows(mask: Any, documents: int) -> Integers:
    marks = column_values(mask) if is_column(mask) else as_names(mask)
    marks = [False if mark is None else mark for mark in marks]
    if not all(isinstance(mark, bool | np.bool_) for mark in marks):
        raise WordvaneError(
            "select takes conditions such as {'party': 'R'}, or True or False for each document, "
            f"not {mask!r:.60}."
        )
    if len(marks) != documents:
        raise WordvaneError(
            f"The mask has {len(marks):,} values, and the corpus {documents:,} documents. Make "
            "it from corpus.table, which has no rows for texts without a word."
        )
    if not any(marks):
        raise WordvaneError("The mask selects no document.")
    return np.flatnonzero(marks)


def groups(table: Any, by: Any, bins: Iterable[Any] | None = None) -> tuple[list[Any], Integers]:
    """The labels that occur, in order, and each row's place among them, or -1 if it has none.

    Several columns give tuples. `bins` are for the last one, or a period for that of dates.
    """
    names = as_names(by)
    if not names:
        raise WordvaneError("Name a column to group the documents by.")
    columns = [column(table, name) for name in names]
    labels, codes = zip(*map(levels, columns, names), strict=True)
    stack = np.stack(codes, axis=1)
    if bins is not None:
        edges = as_names(bins)
        dated = [at for at, values in enumerate(labels) if values and isinstance(values[0], date)]
        at = dated[-1] if dated and len(edges) == 1 else len(names) - 1
        bin_labels, places = _binned(labels[at], edges, names[at], is_factor(columns[at]))
        labels, stack[:, at] = (*labels[:at], bin_labels, *labels[at + 1 :]), places[stack[:, at]]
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
            values = levels(column(table, name), name)[0]
            raise WordvaneError(f"No document falls in any group. {listing(values, name)}")
        if empty := column(table, name).null_count:
            warn(f"Left out the documents that have no {name!r} ({empty:,} of {len(table):,}).")
    return labels, codes


def _binned(
    values: list[Any], given: list[Any], name: str, has_own_order: bool
) -> tuple[list[str], Integers]:
    """The bins' labels, and each value's bin or -1. A bin holds only its lower edge."""
    if len(given) == 1 and given[0] in _PERIODS:
        return _periods(values, given[0], name)
    keys, edges = comparable(values, given, name, True, has_own_order) if given[1:] else ([], [])
    if len(edges) < 2 or any(low >= high for low, high in pairwise(edges)):
        raise WordvaneError(
            'bins must be "year", "month", "day", or two or more rising edges, such as '
            f"[1900, 1950, 2000], not {given!r:.60}."
        )
    if not has_own_order and all(isinstance(value, int) for value in keys + edges):
        labels = [f"{a}-{b - 1}" if b > a + 1 else f"{a}" for a, b in pairwise(edges)]
    else:
        labels = [f"[{low}, {high})" for low, high in pairwise(given)]
    places = np.array([*(bisect_right(edges, key) - 1 for key in keys), -1])
    return labels, np.where(places < len(labels), places, -1)


def _periods(values: list[Any], period: str, name: str) -> tuple[list[str], Integers]:
    """Each date's year, month or day, by its own clock."""
    if values and isinstance(values[0], str):  # months, such as 2020-01
        values = comparable(values, [date.min], name, ordered=True)[0]
    are_years = period == "year" and all(isinstance(v, int) and 0 < v < 3000 for v in values)
    if not (are_years or all(isinstance(value, date) for value in values)):
        raise WordvaneError(
            f"bins={period!r} needs dates. {listing(values, name)} Write them as in 2024-01-31, "
            "or say how they are written with date_format= (--date-format)."
        )
    texts = [str(value).zfill(4)[: _PERIODS[period]] for value in values]
    labels, places = np.unique(texts, return_inverse=True)
    return labels.tolist(), np.r_[places, -1]


def rows_at(table: Any, places: Integers) -> Any:
    """Some rows of a table, with an empty one for each -1."""
    import pyarrow as pa

    return table.take(pa.array(places, mask=places < 0))


def one_row_each(table: Any, groups: Integers, count: int, unit: str, named: Sequence[Any]) -> Any:
    """A row for each group. A column that varies in one goes, or if it was named is refused."""
    rows = np.full(count, -1)
    rows[groups] = np.arange(len(groups))
    constant = []
    for name in table.column_names:
        codes = levels(table[name], name)[1]
        if np.array_equal(codes, codes[rows[groups]]):
            constant.append(name)
        elif name in map(str, named):
            raise WordvaneError(
                f"Column {name!r} varies within {unit}, which is one document. Keep only columns "
                "that have one value for each."
            )
    return rows_at(table.select(constant), rows) if constant else None


def stacked(tables: Sequence[Any]) -> Any:
    """The rows of several tables, in the columns that all have."""
    if any(table is None for table in tables):
        return None
    shared = [
        name for name in tables[0].column_names if all(name in t.schema.names for t in tables)
    ]
    builder = TableBuilder()
    for table in tables:
        builder.add({name: table[name] for name in shared}, len(table))
    return builder.finish()


def plain_rows(table: Any) -> list[Row]:
    """A table's rows in the types that JSON has, with dates as text."""
    rows = table.to_pylist() or [{} for _ in range(table.num_rows)]
    return [{name: plain_value(value) for name, value in row.items()} for row in rows]


def to_bytes(table: Any) -> bytes:
    """A table in Arrow's stream format. None has no bytes."""
    if table is None:
        return b""
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def from_bytes(data: bytes) -> Any:
    if not data:
        return None
    import pyarrow as pa

    table = pa.ipc.open_stream(data).read_all()
    table.validate(full=True)
    return table

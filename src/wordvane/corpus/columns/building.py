"""Shaping and storing the table of kept columns. Arrow is imported only if there are any."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.arrays import levels
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import ROWS_SAMPLED, find_column, is_short
from wordvane.inputs.tables.conditions import plain_value
from wordvane.util.arrays import Integers
from wordvane.util.results import Row


def without_columns(rows: int) -> Any:
    import pyarrow as pa

    return pa.table({"": pa.nulls(rows)}).select([])


def only_columns(table: Any, names: Sequence[Any], also: str | None = None) -> Any:
    """A table with only the named columns, under those names, or with all if none is named."""
    if not names:
        return table
    if table is None:
        raise WordvaneError(
            f"The corpus has no column {names[0]!r}. Name a table's text with column= (--column) "
            "to keep its other columns, or describe the files or texts with table= (--table)."
        )
    names = list(dict.fromkeys([also, *names] if also else names))
    chosen = table.select([find_column(table.column_names, name) for name in names])
    return chosen.rename_columns(list(map(str, names)))


def short_columns(table: Any) -> list[str]:
    first = table.slice(0, ROWS_SAMPLED).to_pydict() if table is not None else {}
    return [name for name, cells in first.items() if is_short(cells)]


def one_row_each(
    table: Any, groups: Integers, wanted: Integers, unit: str, named: Sequence[Any]
) -> Any:
    """A row for each `wanted` group. A column that varies in one goes, or if named is refused."""
    numbers, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    constant = []
    for name in table.column_names:
        codes = levels(table[name], name)[1]
        if np.array_equal(codes, codes[firsts][places]):
            constant.append(name)
        elif name in map(str, named):
            raise WordvaneError(
                f"Column {name!r} varies within {unit}, which is one document. Keep only columns "
                "that have one value for each."
            )
    rows = firsts[np.searchsorted(numbers, wanted)]
    return table.select(constant).take(rows) if constant else None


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

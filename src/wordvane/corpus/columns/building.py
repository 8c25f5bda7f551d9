"""Gathering kept cells into a table, and storing it. Arrow is imported only if there are any."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.corpus.columns.typing import TextCells, as_array, joined, levels
from wordvane.corpus.readers.tables.columns import find_columns
from wordvane.errors import WordvaneError
from wordvane.util.arrays import Integers


class TableBuilder:
    """Takes batches of rows, each of which may lack some of the columns."""

    def __init__(self) -> None:
        self.rows = 0
        self._parts: dict[str, list[tuple[int, Any]]] = {}
        self._from_text: set[str] = set()

    def add(self, columns: Mapping[str, Any], rows: int, chosen: list[int] | None = None) -> None:
        """Add `rows` rows: the `chosen` ones, or else all."""
        for name, cells in columns.items():
            array = as_array(cells) if chosen is None else as_array(cells).take(chosen)
            self._parts.setdefault(name, []).append((self.rows, array))
            if isinstance(cells, TextCells):
                self._from_text.add(name)
        self.rows += rows

    def finish(self) -> Any:
        """The Arrow table, or None if it would have no column."""
        if not self._parts:
            return None
        import pyarrow as pa

        columns = {}
        for name, parts in self._parts.items():
            filled, end = [], 0
            for start, array in parts:
                filled += [pa.nulls(start - end), array]
                end = start + len(array)
            filled.append(pa.nulls(self.rows - end))
            columns[name] = joined(list(filter(len, filled)), name, name in self._from_text)
        return pa.table(columns)


def without_columns(rows: int) -> Any:
    import pyarrow as pa

    return pa.table({"": pa.nulls(rows)}).select([])


def with_columns(table: Any, names: Sequence[Any], also: str | None = None) -> Any:
    """A table with only the named columns, under those names, or with all if none is named."""
    if not names:
        return table
    if table is None:
        raise WordvaneError(
            f"The corpus has no column {names[0]!r}. Name a table's text with column= (--column) "
            "to keep its other columns, or describe the files or texts with table= (--table)."
        )
    names = list(dict.fromkeys([also, *names] if also else names))
    chosen = table.select(find_columns("the table", names, table.column_names))
    return chosen.rename_columns(list(map(str, names)))


def one_row_each(table: Any, groups: Integers, wanted: Integers, unit: str, strict: bool) -> Any:
    """A row for each `wanted` group of rows. A column that varies in one is refused or dropped."""
    numbers, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    constant = []
    for name in table.column_names:
        codes = levels(table[name], name)[1]
        if np.array_equal(codes, codes[firsts][places]):
            constant.append(name)
        elif strict:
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

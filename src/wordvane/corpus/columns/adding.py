"""Adding a user's columns to those that a corpus has kept."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.corpus.columns.selecting import column
from wordvane.corpus.data import CorpusData
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables.arrays import levels
from wordvane.inputs.tables.cells import label_key
from wordvane.inputs.tables.columns import find_column
from wordvane.inputs.tables.reading import as_table


def with_columns(data: CorpusData, source: Any, on: Any) -> CorpusData:
    """See `Corpus.with_columns`."""
    import pyarrow as pa

    added, rows = as_table(source), data.source_rows
    blank = 0 if rows is None else len(rows.wordless)
    if on is not None:
        places = _by_key(data.table, added, on)
        added = added.remove_column(find_column(added.column_names, on))
    elif len(added) == data.document_count:
        places = np.arange(len(added))
        _refuse_other_order(data.table, added)
    elif rows is not None and len(added) == rows.total:
        places = rows.numbers - 1
    elif rows is not None and len(added) == data.document_count + blank:  # as scores have
        places = np.searchsorted(np.union1d(rows.numbers, rows.wordless), rows.numbers)
    else:
        raise WordvaneError(
            f"The table has {len(added):,} rows for {data.document_count:,} documents. Give it a "
            "row for each row of corpus.table, or name the column that matches them with on=."
        )
    kept = _beside(data.table, added.take(pa.array(places, mask=places < 0)))
    if rows is not None:
        cells = data.table.take(pa.nulls(blank, pa.int64())) if data.kept else None
        cells = cells if rows.wordless_table is None else rows.wordless_table
        empty = added.take(pa.nulls(blank, pa.int64()))
        rows = rows._replace(wordless_table=empty if cells is None else _beside(cells, empty))
    unkept = [
        name for name in data.origin.get("unkept_columns", ()) if name not in kept.schema.names
    ]
    origin = data.origin | {"unkept_columns": unkept}
    return dataclasses.replace(data, kept=kept, source_rows=rows, origin=origin)


def _beside(table: Any, added: Any) -> Any:
    import pyarrow as pa

    pairs = {
        field.name: (field, cells)
        for each in (table, added)
        for field, cells in zip(each.schema, each.columns, strict=True)
    }
    fields, columns = zip(*pairs.values(), strict=True)
    return pa.table(list(columns), schema=pa.schema(fields))


def _by_key(table: Any, added: Any, on: Any) -> Any:
    """For each document, the row of `added` that has its key, or -1."""
    keys = added.column(find_column(added.column_names, on)).to_pylist()
    rows: dict[str, int] = {}
    for at, key in enumerate(keys):
        if key is not None and rows.setdefault(label_key(str(key)), at) != at:
            raise WordvaneError(f"The table has several rows whose {on!r} is {key!r}. Keep one.")
    values, codes = levels(column(table, on), on)
    places = [rows.get(label_key(str(value)), -1) for value in values]
    absent = [value for value, place in zip(values, places, strict=True) if place < 0]
    if len(absent) == len(values):
        raise WordvaneError(
            f"The table's column {on!r} has {quoted(keys, 3)}, and the corpus's "
            f"{quoted(values, 3)}. No value is in both."
        )
    if absent:
        warn(f"The table has no row for the {on!r} {quoted(absent)}, so those cells are empty.")
    return np.array([*places, -1])[codes]


def _refuse_other_order(table: Any, added: Any) -> None:
    """Ids that both tables have show whether their rows are in the same order."""
    for name in set(table.column_names) & set(added.column_names) if added.num_columns > 1 else ():
        (ours, first), (theirs, second) = (levels(each[name], name) for each in (table, added))
        if ours == theirs and len(ours) == len(table) and not np.array_equal(first, second):
            raise WordvaneError(
                f"The table has the corpus's {name!r} in another order. Give on={name!r}."
            )

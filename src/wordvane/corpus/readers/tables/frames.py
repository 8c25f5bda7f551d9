"""Tables of pandas, of Arrow and whatever speaks it, such as Polars, and Parquet files."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from wordvane.corpus.columns.typing import decoded
from wordvane.corpus.readers.tables.columns import Batch, Columns, Table
from wordvane.corpus.readers.tables.json_records import field, flattened
from wordvane.errors import WordvaneError, quoted
from wordvane.io.archives import Entry
from wordvane.io.files import explained

_ROWS_AT_ONCE = 4096


def is_frame(source: object) -> bool:
    """Whether this is a table or a column."""
    return _is_pandas(source) or any(
        hasattr(source, method) for method in ("__arrow_c_stream__", "__arrow_c_array__")
    )


def from_memory(source: Any, columns: Columns, *, has_text: bool = True) -> Table:
    name = "the table"
    # Without any name, the error lists the columns.
    named = columns._replace(wanted=columns.wanted or [None]) if has_text else columns
    if isinstance(source, Mapping):
        return Table(name, _batches(list(source.items()), named, name))
    if _is_pandas(source) and source.ndim == 2:
        levels = [level for level in source.index.names if level not in (None, *source.columns)]
        index = [(level, source.index.get_level_values(level)) for level in levels]
        return Table(name, _batches([*source.items(), *index], named, name))
    import pyarrow as pa

    if not _is_pandas(source):
        if isinstance(source, pa.RecordBatchReader) or hasattr(source, "schema"):
            reader = pa.RecordBatchReader.from_stream(source)
            named.locate(name, [heading for heading, _ in _flat(reader.schema.empty_table())])
            return Table(name, (b for part in reader for b in _batches(_flat(part), named, name)))
        is_chunked = hasattr(source, "__arrow_c_stream__")
        source = pa.chunked_array(source) if is_chunked else pa.array(source)
    if columns.wanted or columns.kept:
        raise WordvaneError("This is one column already. Leave out column=, or pass its table.")
    return Table("the column", _batches([("", source)], Columns([""]), "the column"))


def is_parquet(entry: Entry) -> bool:
    return entry.head.startswith((b"PAR1\x15", b"PAR1\x19"))


def read_parquet(entry: Entry, columns: Columns) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet

    with ExitStack() as stack:
        source: Any = entry.path
        if source is None:  # Parquet's index is at its end.
            with explained("make a temporary copy of", entry.name):
                source = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(entry.stream, source)
        try:
            file = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            stack.enter_context(file)
            names = [name for name, _ in _flat(file.schema_arrow.empty_table())]
            names = [name for name in names if not name.startswith("__index_level_")]
            wanted, kept = columns.locate(entry.name, names)
            needed = [names[at] for at in sorted({*wanted, *kept.values()})]
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=needed, use_threads=False):
                yield from _batches(_flat(batch), columns, entry.name)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise WordvaneError(
                f"{entry.name} is a truncated or damaged Parquet file ({error}). Copy it again."
            ) from error
    pa.default_memory_pool().release_unused()


def _is_pandas(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame | pandas.Series)


def _flat(rows: Any) -> list[tuple[str, Any]]:
    """An Arrow table's or batch's columns, with nested ones under dotted names."""
    import pyarrow as pa

    table = pa.table(rows)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return list(zip(table.column_names, table.columns, strict=True))


def _unnested(name: Any, cells: Any) -> list[tuple[Any, Any]]:
    """A column, or the fields of the dicts in it."""
    holds_objects = str(getattr(cells, "dtype", "object" * isinstance(cells, list))) == "object"
    first = next((cell for cell in cells if cell is not None), None) if holds_objects else None
    if not isinstance(first, Mapping):
        return [(name, cells)]
    fields = {key: None for cell in cells if isinstance(cell, Mapping) for key in flattened(cell)}
    return [(f"{name}.{key}", [field(cell, key) for cell in cells]) for key in fields]


def _batches(table: Sequence[tuple[Any, Any]], columns: Columns, name: str) -> Iterator[Batch]:
    table = [column for pair in table for column in _unnested(*pair)]
    wanted, kept = columns.locate(name, [heading for heading, _ in table])
    # pandas's columns are sliced by position through their arrays.
    used = {at: getattr(table[at][1], "array", table[at][1]) for at in [*wanted, *kept.values()]}
    if len(set(map(len, used.values()))) > 1:
        raise WordvaneError(f"The columns {quoted(table[at][0] for at in used)} differ in length.")
    for start in range(0, max(map(len, used.values()), default=0), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        others = {heading: used[at][rows] for heading, at in kept.items()}
        yield Batch([_values(used[at][rows]) for at in wanted], others)


def _values(column: Any) -> list[Any]:
    """Python values, with None for each kind of missing one, and Arrow's times in UTC."""
    import pyarrow as pa

    if isinstance(column := decoded(column), list):
        return column
    if pa.types.is_timestamp(column.type):
        # NumPy makes datetimes many times as fast as Arrow does.
        times = column.cast(pa.timestamp("us"), safe=False)
        return times.to_numpy(zero_copy_only=False).tolist()
    return column.to_pylist()

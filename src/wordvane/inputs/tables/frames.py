"""Tables of pandas, of Arrow and whatever speaks it, such as Polars, and Parquet files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.arrays import decoded, sliceable
from wordvane.inputs.tables.columns import ROWS_SAMPLED, Batch, Columns, Table
from wordvane.inputs.tables.kinds import is_column, is_pandas
from wordvane.inputs.tables.records import field, flattened, is_list
from wordvane.io.archives import Entry, seekable

_ROWS_AT_ONCE = 4096


class _Column(NamedTuple):
    name: Any
    cells: Any
    key: str | None = None  # if the cells are records, the field of them that is meant

    def sliced(self, start: int, rows: int) -> Any:
        cells = self.cells[start : start + rows]
        return cells if self.key is None else [field(record, self.key) for record in cells]


def from_memory(source: Any, columns: Columns) -> Table:
    """A data frame, a mapping of columns, or a lone column."""
    if is_column(source):
        if columns.wanted or columns.kept:
            raise WordvaneError("This is one column already. Leave out column=, or pass its table.")
        source, columns = {"": source}, Columns([""])
    elif columns.are_none:
        columns = Columns([None])  # The error lists the columns.
    return Table("the table", _batches(_parts(source), columns, "the table"))


def _parts(source: Any) -> Iterable[list[_Column]]:
    if is_pandas(source):
        levels = [level for level in source.index.names if level not in (None, *source.columns)]
        named = [*source.items(), *((n, source.index.get_level_values(n).array) for n in levels)]
    elif isinstance(source, Mapping):
        named = list(source.items())
    elif hasattr(source, "get_columns"):  # Polars
        named = [(series.name, series) for series in source.get_columns()]
    else:
        import pyarrow as pa

        reader = pa.RecordBatchReader.from_stream(source)
        return map(_columns, chain([next(reader, None) or reader.schema.empty_table()], reader))
    for name, cells in named:
        if isinstance(cells, str | Mapping) or not hasattr(cells, "__len__"):
            raise WordvaneError(f"Column {name!r} must list its cells, not {cells!r:.40}.")
    if len({len(cells) for _, cells in named}) > 1:
        raise WordvaneError(f"The columns {quoted(dict(named))} differ in length.")
    return [[each for name, cells in named for each in _unnested(name, sliceable(cells))]]


def read_parquet(entry: Entry, columns: Columns) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet

    with ExitStack() as stack:
        try:
            file = pyarrow.parquet.ParquetFile(
                seekable(entry, stack),
                buffer_size=1 << 20,
                pre_buffer=False,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",  # Nanoseconds reach back only to 1677.
            )
            parts = file.iter_batches(ROWS_SAMPLED, use_threads=False)
            first = _columns(next(parts, None) or file.schema_arrow.empty_table())
            wanted, kept, _, _ = _locate(first, columns, entry.name)
            used = [f"{first[at].name}." for at in [*wanted, *kept.values()]]
            names = file.schema_arrow.names
            needed = [name for name in names if any(own.startswith(f"{name}.") for own in used)]
            parts = file.iter_batches(_ROWS_AT_ONCE, columns=needed, use_threads=False)
            yield from _batches(map(_columns, parts), columns, entry.name, first)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise WordvaneError(
                f"{entry.name} is a truncated or damaged Parquet file ({error}). Copy it again."
            ) from error
    pa.default_memory_pool().release_unused()


def _columns(rows: Any) -> list[_Column]:
    """The columns of an Arrow table or batch."""
    found = []
    for at, column in enumerate(rows.schema):
        cells, notes = rows.column(at), column.metadata or {}
        if re.search(r"pandas\.(period|interval)", f"{column.type} {notes}"):
            cells = rows.select([at]).to_pandas(ignore_metadata=False).squeeze(1).array
        elif any(key.startswith(b"_PL_CATEGORICAL") for key in notes):
            cells = decoded(cells)  # Polars' order is only that of first use.
        if not column.name.startswith("__index_level_"):
            found += _unnested(column.name, cells)
    return found


def _unnested(name: Any, cells: Any) -> list[_Column]:
    """A column or, under dotted names, the fields of the records in it or in its lists."""
    kind, values = getattr(cells, "type", None), []
    if str(kind).startswith("struct"):
        inner = zip(cells.type, cells.flatten(), strict=True)
        return [each for own, part in inner for each in _unnested(f"{name}.{own.name}", part)]
    if getattr(getattr(kind, "value_type", None), "num_fields", 0):
        values = cells.to_pylist()
    elif isinstance(cells, list) or str(getattr(cells, "dtype", "")) == "object":
        values = cells
    items = chain.from_iterable(cell if is_list(cell) else [cell] for cell in values)
    if not isinstance(first := next((item for item in items if item is not None), None), Mapping):
        return [_Column(name, cells)]
    records = (item for item in chain([first], items) if isinstance(item, Mapping))
    keys = dict.fromkeys(chain.from_iterable(map(flattened, records)))
    return [_Column(f"{name}.{key}", values, str(key)) for key in keys]


def _batches(
    parts: Iterable[list[_Column]], columns: Columns, name: str, first: Sequence[_Column] = ()
) -> Iterator[Batch]:
    """If `first` has every column, the parts may lack those that are not asked for."""
    places = None
    for part in parts:
        first, size = first or part, len(part[0].cells) if part else 0
        places = places or _locate(first, columns, name)
        if [each.name for each in part] != [each.name for each in first]:
            own, empty = {each.name: each for each in part}, _Column("", [None] * size)
            part = [own.get(each.name, empty) for each in first]
        for start in range(0, size or 1, _ROWS_AT_ONCE):
            yield places.filled(lambda at: part[at].sliced(start, _ROWS_AT_ONCE))  # noqa: B023


def _locate(part: Sequence[_Column], columns: Columns, name: str) -> Batch:
    def sample(at: int) -> list[Any]:
        cells = decoded(part[at].sliced(0, ROWS_SAMPLED))
        is_temporal = str(getattr(cells, "type", "")).startswith(("time", "date", "duration"))
        return cells if isinstance(cells, list) else [] if is_temporal else cells.to_pylist()

    return columns.locate(name, [each.name for each in part], sample)

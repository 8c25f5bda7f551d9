"""Tables of pandas, of Arrow and whatever speaks it, such as Polars, and Parquet files."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from typing import Any

from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.arrays import decoded, is_text_type
from wordvane.inputs.tables.columns import ROWS_SAMPLED, Batch, Columns, Places, Table
from wordvane.inputs.tables.kinds import is_column, is_pandas
from wordvane.inputs.tables.records import field, flattened, is_list
from wordvane.io.archives import Entry, seekable

Flat = list[tuple[Any, Any]]  # each column's name and cells

_ROWS_AT_ONCE = 4096


def from_memory(source: Any, columns: Columns) -> Table:
    """A data frame, a mapping of columns, or a lone column."""
    name, source = "the table", _without_wide_integers(source)
    if is_column(source):
        if columns.wanted or columns.kept:
            raise WordvaneError("This is one column already. Leave out column=, or pass its table.")
        return Table(
            "the column", _batches([[("", _as_array(source))]], Columns([""]), "the column")
        )
    if columns.are_none:
        columns = Columns([None])  # The error lists the columns.
    if isinstance(source, Mapping):
        for heading, cells in source.items():
            if isinstance(cells, str | Mapping) or not hasattr(cells, "__len__"):
                raise WordvaneError(f"Column {heading!r} must list its cells, not {cells!r:.40}.")
        parts: Any = [[(key, _as_array(cells)) for key, cells in source.items()]]
    elif is_pandas(source):
        levels = [level for level in source.index.names if level not in (None, *source.columns)]
        index = [(level, source.index.get_level_values(level)) for level in levels]
        parts = [[*source.items(), *index]]
    else:
        import pyarrow as pa

        try:
            reader = pa.RecordBatchReader.from_stream(source)
        except pa.ArrowException as error:
            raise WordvaneError(
                f"A column has a type that Arrow lacks ({error}). Drop it."
            ) from error
        parts = map(_flat, chain([next(reader, None) or reader.schema.empty_table()], reader))
    return Table(name, _batches(parts, columns, name))


def column_values(column: Any) -> list[Any]:
    """A column's Python values, with None for each kind of missing one."""
    import pyarrow as pa

    cells = decoded(_as_array(_without_wide_integers(column)))
    if isinstance(cells, list):
        return cells
    if pa.types.is_binary_view(cells.type) or cells.type in (pa.binary(), pa.large_binary()):
        try:
            cells = cells.cast(pa.large_binary()).cast(pa.large_string())
        except pa.ArrowInvalid as error:
            raise WordvaneError("A column holds bytes that are not UTF-8. Decode it.") from error
    return cells.to_pylist()


def is_parquet(entry: Entry) -> bool:
    return entry.head.startswith((b"PAR1\x15", b"PAR1\x19"))


def read_parquet(entry: Entry, columns: Columns) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet

    with ExitStack() as stack:
        source = seekable(entry, stack)
        try:
            file = pyarrow.parquet.ParquetFile(
                source,
                buffer_size=1 << 20,
                pre_buffer=False,
                page_checksum_verification=True,
                coerce_int96_timestamp_unit="us",  # Nanoseconds reach back only to 1677.
            )
            parts = file.iter_batches(ROWS_SAMPLED, use_threads=False)
            first = _flat(next(parts, None) or file.schema_arrow.empty_table())
            wanted, kept, _ = _locate(first, columns, entry.name)
            used = [f"{first[at][0]}." for at in [*wanted, *kept.values()]]
            names = file.schema_arrow.names
            needed = [name for name in names if any(own.startswith(f"{name}.") for own in used)]
            parts = file.iter_batches(_ROWS_AT_ONCE, columns=needed, use_threads=False)
            yield from _batches(map(_flat, parts), columns, entry.name, first)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise WordvaneError(
                f"{entry.name} is a truncated or damaged Parquet file ({error}). Copy it again."
            ) from error
    pa.default_memory_pool().release_unused()


def _without_wide_integers(source: Any) -> Any:
    """Polars' 128-bit integers, which Arrow lacks, become text."""
    polars = sys.modules.get("polars")
    if not polars or not isinstance(source, polars.DataFrame | polars.Series):
        return source
    wide = [getattr(polars, name) for name in ("Int128", "UInt128") if hasattr(polars, name)]
    if isinstance(source, polars.DataFrame):
        return source.cast(dict.fromkeys(wide, polars.String))
    return source.cast(polars.String) if source.dtype in wide else source


def _as_array(cells: Any) -> Any:
    """A column that can be sliced by position."""
    if is_pandas(cells) or not is_column(cells):
        return list(cells) if isinstance(cells, tuple | range | set) else cells
    import pyarrow as pa

    array = pa.chunked_array(cells) if hasattr(cells, "__arrow_c_stream__") else pa.array(cells)
    is_unordered = pa.types.is_dictionary(array.type) and not array.type.ordered
    return decoded(array) if is_unordered else array


def _flat(rows: Any) -> Flat:
    """An Arrow table's or batch's columns, with nested ones under dotted names."""
    import pyarrow as pa

    table, flat = pa.table(rows), []
    for at, column in enumerate(table.schema):
        cells, notes = table.column(at), column.metadata or {}
        extension = getattr(column.type, "extension_name", "") or notes.get(b"ARROW:extension:name")
        if extension in ("pandas.period", "pandas.interval", b"pandas.period", b"pandas.interval"):
            flat.append(
                (column.name, table.select([at]).to_pandas(ignore_metadata=False).squeeze(1))
            )
        elif any(key.startswith(b"_PL_CATEGORICAL") for key in notes):
            flat.append((column.name, decoded(cells)))  # Its order is only that of first use.
        elif pa.types.is_struct(column.type):
            flat += _flat(table.select([at]).flatten())
        elif not column.name.startswith("__index_level_"):
            flat += _unnested(column.name, cells)
    return flat


def _unnested(name: Any, cells: Any) -> Flat:
    """A column, or the fields of the records in it, or in its lists."""
    if hasattr(cells, "num_chunks"):
        if not getattr(getattr(cells.type, "value_type", None), "num_fields", 0):
            return [(name, cells)]
        values = cells.to_pylist()
    elif isinstance(cells, list) or str(getattr(cells, "dtype", "")) == "object":
        values = cells
    else:
        return [(name, cells)]
    records = (
        record
        for cell in values
        for record in (cell if is_list(cell) else [cell])
        if record is not None
    )
    if not isinstance(first := next(records, None), Mapping):
        return [(name, cells)]
    keys = {k: 0 for r in chain([first], records) if isinstance(r, Mapping) for k in flattened(r)}
    values = list(values)
    return [(f"{name}.{key}", _Field(values, str(key))) for key in keys]


class _Field:
    """One field of a column of records. They may have thousands, so it is read only if sliced."""

    def __init__(self, records: list[Any], key: str) -> None:
        self._records, self._key = records, key

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, rows: slice) -> list[Any]:
        return [field(record, self._key) for record in self._records[rows]]


def _batches(
    parts: Iterable[Flat], columns: Columns, name: str, sample: Flat | None = None
) -> Iterator[Batch]:
    """If `sample` has every column, the parts may lack those that are not asked for."""
    places = None
    for part in parts:
        # pandas slices a series by its labels, and its array by position.
        flat: Flat = [(key, getattr(c, "array", c)) for pair in part for key, c in _unnested(*pair)]
        if len(sizes := {len(cells) for _, cells in flat}) > 1:
            raise WordvaneError(f"The columns {quoted(dict(flat))} differ in length.")
        size, own = max(sizes, default=0), [key for key, _ in flat]
        if places is None:
            names = [key for key, _ in sample or flat]
            places = _locate(sample or flat, columns, name)
        found: Any = [c for _, c in flat] if own == names else list(map(dict(flat).get, names))
        found = [[None] * size if cells is None else cells for cells in found]
        for start in range(0, size or 1, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            kept = {heading: found[at][rows] for heading, at in places.kept.items()}
            yield Batch([found[at][rows] for at in places.wanted], kept, places.unkept)


def _locate(flat: Flat, columns: Columns, name: str) -> Places:
    def sample(at: int) -> list[Any]:
        cells = decoded(flat[at][1][:ROWS_SAMPLED])
        if isinstance(cells, list):
            return cells
        if cells.type.num_fields or "binary" in str(cells.type):
            return [[]]
        return cells.to_pylist() if is_text_type(cells.type) else []

    return columns.locate(name, [heading for heading, _ in flat], sample)

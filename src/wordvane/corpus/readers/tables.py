"""Some columns of a table, wherever it is kept, a batch of rows at a time."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Any, NamedTuple

from wordvane.corpus.readers import csv_reader
from wordvane.corpus.readers.columns import Batch, batched, find_columns, no_such_column
from wordvane.corpus.readers.text_files import suffix, text_lines
from wordvane.errors import WordvaneError, quoted
from wordvane.io.archives import Entry
from wordvane.io.files import explained

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_ROWS_AT_ONCE = 4096


class Table(NamedTuple):
    name: str
    batches: Iterable[Batch]


def is_table(source: object) -> bool:
    """Whether this is a table or column of pandas, or of Arrow and whatever speaks it."""
    return _is_pandas(source) or any(
        hasattr(source, method) for method in ("__arrow_c_stream__", "__arrow_c_array__")
    )


def is_parquet(entry: Entry) -> bool:
    return entry.head.startswith((b"PAR1\x15", b"PAR1\x19"))


def is_table_file(entry: Entry) -> bool:
    return is_parquet(entry) or suffix(entry.name) in (".csv", ".tsv", *_JSON_SUFFIXES)


def from_file(entry: Entry, columns: list[Any], encoding: str) -> Table:
    if is_parquet(entry):
        return Table(entry.name, _parquet_batches(entry, columns))
    lines = text_lines(entry, encoding)
    start = entry.head[:4096].decode(encoding, "replace").lstrip("\ufeff \t\r\n")
    if start.startswith("{") or suffix(entry.name) in _JSON_SUFFIXES:
        return from_records(_json_records(lines, entry.name), columns, entry.name)
    return Table(entry.name, batched(csv_reader.read_cells(lines, columns, entry.name)))


def column_needed(entry: Entry, encoding: str) -> WordvaneError:
    """The error for a table that was given without a column, which lists its columns."""
    try:
        next(iter(from_file(entry, [None], encoding).batches), None)
    except WordvaneError as error:
        return error
    return no_such_column(entry.name, None, [])


def from_records(records: Iterable[Any], columns: list[Any], name: str = "the records") -> Table:
    """A table of mappings, of which any may lack a field."""

    def rows() -> Iterator[list[Any]]:
        unseen, fields = list(columns), dict[Any, None]()
        for number, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise WordvaneError(
                    f"A column was named, but in {name}, row {number:,} is {record!r:.40}, "
                    "which has no named fields."
                )
            if unseen:
                unseen = [column for column in unseen if column not in record]
                fields.update(dict.fromkeys(record) if len(fields) < 100 else {})
                if None in unseen:
                    break
            cells = map(record.get, columns)
            yield [
                None if isinstance(c, float | datetime) and c != c else c for c in cells
            ]  # NaN, NaT
        if unseen and fields:
            raise no_such_column(name, unseen[0], list(fields))

    return Table(name, batched(rows()))


def from_memory(source: Any, columns: list[Any]) -> Table:
    name = "the table"
    if isinstance(source, Mapping):
        chosen = [source[list(source)[at]] for at in find_columns(name, columns, list(source))]
        if len(set(map(len, chosen))) > 1:
            raise WordvaneError(f"The columns {quoted(columns)} differ in length.")
        return Table(name, _sliced(chosen))
    if _is_pandas(source) and source.ndim == 2:
        places = find_columns(name, columns or [None], list(source.columns))
        return Table(name, _sliced([source.iloc[:, at] for at in places]))
    import pyarrow as pa

    if not _is_pandas(source):
        if isinstance(source, pa.RecordBatchReader) or hasattr(source, "schema"):
            reader = pa.RecordBatchReader.from_stream(source)
            places = find_columns(name, columns or [None], reader.schema.names)
            parts = (_sliced([batch.column(at) for at in places]) for batch in reader)
            return Table(name, (batch for part in parts for batch in part))
        is_chunked = hasattr(source, "__arrow_c_stream__")
        source = pa.chunked_array(source) if is_chunked else pa.array(source)
    if columns:
        raise WordvaneError("This is one column already. Leave out column=, or pass its table.")
    return Table("the column", _sliced([source]))


def _is_pandas(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame | pandas.Series)


def _sliced(columns: Sequence[Any]) -> Iterator[Batch]:
    columns = [getattr(column, "array", column) for column in columns]  # pandas's, by position
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        yield [_values(column[start : start + _ROWS_AT_ONCE]) for column in columns]


def _values(column: Any) -> list[Any]:
    """Python values, with None for each kind of missing one, and Arrow's times in UTC."""
    import pyarrow as pa

    if not isinstance(column, pa.Array | pa.ChunkedArray):
        try:
            column = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError):  # mixed types
            missing = column.isna() if hasattr(column, "isna") else [False] * len(column)
            return [None if gone else value for value, gone in zip(column, missing, strict=True)]
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type):
        # NumPy makes datetimes many times as fast as Arrow does.
        times = column.cast(pa.timestamp("us"), safe=False)
        return times.to_numpy(zero_copy_only=False).tolist()
    return column.to_pylist()


def _parquet_batches(entry: Entry, columns: list[Any]) -> Iterator[Batch]:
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
            names = file.schema_arrow.names
            wanted = [names[at] for at in find_columns(entry.name, columns, names)]
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=wanted, use_threads=False):
                yield [_values(batch.column(name)) for name in wanted]
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise WordvaneError(
                f"{entry.name} is a truncated or damaged Parquet file ({error}). Copy it again."
            ) from error
    pa.default_memory_pool().release_unused()


def _json_records(lines: Iterable[str], name: str) -> Iterator[Any]:
    decode = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(lines, 1):
        if not (line := line.strip("\ufeff\x1a \t\n")):
            continue
        try:
            record = decode(line)
        except (ValueError, RecursionError) as error:
            raise WordvaneError(
                f"{name}, line {number}, is not a whole JSON object. JSON Lines has one on each "
                "line; `jq -c '.[]'` makes that from a JSON array."
            ) from error
        yield from record if isinstance(record, list) else [record]

"""Any table, whole and typed."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables import files, frames
from wordvane.inputs.tables.building import TableBuilder
from wordvane.inputs.tables.column_types import require_one_type
from wordvane.inputs.tables.columns import (
    Batch,
    Columns,
    as_names,
    find_column,
    is_position,
    matches,
)
from wordvane.inputs.tables.conditions import as_conditions, rows_meeting
from wordvane.inputs.tables.dates import checked_date_format
from wordvane.inputs.tables.header import checked_header
from wordvane.inputs.tables.kinds import is_column, is_frame
from wordvane.inputs.tables.records import read_records
from wordvane.io.decoding import checked_decoding
from wordvane.util.results import TabularResult

if TYPE_CHECKING:
    import pyarrow


def as_table(
    source: Any,
    *,
    columns: Sequence[Any] | None = None,
    text: Sequence[Any] | bool = (),
    header: bool | int | None = None,
    sheet: str | int | None = None,
    date_format: str | None = None,
    where: Any = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> "pyarrow.Table":
    """An Arrow table, with its header found and each column of one type.

    Args:
        source: The path of a CSV, TSV, Excel, Parquet, JSON or JSON Lines file, which may be
            compressed; a pandas, Polars or Arrow table; a list of mappings, or a mapping of
            columns; or any result that has rows.
        columns: Read only these, by name or by position from 1.
        text: The columns to leave as they are written, such as words and ids, or `True` for all.
        header: Whether a file has a header, or its row from 1. By default it is found.
        sheet: A workbook's sheet, by name or position.
        date_format: How dates are written, in the codes of `strptime`.
        where: Conditions on the rows, as in `Corpus.select`.

    >>> as_table({"n": ["1", "2.5"], "id": ["007", "12"]}).to_pydict()
    {'n': [1.0, 2.5], 'id': ['007', '12']}
    """
    conditions = as_conditions(where)
    chosen = [] if columns is None else as_names(columns)
    if isinstance(source, TabularResult):
        table = source.table
    else:
        named = [*chosen, *(condition.column for condition in conditions)] if chosen else []
        options = files.Options(checked_decoding(encoding, errors), checked_header(header), sheet)
        builder = TableBuilder(checked_date_format(date_format))
        for batch in _batches(source, Columns([], named, keep_all=not named), options):
            builder.add(batch.kept, len(next(iter(batch.kept.values()), ())))
        names = builder.names
        if not names:
            raise WordvaneError(f"The table has no rows or no named columns: {source!r:.60}.")
        raw = names if text is True else as_names(text or [])
        raw = [name for name in raw if is_position(name) or matches(name, names)]
        table = builder.finish([names[find_column(names, name)] for name in raw])
    if conditions:
        table = table.filter(rows_meeting(table, conditions))
    if chosen:
        table = table.select([find_column(table.column_names, name) for name in chosen])
        for field in table.schema:
            require_one_type(field)
    return table


def _batches(source: Any, columns: Columns, options: files.Options) -> Iterator[Batch]:
    if isinstance(source, str | os.PathLike):
        for entry in files.entries(source, options):
            yield from files.from_file(entry, columns, options).batches
    elif isinstance(source, Mapping) or is_frame(source):
        yield from frames.from_memory(source, columns).batches
    elif isinstance(source, Iterable) and not is_column(source):
        yield from read_records(source, columns, "the table")
    else:
        raise WordvaneError(
            f"A table comes from a path, a data frame or a list of mappings, not {source!r:.60}."
        )

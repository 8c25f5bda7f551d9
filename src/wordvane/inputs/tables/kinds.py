"""Telling a table or a column from other things, without importing the library that made it."""

import os
import sys
from collections.abc import Mapping

from wordvane.io.archives import Entry
from wordvane.io.decoding import suffix
from wordvane.util.results import TabularResult

WORKBOOKS = (".ods", ".xls", ".xlsb", ".xlsm", ".xlsx")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def is_table(source: object) -> bool:
    """Whether this is a table in memory: a data frame, a result of ours, or a list of mappings."""
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], Mapping)
    return isinstance(source, TabularResult) or is_frame(source)


def is_frame(source: object) -> bool:
    """Whether this is a table of pandas, or of Arrow or whatever speaks it, such as Polars."""
    if is_pandas(source):
        return source.ndim == 2  # type: ignore[attr-defined]
    return _speaks_arrow(source) and (hasattr(source, "schema") or hasattr(source, "columns"))


def is_column(source: object) -> bool:
    """Whether this is a series of pandas or Polars, or an Arrow array."""
    return (is_pandas(source) or _speaks_arrow(source)) and not is_frame(source)


def is_table_path(path: object) -> bool:
    """Whether a path is named like a table, compressed or not."""
    suffixes = (".csv", ".tsv", ".parquet", *JSON_SUFFIXES, *WORKBOOKS)
    return isinstance(path, str | os.PathLike) and suffix(os.fspath(path)) in suffixes


def is_parquet(entry: Entry) -> bool:
    return entry.head.startswith((b"PAR1\x15", b"PAR1\x19"))


def is_workbook(entry: Entry) -> bool:
    return suffix(entry.name) in WORKBOOKS


def is_pandas(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame | pandas.Series)


def _speaks_arrow(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")

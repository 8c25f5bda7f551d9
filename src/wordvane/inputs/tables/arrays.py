"""Cells from any source as Arrow arrays of a few plain types, and as Python's values."""

import re
from contextlib import suppress
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.kinds import is_column, is_pandas
from wordvane.util.arrays import Integers

TEXT_TYPES = ("string", "large_string", "string_view")

_BYTES = re.compile("binary|uuid")


def is_factor(column: Any) -> bool:
    """Whether an Arrow column holds codes for a dictionary of values."""
    return hasattr(column.type, "index_type")


def sliceable(cells: Any) -> Any:
    """A column that can be sliced by position. Those of Polars and its like come in Arrow."""
    if is_pandas(cells):
        return cells.array  # A series is sliced by its labels.
    if not is_column(cells):
        return list(cells) if isinstance(cells, tuple | range | set) else cells
    import pyarrow as pa

    # Arrow lacks these types of Polars, which would give it the objects' addresses.
    if str(getattr(cells, "dtype", "")) in ("Int128", "UInt128", "Object"):
        return cells.to_list()
    array = pa.chunked_array(cells) if hasattr(cells, "__arrow_c_stream__") else pa.array(cells)
    return decoded(array) if is_factor(array) and not array.type.ordered else array


def decoded(cells: Any) -> Any:
    """An Arrow array without dictionary codes or, if their types are mixed, a list of the cells."""
    array = _in_arrow(cells)
    is_coded = not isinstance(array, list) and is_factor(array)
    return _large(array.dictionary).take(array.indices) if is_coded else array


def column_values(column: Any) -> list[Any]:
    """A column's Python values, with None for each kind of missing one."""
    if isinstance(cells := decoded(sliceable(column)), list):
        return cells
    if str(cells.type) in ("binary", "large_binary", "binary_view"):
        try:
            cells = cells.cast("large_binary").cast("large_string")
        except ValueError as error:
            raise WordvaneError("A column holds bytes that are not UTF-8. Decode it.") from error
    return cells.to_pylist()


def levels(column: Any, name: str) -> tuple[list[Any], Integers]:
    """A column's distinct values in order, and each row's place among them, or -1 if missing.

    The order is a factor's own, and otherwise the sorted one.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        column = _in_arrow(column)
        if is_factor(column):
            values = column.dictionary.take(column.indices.unique().drop_null().sort())
        else:
            values = column.unique().drop_null().sort()
        codes = pc.index_in(decoded(column), _large(values)).fill_null(-1)
    except pa.ArrowException as error:
        raise WordvaneError(f"Column {name!r} holds {column.type}, which has no order.") from error
    return values.to_pylist(), codes.to_numpy().astype("int64")


def as_array(cells: Any) -> Any:
    """Cells in Arrow, where an empty string or NaN is null. Mixed or nested cells become text.

    Categories keep their dictionary, unless its order is only the sorted one.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    array = _in_arrow(cells)
    if not isinstance(array, list) and is_factor(array):
        values = _large(array.dictionary)
        is_scale = array.type.ordered and values.type in TEXT_TYPES
        is_simple = not (values.type.num_fields or values.null_count)
        if is_simple and (is_scale or not values.equals(values.sort())):
            return pa.DictionaryArray.from_arrays(array.indices.cast("int32"), values, ordered=True)
        array = decoded(array)
    if isinstance(array, list) or array.type.num_fields or _BYTES.search(str(array.type)):
        cells = array if isinstance(array, list) else array.to_pylist()
        array = pa.array(list(map(_text, cells)), pa.large_string())
    kind = array.type
    if pa.types.is_integer(kind):
        with suppress(pa.ArrowInvalid):
            return array.cast(pa.int64())
    if pa.types.is_floating(kind):
        # Through its shortest text, so that a float32's 0.2 is 0.2, and not 0.200000003.
        array = (array.cast(pa.string()) if kind == pa.float32() else array).cast(pa.float64())
        return pc.if_else(pc.is_finite(array), array, None)
    if kind in TEXT_TYPES or pa.types.is_decimal(kind) or pa.types.is_integer(kind):
        array = array.cast(pa.large_string())
        return pc.if_else(pc.equal(array, ""), None, array)
    if pa.types.is_timestamp(kind):
        return array.cast(pa.timestamp("us", kind.tz), safe=False)
    return array.cast(pa.date32()) if pa.types.is_date(kind) else array


def _in_arrow(cells: Any) -> Any:
    import pyarrow as pa

    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        cells = _without_periods(cells)
        try:
            cells = pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
            missing = cells.isna() if hasattr(cells, "isna") else [False] * len(cells)
            return [None if gone else cell for cell, gone in zip(cells, missing, strict=True)]
    if isinstance(cells, pa.ChunkedArray):
        chunks = list(map(_large, cells.chunks)) or [pa.array([], cells.type)]
        cells = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    return cells


def _without_periods(cells: Any) -> Any:
    """pandas' periods and intervals as the text that its CSV has, in their own order."""
    kind = getattr(cells, "dtype", None)
    inner = getattr(getattr(kind, "categories", None), "dtype", kind)
    if getattr(inner, "name", "").startswith(("period", "interval")):
        import pandas as pd

        return pd.Categorical(cells, ordered="interval" in str(inner)).rename_categories(str)
    return cells


def _large(array: Any) -> Any:
    """Arrow cannot take from the string views that Polars gives, or join 2 GB of plain strings."""
    return array.cast("large_string") if array.type in TEXT_TYPES else array


def _text(cell: Any) -> bytes | None:
    if cell is None or (isinstance(cell, float) and cell != cell):
        return None
    text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
    return text.encode(errors="replace")

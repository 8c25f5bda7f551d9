"""Cells from any source as Arrow columns of a few plain types, and back as plain data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.io.small_tables import as_number
from wordvane.util.arrays import Integers
from wordvane.util.results import Row

_MISSING = ("NA", "N/A", "#N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N")
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})(\.0*|,00?)?")
_CODE = re.compile(r"0[0-9]+|[0-9]{19,}")  # A number would lose its zeros or its last digits.
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d?\d?,\d{3}")


class TextCells(tuple[str, ...]):
    """Cells of a file without types, such as CSV, which may spell numbers, dates or booleans."""


def decoded(cells: Any) -> Any:
    """An Arrow array without dictionary codes or, if their types are mixed, a list of the cells."""
    import pyarrow as pa

    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        try:
            cells = pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError):
            missing = cells.isna() if hasattr(cells, "isna") else [False] * len(cells)
            return [None if gone else cell for cell, gone in zip(cells, missing, strict=True)]
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if not pa.types.is_dictionary(cells.type):
        return cells
    values = cells.dictionary  # Arrow cannot take from the string views that Polars gives.
    values = values.cast(pa.large_string()) if pa.types.is_string_view(values.type) else values
    return values.take(cells.indices)


def as_array(cells: Any) -> Any:
    """Cells in Arrow, where an empty string or NaN is null. Mixed or nested cells become text."""
    import pyarrow as pa
    import pyarrow.compute as pc

    array = decoded(cells)
    if isinstance(array, list) or pa.types.is_nested(array.type):
        values = array if isinstance(array, list) else array.to_pylist()
        texts = [None if v is None or v != v else str(v).encode(errors="replace") for v in values]
        array = pa.array(texts, pa.string())
    kind = array.type
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return array.cast(pa.int64())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        array = array.cast(pa.float64())
        return pc.if_else(pc.is_finite(array), array, None)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        array = array.cast(pa.string())
        return pc.if_else(pc.equal(array, ""), None, array)
    if pa.types.is_timestamp(kind):
        return array.cast(pa.timestamp("us", kind.tz), safe=False)
    return array


def joined(parts: Sequence[Any], name: str, is_text: bool) -> Any:
    """One column from its parts. If their types differ, or `is_text`, the values decide it."""
    import pyarrow as pa

    kinds = {part.type for part in parts if part.null_count < len(part)}
    if kinds == {pa.int64(), pa.float64()}:
        kinds = {pa.float64()}
    kind = next(iter(kinds)) if len(kinds) == 1 else pa.string()
    parts = [
        part.cast(kind, safe=False) if part.null_count < len(part) else pa.nulls(len(part), kind)
        for part in parts
    ]
    column = pa.chunked_array(parts, kind)
    if kind == pa.string() and (is_text or len(kinds) > 1):
        return inferred(column, name)
    if kind == pa.float64() and column.null_count:
        with suppress(pa.ArrowInvalid):  # pandas makes floats of integers beside a missing one.
            return column.cast(pa.int64())
    return column


def inferred(column: Any, name: str) -> Any:
    """A column of strings as numbers, booleans or dates, if all its cells spell such."""
    import pyarrow as pa

    texts, codes = levels(column, name)
    present = [text for text in texts if text not in _MISSING]
    if "NA" in texts and len(present) > 1 and all(re.fullmatch("[A-Z]{2}", t) for t in present):
        warn(
            f"In column {name!r}, 'NA' was read as a code like the others. If it marks missing "
            "values, leave those cells empty."
        )
        return column
    places = {text: at for at, text in enumerate(present)}
    rows = np.array([*(places.get(text, -1) for text in texts), -1])[codes]
    return pa.chunked_array([_typed(present, name).take(pa.array(rows, mask=rows < 0))])


def _typed(texts: list[str], name: str) -> Any:
    import pyarrow as pa

    strings = pa.array(texts, pa.string())
    if not texts or any(map(_CODE.fullmatch, texts)):
        return strings
    if all(map(_WHOLE.fullmatch, texts)):
        return pa.array([int(re.split("[.,]", text)[0]) for text in texts])
    if all(text.lower() in ("true", "false") for text in texts):
        return strings.cast(pa.bool_())
    if all(as_number(text) is not None for text in texts):
        commas = [text for text in texts if "," in text]
        if not commas or not all(map(_THOUSANDS_OR_DECIMALS.fullmatch, commas)):
            return pa.array(list(map(as_number, texts)))
        warn(
            f"Column {name!r} was kept as text, since the comma in {commas[0]!r} may mark "
            "thousands or decimals. Write numbers without commas."
        )
    for kind in pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"):
        with suppress(pa.ArrowInvalid):
            return strings.cast(kind)
    return strings


def levels(column: Any, name: str) -> tuple[list[Any], Integers]:
    """A column's distinct values in order, and each row's place among them, or -1 if missing."""
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        values = column.unique().drop_null().sort()
        codes = pc.index_in(column, values).fill_null(-1)
    except pa.ArrowException as error:
        raise WordvaneError(f"Column {name!r} holds {column.type}, which has no order.") from error
    return values.to_pylist(), codes.to_numpy().astype(np.int64)


def plain_rows(table: Any) -> list[Row]:
    """A table's rows in the types that JSON has, with dates as text."""
    rows = table.to_pylist() or [{} for _ in range(table.num_rows)]
    return [{name: plain_value(value) for name, value in row.items()} for row in rows]


def plain_value(value: Any) -> Any:
    return value if isinstance(value, str | int | float | None) else str(value)

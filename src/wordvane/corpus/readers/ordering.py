"""The numbers and times that order events."""

from contextlib import suppress
from datetime import date, datetime
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.building import explained_doubt
from wordvane.inputs.tables.cells import MISSING, PADDING
from wordvane.inputs.tables.column_types import Spelling
from wordvane.inputs.tables.dates import (
    dates_in_arrow,
    is_date,
    iso_dates,
    read_dates,
    read_time_of_day,
)
from wordvane.inputs.tables.numbers import Doubt, is_number, read_numbers


def order_keys(column: Any, name: str, spelling: Spelling) -> tuple[Any, Any]:
    """A number for each row that sorts as its value does, and whether the row has one."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.combine_chunks().indices
    elif column.type == pa.large_string():
        try:
            column = _values(column, spelling)
        except Doubt as doubt:
            raise WordvaneError(explained_doubt(doubt, column, name)) from None
    if not pa.types.is_floating(column.type):
        column = column.cast("int32" if column.type.bit_width == 32 else "int64")
    is_present = column.is_valid().to_numpy(zero_copy_only=False)
    return column.fill_null(0).to_numpy(zero_copy_only=False), is_present


def _values(column: Any, spelling: Spelling) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    column = pc.utf8_trim(column, PADDING)
    column = pc.if_else(pc.is_in(column, pa.array(["", *MISSING], column.type)), None, column)
    # Arrow reads the usual forms many times as fast as Python.
    for kind in () if spelling.date_format else (pa.int64(), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            column.slice(0, 8).cast(kind)
            return column.cast(kind)
    if not spelling.date_format and (dates := iso_dates(column)) is not None:
        return dates
    distinct = column.unique().drop_null()
    return _read(distinct.to_pylist(), spelling).take(pc.index_in(column, distinct))


def _read(texts: list[str], spelling: Spelling) -> Any:
    import pyarrow as pa

    if dates := read_dates(texts, spelling.date_format):
        return dates_in_arrow(dates, as_instants=True)
    if numbers := read_numbers(texts, points_are_decimal=not spelling.has_semicolons):
        return pa.array(numbers)
    clocks = [clock for clock in map(read_time_of_day, texts) if clock is not None]
    if len(clocks) == len(texts):
        moments: list[date] = [datetime.combine(date(2000, 1, 1), clock) for clock in clocks]
        return dates_in_arrow(moments, as_instants=True) if moments else pa.array([], pa.int64())
    for text in texts:
        if not (is_number(text) or read_time_of_day(text) or (is_date(text) and _is_real(text))):
            raise Doubt(
                text,
                "whose place in time is unclear. Write plain numbers, or dates such as "
                "2024-01-31 14:05:00, or give their form with date_format= (--date-format).",
            )
    other = next((text for text in texts if is_number(text) != is_number(texts[0])), texts[-1])
    raise Doubt(other, f"which cannot be put in order with {texts[0]!r}. Write all in one form.")


def _is_real(text: str) -> bool:
    with suppress(Doubt):
        return read_dates([text]) is not None
    return True

"""The numbers and times that order events."""

from contextlib import suppress
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import Doubt, is_number
from wordvane.inputs.tables.column_types import Spelling, explained_doubt, typed
from wordvane.inputs.tables.dates import read_dates


def order_keys(column: Any, name: str, spelling: Spelling) -> tuple[Any, Any]:
    """A number for each row that sorts as its value does, and whether the row has one."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        column = column.combine_chunks().indices
    elif column.type == pa.large_string():
        if pc.all(pc.match_substring_regex(column, r"^\d\d?:\d\d|^\D*$")).as_py():
            column = pc.replace_substring_regex(column, r"^(\d)", r"2000-01-01 \1")  # times of day
        try:
            column = typed(column, spelling._replace(is_order=True))
            if column.type == pa.large_string() and column.null_count < len(column):
                raise _unclear(column.unique().drop_null().to_pylist(), spelling.date_format)
        except Doubt as doubt:
            raise WordvaneError(explained_doubt(doubt, column, name)) from None
    if not pa.types.is_floating(column.type):
        narrow = pa.date32().id, pa.time32("s").id
        column = column.cast("int32" if column.type.id in narrow else "int64")
    is_present = column.is_valid().to_numpy(zero_copy_only=False)
    return column.fill_null(0).to_numpy(zero_copy_only=False), is_present


def _unclear(texts: list[str], date_format: str | None) -> Doubt:
    for text in texts:
        with suppress(Doubt):
            if not (is_number(text) or read_dates([text], date_format)):
                return Doubt(
                    text,
                    "whose place in time is unclear. Write plain numbers, or dates such as "
                    "2024-01-31 14:05:00, or give their form with date_format= (--date-format).",
                )
    other = next((text for text in texts if is_number(text) != is_number(texts[0])), texts[-1])
    return Doubt(other, f"which cannot be put in order with {texts[0]!r}. Write all in one form.")

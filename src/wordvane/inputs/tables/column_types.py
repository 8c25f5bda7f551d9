"""Giving a column one type, by all its cells, whatever it came in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import MISSING, PADDING, SPREADSHEET_ERRORS
from wordvane.inputs.tables.dates import by_format, dates_in_arrow, is_date, iso_dates, read_dates
from wordvane.inputs.tables.labels import commonest_spellings
from wordvane.inputs.tables.numbers import Doubt, are_codes, is_number, read_numbers

# The key under which a column's field says why it has no one type.
DOUBT = b"wordvane.doubt"

_LONGEST_LABEL = 1000  # bytes
_INFINITE = re.compile(r"(?i)[-+]?inf(inity)?")


class Spelling(NamedTuple):
    """What is known of how a column's cells are written."""

    is_text_file: bool = False  # whether gaps had to be spelled, as in CSV
    has_semicolons: bool = False
    date_format: str | None = None
    gaps: frozenset[str] = frozenset()  # the marks that stand among the table's numbers
    is_order: bool = False  # whether only the order counts, so that 007 is 7, and zones agree


def joined(parts: Sequence[Any]) -> Any:
    """One column from the parts that `as_array` gave. If their types differ, it is text."""
    import pyarrow as pa

    filled = [part for part in parts if part.null_count < len(part)]
    kinds = {part.type for part in filled}
    if kinds == {pa.int64(), pa.float64()}:
        with suppress(pa.ArrowInvalid):  # A long id has no exact float.
            return joined([part.cast(pa.float64()) for part in parts])
    kind = next(iter(kinds)) if len(kinds) == 1 else pa.large_string()
    parts = [p.cast(kind) if p.null_count < len(p) else pa.nulls(len(p), kind) for p in parts]
    column = pa.chunked_array(parts, kind)
    if pa.types.is_dictionary(kind):
        return pa.chunked_array([column.combine_chunks()])
    if kind == pa.float64() and column.null_count:
        with suppress(pa.ArrowInvalid):  # pandas makes floats of integers beside a missing one.
            return column.cast(pa.int64())
    return column


def typed(column: Any, spelling: Spelling) -> Any:
    """A column of text as numbers, booleans or dates if all its cells spell such, or as labels.

    Raises `Doubt` if the cells have two readings, or one is a spreadsheet's error.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    if (pc.max(pc.binary_length(column)).as_py() or 0) > _LONGEST_LABEL:
        return column
    distinct, counts = pc.value_counts(column.drop_null()).flatten()
    texts = pc.utf8_trim(distinct, PADDING)
    is_value = pc.invert(pc.is_in(texts, pa.array(["", *MISSING], texts.type)))
    values = _values(texts.filter(is_value), spelling)
    if values is None:
        marks = _marks_among_labels(texts.to_pylist(), column.null_count > 0, spelling)
        is_value = pc.invert(pc.is_in(texts, pa.array(["", *marks], texts.type)))
        labels = (each.filter(is_value).to_pylist() for each in (texts, counts))
        values = pa.array(commonest_spellings(*labels), texts.type)
    return pa.chunked_array([values]).take(pc.index_in(column, distinct.filter(is_value)))


def _values(array: Any, spelling: Spelling) -> Any:
    """Distinct texts as numbers, booleans or dates, or None."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not len(array):
        return array if spelling.is_text_file or spelling.is_order else None
    is_stated = spelling.date_format and by_format(array[0].as_py(), spelling.date_format)
    if not is_stated and pc.all(pc.match_substring_regex(array, r"^(0|-?[1-9]\d{0,17})$")).as_py():
        return array.cast(pa.int64())
    if not is_stated and (dates := iso_dates(array)) is not None:
        return dates
    texts = array.to_pylist()
    if all(text.lower() in ("true", "false") for text in texts):
        return array.cast(pa.bool_())
    if moments := read_dates(texts, spelling.date_format):
        return dates_in_arrow(moments, as_instants=spelling.is_order)
    finite = [text for text in texts if not _INFINITE.fullmatch(text)]
    numbers = read_numbers(finite, points_are_decimal=not spelling.has_semicolons)
    if numbers and (spelling.is_order or not are_codes(finite, numbers)):
        return pa.array(list(map(dict(zip(finite, numbers, strict=True)).get, texts)))
    if broken := next((text for text in texts if text in SPREADSHEET_ERRORS), None):
        raise Doubt(broken, "which is a spreadsheet's error. Mend that cell, or empty it.")
    return None


def _marks_among_labels(texts: list[str], has_empty: bool, spelling: Spelling) -> set[str]:
    """The marks that are gaps. NA may be North America, and None an answer."""
    if not spelling.is_text_file:
        return set()
    marks = MISSING.intersection(texts)
    labels = [text for text in texts if text not in marks]
    are_abbreviations = all(label.isupper() and len(label) > 1 for label in labels)
    kept = {"None", "NA"} if are_abbreviations or has_empty else {"None"}
    return set(marks - (kept - spelling.gaps))


def gap_marks(column: Any) -> set[str]:
    """The marks for gaps in a column of text that otherwise holds numbers."""
    import pyarrow as pa
    import pyarrow.compute as pc

    is_mark = pc.is_in(column, pa.array(MISSING, column.type))
    marks = column.filter(is_mark).unique().to_pylist()
    others = column.filter(pc.invert(is_mark)).drop_null()[:20].to_pylist() if marks else []
    return set(marks) if others and all(map(is_number, others)) else set()


def stray_cell(values: Sequence[Any]) -> str | None:
    """A text that is neither number nor date, among distinct values of which most are."""
    if not all(isinstance(value, str) for value in values):
        return None
    strays = [value for value in values if not (is_number(value) or is_date(value))]
    return strays[0] if strays and 3 * len(strays) <= len(values) else None


def require_one_type(field: Any) -> None:
    """Refuse to use a column that was left as text because its cells had no one reading."""
    if doubt := (field.metadata or {}).get(DOUBT):
        raise WordvaneError(doubt.decode())

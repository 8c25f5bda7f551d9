"""Gathering cells into a table in which each column has one type, whatever it came in."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from wordvane.inputs.tables import cells, dates
from wordvane.inputs.tables.arrays import as_array
from wordvane.inputs.tables.cells import MISSING, Doubt, SemicolonCells, TextCells, is_number
from wordvane.util.validation import require_memory

# The key under which a column's field says why it has no one type.
DOUBT = b"wordvane.doubt"

_LARGE = 1 << 28  # bytes. Arrow's plain strings end at 2 GB, and a resample may repeat rows.
_LONGEST_LABEL = 1000  # bytes


class Spelling(NamedTuple):
    """What is known of how a column's cells are written."""

    is_text_file: bool = False  # whether gaps had to be spelled, as in CSV
    has_semicolons: bool = False
    date_format: str | None = None
    gaps: frozenset[str] = frozenset()  # the marks that stand among the table's numbers
    is_order: bool = False  # whether only the order counts, so that 007 is 7, and zones agree
    blank_rows: int = 0  # whose empty cells do not show how a gap is written


class TableBuilder:
    """Takes batches of rows, which may lack some columns. Without any column, it needs no Arrow."""

    def __init__(self, date_format: str | None = None) -> None:
        self.rows = self._blank_rows = 0
        self._date_format = date_format
        self._parts: dict[str, list[tuple[int, Any]]] = {}
        self._kinds: dict[str, set[type]] = {}

    def add(self, columns: Mapping[str, Any], rows: int, blank_rows: int = 0) -> None:
        for name, column in columns.items():
            self._parts.setdefault(name, []).append((self.rows, as_array(column)))
            self._kinds.setdefault(name, set()).add(type(column))
        self.rows += rows
        self._blank_rows += blank_rows

    @property
    def names(self) -> list[str]:
        return list(self._parts)

    def column(self, name: str) -> Any:
        """A column as it came, before its text is typed."""
        import pyarrow as pa

        filled, end = [], 0
        for start, array in self._parts.get(name, ()):
            filled += [pa.nulls(start - end), array]
            end = start + len(array)
        return _joined(list(filter(len, [*filled, pa.nulls(self.rows - end)])))

    def spelling(self, name: str) -> Spelling:
        kinds = self._kinds.get(name, set())
        is_text_file = bool(kinds & {TextCells, SemicolonCells})
        found = Spelling(is_text_file, SemicolonCells in kinds, self._date_format)
        return found._replace(blank_rows=self._blank_rows)

    def finish(self, as_text: Collection[str] = (), as_written: bool = False) -> Any:
        """The Arrow table, or None if it would have no column.

        A column whose cells have no one reading stays text, and its field says why. `as_written`,
        labels keep their spellings, and only a text file's cells get types.
        """
        if not self._parts:
            return None
        import pyarrow as pa

        cure = "Keep only the columns that you need."
        require_memory(8 * self.rows * len(self._parts), f"A table of {self.rows:,} rows", cure)
        columns = {name: self.column(name) for name in self._parts}
        texts = [name for name, column in columns.items() if column.type == pa.large_string()]
        gaps = frozenset(mark for name in texts for mark in _gap_marks(columns[name]))
        doubts = {}
        for name, column in columns.items():
            try:
                if name in as_text:
                    column = column.cast(pa.large_string())
                elif name in texts and (self.spelling(name).is_text_file or not as_written):
                    found = typed(column, self.spelling(name)._replace(gaps=gaps))
                    if found.type != column.type:
                        column = found
                    elif not as_written:
                        column = _with_months_in_order(found)
            except Doubt as doubt:
                doubts[name] = {DOUBT: explained_doubt(doubt, column, name)}
            is_small = column.type == pa.large_string() and column.nbytes < _LARGE
            columns[name] = column.cast(pa.string()) if is_small else column
        fields = [pa.field(name, columns[name].type, metadata=doubts.get(name)) for name in columns]
        return pa.table(list(columns.values()), schema=pa.schema(fields))


def explained_doubt(doubt: Doubt, column: Any, name: str) -> str:
    row = column.index(doubt.text).as_py() + 1
    where = f"Column {name!r}, in row {row:,} of the data," if row else f"Column {name!r}"
    return f"{where} has {doubt.text!r:.60}, {doubt}"


def _joined(parts: Sequence[Any]) -> Any:
    """One column from the parts that `as_array` gave. If their types differ, it is text."""
    import pyarrow as pa

    filled = [part for part in parts if part.null_count < len(part)]
    kinds = {part.type for part in filled}
    if kinds == {pa.int64(), pa.float64()}:
        with suppress(pa.ArrowInvalid):  # A long id has no exact float.
            return _joined([part.cast(pa.float64()) for part in parts])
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
    texts = pc.utf8_trim(distinct, cells.PADDING)
    is_value = pc.invert(pc.is_in(texts, pa.array(["", *MISSING], texts.type)))
    values = _values(texts.filter(is_value), spelling)
    if values is None:
        has_empty = column.null_count > spelling.blank_rows
        marks = _marks_among_labels(texts.to_pylist(), has_empty, spelling)
        is_value = pc.invert(pc.is_in(texts, pa.array(["", *marks], texts.type)))
        labels = (each.filter(is_value).to_pylist() for each in (texts, counts))
        values = pa.array(cells.commonest_spellings(*labels), texts.type)
    return pa.chunked_array([values]).take(pc.index_in(column, distinct.filter(is_value)))


def _with_months_in_order(labels: Any) -> Any:
    """A column of labels, as a factor if they are named months."""
    import pyarrow as pa
    import pyarrow.compute as pc

    first = labels.drop_null()[:1].to_pylist()
    if not (first and len(first[0]) < 20 and dates.in_order_of_months(first)):
        return labels
    if not (months := dates.in_order_of_months(labels.unique().drop_null().to_pylist())):
        return labels
    values = pa.array(months, labels.type)
    codes = pc.index_in(labels, values).combine_chunks()
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, values, ordered=True)])


def _values(array: Any, spelling: Spelling) -> Any:
    """Distinct texts as numbers, booleans or dates, or None."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not len(array):
        return array if spelling.is_text_file or spelling.is_order else None
    is_stated = dates.by_format(array[0].as_py(), spelling.date_format)
    if not is_stated and pc.all(pc.match_substring_regex(array, r"^(0|-?[1-9]\d{0,17})$")).as_py():
        return array.cast(pa.int64())
    if not is_stated and (iso := _iso_dates(array)) is not None:
        return iso
    texts = array.to_pylist()
    if all(text.lower() in ("true", "false") for text in texts):
        return array.cast(pa.bool_())
    if moments := dates.read_dates(texts, spelling.date_format):
        return _dates_in_arrow(moments, as_instants=spelling.is_order)
    finite = [text for text in texts if not re.fullmatch("(?i)[-+]?inf(inity)?", text)]
    numbers = cells.read_numbers(finite, points_are_decimal=not spelling.has_semicolons)
    if numbers and (spelling.is_order or not cells.are_codes(finite, numbers)):
        return pa.array(list(map(dict(zip(finite, numbers, strict=True)).get, texts)))
    if broken := next((text for text in texts if text in cells.SPREADSHEET_ERRORS), None):
        raise Doubt(broken, "which is a spreadsheet's error. Mend that cell, or empty it.")
    return None


def _marks_among_labels(texts: list[str], has_empty: bool, spelling: Spelling) -> set[str]:
    """The marks that are gaps. NA may be North America, and None an answer."""
    if not spelling.is_text_file:
        return set()
    marks = cells.NO_TEXT.intersection(texts)
    labels = [text for text in texts if text not in MISSING]
    are_abbreviations = all(label.isupper() and len(label) > 1 for label in labels)
    kept = {"NA"} if are_abbreviations or has_empty else set()
    return set(marks - (kept - spelling.gaps))


def _gap_marks(column: Any) -> set[str]:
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
    strays = [value for value in values if not (is_number(value) or dates.is_date(value))]
    return strays[0] if strays and 3 * len(strays) <= len(values) else None


def _iso_dates(texts: Any) -> Any:
    """ISO 8601 with no zone, or in UTC, which Arrow reads many times as fast. Otherwise None."""
    import pyarrow as pa
    import pyarrow.compute as pc

    is_utc = pc.all(pc.match_substring_regex(texts, r"(Z|\+00:?00)$")).as_py()
    for kind in pa.date32(), pa.timestamp("us", "UTC" if is_utc else None):
        with suppress(pa.ArrowInvalid):
            texts.slice(0, 8).cast(kind)  # Arrow finds a failure only after trying every cell.
            return texts.cast(kind)
    return None


def _dates_in_arrow(moments: list[Any], as_instants: bool) -> Any:
    """Times keep their zone if all have the same. If zones differ, each keeps its own clock.

    So a time stays in its own day and year. `as_instants`, they are kept in their true order.
    """
    import pyarrow as pa

    offsets = {each.utcoffset() for each in moments if isinstance(each, datetime)}
    if len(offsets) > 1 and not as_instants:
        return pa.array([each.replace(tzinfo=None) for each in moments])
    if len(offsets) > 1 and None in offsets:
        naive = next(each for each in moments if not each.tzinfo)
        raise Doubt(str(naive), "which cannot be put in order with the times that have a zone.")
    if offsets - {None}:
        zone = "UTC" if len(offsets) > 1 or not any(offsets) else moments[0].isoformat()[-6:]
        return pa.array([each.astimezone(UTC) for each in moments]).cast(pa.timestamp("us", zone))
    return pa.array(moments)

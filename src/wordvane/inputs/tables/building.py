"""Gathering batches of cells into a typed table. Arrow is imported only if there are any."""

from collections.abc import Collection, Mapping
from typing import Any

from wordvane.inputs.tables.arrays import as_array
from wordvane.inputs.tables.cells import SemicolonCells, TextCells
from wordvane.inputs.tables.column_types import DOUBT, Spelling, gap_marks, joined, typed
from wordvane.inputs.tables.numbers import Doubt
from wordvane.util.validation import require_memory

_LARGE = 1 << 28  # bytes. Arrow's plain strings end at 2 GB, and a resample may repeat rows.


class TableBuilder:
    """Takes batches of rows, each of which may lack some of the columns."""

    def __init__(self, date_format: str | None = None) -> None:
        self.rows = 0
        self._date_format = date_format
        self._parts: dict[str, list[tuple[int, Any]]] = {}
        self._kinds: dict[str, set[type]] = {}

    def add(self, columns: Mapping[str, Any], rows: int) -> None:
        for name, cells in columns.items():
            self._parts.setdefault(name, []).append((self.rows, as_array(cells)))
            self._kinds.setdefault(name, set()).add(type(cells))
        self.rows += rows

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
        return joined(list(filter(len, [*filled, pa.nulls(self.rows - end)])))

    def spelling(self, name: str) -> Spelling:
        kinds = self._kinds.get(name, set())
        is_text_file = bool(kinds & {TextCells, SemicolonCells})
        return Spelling(is_text_file, SemicolonCells in kinds, self._date_format)

    def finish(self, as_text: Collection[str] = ()) -> Any:
        """The Arrow table, or None if it would have no column.

        A column whose cells have no one reading stays text, and its field says why.
        """
        if not self._parts:
            return None
        import pyarrow as pa

        cure = "Keep only the columns that you need."
        require_memory(8 * self.rows * len(self._parts), f"A table of {self.rows:,} rows", cure)
        columns = {name: self.column(name) for name in self._parts}
        texts = [name for name, column in columns.items() if column.type == pa.large_string()]
        gaps = frozenset(mark for name in texts for mark in gap_marks(columns[name]))
        doubts = {}
        for name, column in columns.items():
            try:
                if name in as_text:
                    column = column.cast(pa.large_string())
                elif name in texts:
                    column = typed(column, self.spelling(name)._replace(gaps=gaps))
            except Doubt as doubt:
                doubts[name] = {DOUBT: explained_doubt(doubt, column, name)}
            is_small = column.type == pa.large_string() and column.nbytes < _LARGE
            columns[name] = column.cast(pa.string()) if is_small else column
        fields = [pa.field(name, columns[name].type, metadata=doubts.get(name)) for name in columns]
        return pa.table(list(columns.values()), schema=pa.schema(fields))


def explained_doubt(doubt: Doubt, column: Any, name: str) -> str:
    import pyarrow.compute as pc

    row = pc.index(column, doubt.text).as_py() + 1
    where = f"Column {name!r}, in row {row:,} of the data," if row else f"Column {name!r}"
    return f"{where} has {doubt.text!r:.60}, {doubt}"

"""Any table, whole: typed by `as_table`, or as text by `read_cells`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.tables import files, records
from wordvane.inputs.tables.arrays import column_values
from wordvane.inputs.tables.cells import PADDING, cell_text, counts_up, is_word
from wordvane.inputs.tables.column_types import TableBuilder
from wordvane.inputs.tables.columns import (
    Batch,
    Columns,
    as_names,
    find_column,
    is_position,
    matches,
)
from wordvane.inputs.tables.conditions import as_conditions, column_of, rows_meeting
from wordvane.inputs.tables.dates import checked_date_format
from wordvane.inputs.tables.delimited import Row, find_layout, parsed_rows
from wordvane.inputs.tables.frames import from_memory, read_parquet
from wordvane.inputs.tables.header import LINES_SAMPLED, Sought, cell_at, checked_header, extent
from wordvane.inputs.tables.kinds import is_column, is_frame, is_parquet, is_workbook
from wordvane.inputs.tables.sheets import Sheet, as_sheet, rows_above_totals
from wordvane.inputs.tables.workbooks import read_sheet
from wordvane.io.archives import Entry
from wordvane.io.decoding import Decoding, checked_decoding, suffix, text_lines
from wordvane.util.results import TabularResult

if TYPE_CHECKING:
    import pyarrow

_ALL = Columns([], keep_all=True)
# A hash with no space after it begins a word, such as #metoo. Another mark begins a comment
# unless a separator and a cell follow it. Fences and rules come with Markdown.
_COMMENT = re.compile(
    r' *"?(#+ |#$|#{5}|(%+ |//|-- )(?!.*[\t,;|]\S))|```\w* *$|[ |:+]*(---|===)[-= |:+]*$'
)
_GUARDED = re.compile(r"^'(?=[=+@-])")  # --csv writes this quotation mark, against formulas


def as_table(
    source: Any,
    *,
    columns: Sequence[Any] | None = None,
    text: Sequence[Any] | bool = (),
    as_written: bool = False,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    date_format: str | None = None,
    where: Any = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> "pyarrow.Table":
    """An Arrow table, from a file, a data frame, mappings, or any result that has rows.

    Only the `columns` are read, if any are named. Those in `text`, or all if it is `True`, stay as
    they are written, and each of the others gets one type. `as_written` keeps blank rows and every
    label's spelling, so that the table can be joined to its source. Other options are `Corpus`'s.

    >>> as_table({"n": ["1", "2.5"], "id": ["007", "12"]}).to_pydict()
    {'n': [1.0, 2.5], 'id': ['007', '12']}
    """
    conditions = as_conditions(where)
    chosen = [] if columns is None else as_names(columns)
    if isinstance(source, TabularResult):
        table = source.table
    else:
        needed = Columns([], [*chosen, *(each.column for each in conditions)]) if chosen else _ALL
        needed = needed._replace(keep_blank_rows=as_written)
        options = files.Options(checked_decoding(encoding, errors), checked_header(header), sheet)
        builder = TableBuilder(checked_date_format(date_format))
        for batch in _batches(source, needed, options):
            builder.add(batch.kept, len(next(iter(batch.kept.values()), ())), batch.blank_rows)
        if not (names := builder.names):
            raise WordvaneError(f"The table has no rows or no named columns: {source!r:.60}.")
        raw = names if text is True else as_names(text or [])
        raw = [name for name in raw if is_position(name) or matches(name, names)]
        table = builder.finish([names[find_column(names, name)] for name in raw], as_written)
    if conditions:
        table = table.filter(rows_meeting(table, conditions))
    for name in chosen:
        column_of(table, name)  # which refuses one that has no one type
    return table.select([find_column(table.column_names, n) for n in chosen]) if chosen else table


def _batches(source: Any, columns: Columns, options: files.Options) -> Iterator[Batch]:
    if isinstance(source, str | os.PathLike):
        for entry in files.tables_at(source, options):
            yield from files.from_file(entry, columns, options).batches
    elif isinstance(source, Mapping) or is_frame(source):
        yield from from_memory(source, columns).batches
    elif isinstance(source, Iterable) and not is_column(source):
        yield from records.read_records(source, columns, "the table")
    else:
        raise WordvaneError(f"Give a path, a data frame or a list of mappings, not {source!r:.60}.")


class Line(NamedTuple):
    """A row's cells, and the number of the line on which it starts."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return cell_at(self.cells, column)


class Cells(NamedTuple):
    """A table's text. Rows may differ in length, and have no empty cells at their end."""

    name: str  # for messages
    header: list[str] | None
    rows: list[Line]
    titles: Sequence[Line] = ()

    @property
    def columns(self) -> list[list[str]]:
        """Each column's cells, as far as the header or any row reaches."""
        width = max(map(len, [self.header or (), *(row.cells for row in self.rows)]))
        return [[row.cell(at) for row in self.rows] for at in range(width)]

    def heading(self, column: int) -> str:
        return cell_at(self.header or [], column)

    def place(self, column: str | int) -> int:
        """The index of a column, given by its name or its position from 1."""
        names = [self.heading(at) or str(at + 1) for at in range(len(self.columns))]
        return find_column(names, column, self.name)

    def under_first_row(self) -> "Cells":
        """The table with its first row for a header, which files that were joined repeat."""
        header = self.rows[0].cells
        if not (rows := [row for row in self.rows if row.cells != header]):
            raise WordvaneError(f"{self.name} has no rows under its header.")
        return self._replace(header=header, rows=rows)

    def malformed(self, row: Line, wanted: str) -> WordvaneError:
        return WordvaneError(
            f"{self.name}, line {row.number}, must hold {wanted}, not "
            f"{' | '.join(row.cells)[:80]!r}. Correct the line, or begin it with '# '."
        )


def read_cells(
    source: Any,
    *,
    headings: Sequence[str] = (),
    encoding: str | None = None,
    spaces: bool = False,
    width: int = 2,
) -> Cells:
    """A small table or a list of rows as text, without comments, blanks, totals and row numbers.

    Nothing is typed, so `007` and `NA` stay words, and a text file needs no Arrow. The header is a
    row near the top that matches all the regular expressions in `headings`, or else one that shows
    itself, as words above numbers do. `spaces` and `width` are as in `find_layout`.
    """
    sought = Sought(headings=headings)
    if is_frame(source):
        return _from_batches("the table", from_memory(source, _ALL).batches)
    if not isinstance(source, str | os.PathLike):
        rows = source.rows() if isinstance(source, TabularResult) else source
        return _from_values("the table", rows, sought)
    options = files.Options(checked_decoding(encoding or "utf-8"))
    entries = files.tables_at(source, options)
    found = [_from_file(entry, options.decoding, sought, spaces, width) for entry in entries]
    if len({tuple(each.header or ()) for each in found}) != 1:
        raise WordvaneError(f"{source} must hold one table, or files with the same columns.")
    return found[0]._replace(rows=[row for each in found for row in each.rows])


def _from_file(entry: Entry, decoding: Decoding, sought: Sought, spaces: bool, width: int) -> Cells:
    name = entry.name
    if is_parquet(entry):
        return _from_batches(name, read_parquet(entry, _ALL))
    if is_workbook(entry):
        return _from_sheet(read_sheet(entry, None, sought))
    text = "".join(text_lines(entry, decoding))
    if (value := records.parse_json(name, text)) is not None:
        return _from_values(name, records.unwrapped(value), sought)
    lines = ["" if _COMMENT.match(line) else line for line in text.split("\n")]
    lines = [re.sub(r"^\|(.+)\| *$", r"\1", line) + "\n" for line in lines]  # a Markdown table
    # A semicolon begins a comment, unless it is the file's separator.
    if all(line.startswith(";") for line in lines if ";" in line):
        lines = ["\n" if re.match(r";[;\s]", line) else line for line in lines]
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    opening = lines[: first + LINES_SAMPLED]
    layout = find_layout(opening, spaces=spaces, width=width, headings=sought.headings)
    is_word_above = layout.header and (layout.is_named or layout.has_figures)
    if is_word_above and layout.width == 1 and suffix(name) == ".txt":
        warn(f"{name}: {quoted(layout.header or ())} was taken for a heading.")
    # A list of single words may go on with commas.
    separator = layout.separator if layout.separator in f"{text} " else ","
    rows = parsed_rows(lines, layout.skip, separator, max(layout.width, 2), name)
    return _from_sheet(Sheet(name, layout, rows))


def _from_batches(name: str, batches: Iterable[Batch]) -> Cells:
    rows = [
        dict(zip(batch.kept, row, strict=True))
        for batch in batches
        for row in zip(*map(column_values, batch.kept.values()), strict=True)
    ]
    return _from_values(name, rows, Sought())


def _from_values(name: str, value: Any, sought: Sought) -> Cells:
    """Records, a list of rows or of cells, or a mapping from each key to one cell."""
    if isinstance(value, Mapping):
        value, sought = list(value.items()), Sought(False)
    if not isinstance(value, list | tuple):
        value = sorted(value, key=str) if isinstance(value, set) else [value]
    if value and all(isinstance(each, Mapping) for each in value):
        flat = list(map(records.flattened, value))
        keys = list(dict.fromkeys(key for record in flat for key in record))
        lines = _lines(enumerate(([cell_text(each.get(k)) for k in keys] for each in flat), 1))
        return _without_row_numbers(Cells(name, list(map(str, keys)), lines))
    if not any(isinstance(each, list | tuple | dict) for each in value):
        return Cells(name, None, _lines(enumerate(([cell_text(each)] for each in value), 1)))
    rows = [each if isinstance(each, list | tuple) else [each] for each in value]
    if nested := [cell for row in rows for cell in row if isinstance(cell, list | tuple | dict)]:
        raise WordvaneError(f"{name} is nested too deeply for a list or table: {nested[0]!r:.60}.")
    return _from_sheet(as_sheet(name, [list(map(cell_text, row)) for row in rows], sought), False)


def _lines(rows: Iterable[Row]) -> list[Line]:
    plain = ((n, [_GUARDED.sub("", cell.strip(PADDING)) for cell in cells]) for n, cells in rows)
    return [Line(number, cells[: extent(cells)]) for number, cells in plain if any(cells)]


def _from_sheet(sheet: Sheet, has_totals: bool = True) -> Cells:
    sheet.warn_if_guessed()
    header = (names := sheet.layout.header) and names[: extent(names)]
    # Files that were joined end to end repeat their header.
    rows = [line for line in _lines(sheet.rows) if line.cells != header or len(line.cells) == 1]
    rows = rows[: rows_above_totals(rows, sheet.name)] if has_totals else rows
    titles = _lines(enumerate(sheet.layout.titles, 1))
    return _without_row_numbers(Cells(sheet.name, header, rows, titles))


def _without_row_numbers(table: Cells) -> Cells:
    """A table without a first column of numbers that has no heading, as R and pandas write."""
    first = [row.cells[0] for row in table.rows]
    heading, *names = table.header or ["?"]
    if heading not in ("", "Unnamed: 0") or not first or not all(map(str.isdigit, first)):
        return table
    # Beside nothing but numbers, they may be the ids of items.
    has_words = any(is_word(cell) for row in table.rows for cell in row.cells[1:])
    if not (has_words or (counts_up(first) and (len(names) > 1 or names in (["0"], ["x"])))):
        return table
    return table._replace(header=names, rows=_lines((n, cells[1:]) for n, cells in table.rows))

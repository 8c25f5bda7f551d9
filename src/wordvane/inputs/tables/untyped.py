"""Small tables as text, the way people type them and spreadsheets save them.

Nothing is typed, so words such as `007` and `NA` stay as they are. Text files need no Arrow.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables import files, frames, json_files
from wordvane.inputs.tables.cells import PADDING, cell_text, counts_up, is_figure, is_gap
from wordvane.inputs.tables.columns import Columns, Table, find_column
from wordvane.inputs.tables.delimited import parsed_rows
from wordvane.inputs.tables.header import Sought, extent
from wordvane.inputs.tables.kinds import is_frame, is_workbook
from wordvane.inputs.tables.layout import LINES_SAMPLED, find_layout, parser
from wordvane.inputs.tables.records import flattened
from wordvane.inputs.tables.rows import Row, Sheet, as_sheet, warn_if_guessed, without_totals
from wordvane.inputs.tables.workbooks import read_sheet
from wordvane.io.archives import Entry
from wordvane.io.decoding import checked_decoding, text_lines
from wordvane.util.results import TabularResult

# A hash with no space after it begins a word, such as #metoo. Fences and rules come with Markdown.
_COMMENT = re.compile(r' *"?(#+ |#$|#{5}|%+ |//[^\t,;]|-- )|```\w* *$|[ |:+]*(---|===)[-= |:+]*$')
_GUARDED = re.compile(r"^'(?=[=+@-])")  # --csv writes this quotation mark, against formulas


class Line(NamedTuple):
    """A row's cells, and the number of the line on which it starts."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """A cell's text, which is empty beyond the row's end."""
        return self.cells[column] if column < len(self.cells) else ""


class Cells(NamedTuple):
    """A table's text. Rows may differ in length, and have no empty cells at their end."""

    name: str  # for messages
    header: list[str] | None
    rows: list[Line]
    titles: Sequence[Line] = ()
    is_certain: bool = False  # whether the header is known from the format, and not inferred

    @property
    def columns(self) -> list[list[str]]:
        """Each column's cells, as far as the header or any row reaches."""
        width = max(map(len, [self.header or (), *(row.cells for row in self.rows)]))
        return [[row.cell(at) for row in self.rows] for at in range(width)]

    def heading(self, column: int) -> str:
        return Line(0, self.header or []).cell(column)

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
    encoding: str | None = "utf-8",
    spaces: bool = False,
    width: int = 2,
) -> Cells:
    """Any small table as text, without comments, blank rows, totals and row numbers.

    Args:
        source: A path, a table in memory, or a list of rows.
        headings: Regular expressions, which a row near the top must all match to be the header.
            Failing that, there is a header only on evidence, such as words above numbers.
        spaces: Whether white space may separate cells.
        width: The cells that a row should have, which guides the choice of separator.
    """
    sought = Sought(headings=headings)
    if isinstance(source, TabularResult):
        return _from_values(source.rows(), "the result", sought)
    if is_frame(source):
        return _from_batches(frames.from_memory(source, Columns([], keep_all=True)))
    if not isinstance(source, str | os.PathLike):
        return _from_values(source, "the table", sought)
    options = files.Options(checked_decoding(encoding or "utf-8", "strict"))
    found = [_from_file(e, options, sought, spaces, width) for e in files.entries(source, options)]
    if len({tuple(each.header or ()) for each in found}) != 1:
        raise WordvaneError(f"{source} must hold one table, or files with the same columns.")
    return found[0]._replace(rows=[row for each in found for row in each.rows])


def _from_file(
    entry: Entry, options: files.Options, sought: Sought, spaces: bool, width: int
) -> Cells:
    name = entry.name
    if frames.is_parquet(entry):
        return _from_batches(files.from_file(entry, Columns([], keep_all=True), options))
    if is_workbook(entry):
        return _from_sheet(read_sheet(entry, None, sought))
    text = "".join(text_lines(entry, options.decoding))
    if (value := json_files.parse_json(name, text)) is not None:
        return _from_values(json_files.unwrapped(value), name, sought)
    written = text.split("\n")
    lines = ["" if _COMMENT.match(line) else line for line in written]
    lines = [re.sub(r"^\|(.+)\| *$", r"\1", line) for line in lines]  # a Markdown table
    # A semicolon begins a comment, unless it is the file's separator.
    if all(line.startswith(";") for line in lines if ";" in line):
        lines = ["" if re.match(";[; ]|;$", line) else line for line in lines]
    first = next((at for at, line in enumerate(lines) if line), 0)
    opening = lines[: first + LINES_SAMPLED]
    layout = find_layout(opening, headings=sought.headings, spaces=spaces, width=width)
    separator = layout.separator if layout.separator in text or layout.separator == " " else ","
    start = layout.skip if layout.header or layout.skip > first else 0
    # A row of the table may begin like a comment. Only "# " sets aside one that has no figure.
    for at in range(start, len(lines)) if layout.width > 1 and separator != " " else ():
        row: list[str] = [] if lines[at] else next(parser([written[at]], separator), [])
        is_prose = at > first and written[at].startswith(("% ", "-- "))
        if len(row) == layout.width and (is_prose or any(map(is_figure, row[1:]))):
            lines[at] = written[at]
    numbered = ((number, f"{line}\n") for number, line in enumerate(lines, 1))
    rows = list(parsed_rows(numbered, separator, max(layout.width, 2), name))
    titles = [row for row in rows if row[0] <= min(start, layout.found.start)]
    body = [row for row in rows if row[0] > start]
    return _from_sheet(Sheet(name, layout.found, layout.rows, body, separator, titles))


def _from_batches(table: Table) -> Cells:
    records = [
        dict(zip(batch.kept, row, strict=True))
        for batch in table.batches
        for row in zip(*map(frames.column_values, batch.kept.values()), strict=True)
    ]
    return _from_values(records, table.name, Sought())


def _from_values(value: Any, name: str, sought: Sought) -> Cells:
    """Records, a list of rows or of cells, or a mapping from each key to one cell."""
    if isinstance(value, Mapping):
        value, sought = list(value.items()), Sought(False)
    if not isinstance(value, list | tuple):
        value = sorted(value, key=str) if isinstance(value, set) else [value]
    if value and all(isinstance(each, Mapping) for each in value):
        records = list(map(flattened, value))
        keys = list(dict.fromkeys(key for record in records for key in record))
        lines = _lines(enumerate(([cell_text(r.get(key)) for key in keys] for r in records), 1))
        return _without_row_numbers(Cells(name, list(map(str, keys)), lines, is_certain=True))
    rows = [each if isinstance(each, list | tuple) else [each] for each in value]
    if nested := [cell for row in rows for cell in row if isinstance(cell, list | tuple | dict)]:
        raise WordvaneError(
            f"{name} is nested too deeply for a list or table: {nested[0]!r:.60}. "
            'Save one list, such as ["cat", "dog"].'
        )
    is_flat = not any(isinstance(each, list | tuple) for each in value)
    texts = [list(map(cell_text, row)) for row in rows]
    return _from_sheet(as_sheet(name, texts, Sought(False) if is_flat else sought), False)


def _lines(rows: Iterable[Row]) -> list[Line]:
    plain = ((n, [_GUARDED.sub("", cell.strip(PADDING)) for cell in cells]) for n, cells in rows)
    return [Line(number, cells[: extent(cells)]) for number, cells in plain if any(cells)]


def _from_sheet(sheet: Sheet, has_totals: bool = True) -> Cells:
    warn_if_guessed(sheet.header, sheet.name)
    header = (names := sheet.header.names) and names[: extent(names)]
    # Files that were joined end to end repeat their header.
    body = [line for line in _lines(sheet.rows) if line.cells != header or len(line.cells) == 1]
    if has_totals:
        body = list(map(Line._make, without_totals(body, sheet.name, summed=body)))
    return _without_row_numbers(Cells(sheet.name, header, body, _lines(sheet.titles)))


def _without_row_numbers(table: Cells) -> Cells:
    """A table without a first column of numbers that has no heading, as R and pandas write."""
    first = [row.cells[0] for row in table.rows]
    heading, *names = table.header or ["?"]
    if heading not in ("", "Unnamed: 0") or not first or not all(map(str.isdigit, first)):
        return table
    # Beside nothing but numbers, they may be the ids of items.
    are_figures = all(is_figure(c) or is_gap(c) for row in table.rows for c in row.cells[1:])
    if are_figures and not (counts_up(first) and (len(names) > 1 or names in (["0"], ["x"]))):
        return table
    rows = _lines((number, cells[1:]) for number, cells in table.rows)
    return table._replace(header=names, rows=rows, is_certain=True)

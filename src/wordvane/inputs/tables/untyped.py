"""Small tables as text, the way people type them and spreadsheets save them.

Nothing is typed, so words such as `007` and `NA` stay as they are. Text files need no Arrow.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables import files, frames, json_files
from wordvane.inputs.tables.cells import PADDING, counts_up, is_figure, is_gap
from wordvane.inputs.tables.columns import Columns, Table, find_column
from wordvane.inputs.tables.delimited import parsed_rows
from wordvane.inputs.tables.header import Header, Sought, checked_header, extent, find_header
from wordvane.inputs.tables.kinds import is_column, is_frame, is_workbook
from wordvane.inputs.tables.layout import LINES_SAMPLED, find_layout, long_cells, parser
from wordvane.inputs.tables.records import flattened
from wordvane.inputs.tables.rows import Row, warn_if_guessed, without_totals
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

    def index(self, column: Any) -> int:  # type: ignore[override]
        """The place of a column, given by its name or its position from 1."""
        width = max((len(row.cells) for row in self.rows), default=0)
        names = self.header or [str(at + 1) for at in range(width)]
        return find_column([*names, *[""] * (width - len(names))], column, self.name)

    def column(self, column: Any) -> list[str]:
        at = self.index(column)
        return [row.cell(at) for row in self.rows]


def read_cells(
    source: Any,
    *,
    headings: Sequence[str] = (),
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = "utf-8",
    spaces: bool = False,
    width: int = 2,
) -> Cells:
    """Any small table as text, without comments, blank rows, totals and row numbers.

    Args:
        source: What `as_table` takes, a lone column, or a list of rows.
        headings: Regular expressions, which a row near the top must all match to be the header.
            Failing that, there is a header only on evidence, such as words above numbers.
        header: Whether there is a header, or its row from 1.
        spaces: Whether white space may separate cells.
        width: The cells that a row should have, which guides the choice of separator.
    """
    sought = Sought(checked_header(header), (), headings)
    if not isinstance(source, str | os.PathLike):
        return _from_memory(source, "the table", sought)
    options = files.Options(checked_decoding(encoding or "utf-8", "strict"), header, sheet)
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
        name, cells, found = read_sheet(entry, options.sheet, sought)
        return _parted(name, list(enumerate(cells, 1)), found.names, found)
    text = "".join(text_lines(entry, options.decoding))
    if (value := json_files.parse_json(name, text)) is not None:
        return _from_values(json_files.unwrapped(value), name, sought)
    written = text.split("\n")
    lines = ["" if _COMMENT.match(line) else line for line in written]
    lines = [re.sub(r"^\|(.+)\| *$", r"\1", line) for line in lines]  # a Markdown table
    # A semicolon begins a comment, unless it is the file's separator.
    if all(line.startswith(";") for line in lines if ";" in line):
        lines = ["" if re.match(";[; ]|;$", line) else line for line in lines]
    blank = next((at for at, line in enumerate(lines) if line), 0)
    layout = find_layout(
        lines[: blank + LINES_SAMPLED],
        headings=sought.headings,
        header=sought.header,
        spaces=spaces,
        width=width,
    )
    lines[0] = "" if re.match(r'(?i)"?sep=."?\s*$', lines[0]) else lines[0]
    separator = layout.separator if layout.separator in text or layout.separator == " " else ","
    # A row of the table may begin like a comment. Only "# " sets aside one that has no figure.
    for at in range(layout.skip if layout.header else 0, len(lines)):
        row: list[str] = [] if lines[at] else next(parser([written[at]], separator), [])
        if len(row) != layout.width or layout.width < 2 or separator == " ":
            continue
        if any(map(is_figure, row[1:])) or (at > blank and row[0].startswith(("% ", "-- "))):
            lines[at] = written[at]
    numbered = ((number, f"{line}\n") for number, line in enumerate(lines, 1))
    with long_cells():
        rows = list(parsed_rows(numbered, separator, max(layout.width, 2), name))
    found = layout.found if layout.header or layout.skip > blank else Header(None, 0, 0)
    return _parted(name, rows, layout.header, found)


def _from_memory(source: Any, name: str, sought: Sought) -> Cells:
    if isinstance(source, TabularResult):
        return _from_values(source.rows(), "the result", sought)
    if is_column(source):
        heading = getattr(source, "name", None)
        cells = _from_values([[v] for v in frames.column_values(source)], name, Sought(False))
        return cells._replace(header=[str(heading or "")], is_certain=True)
    if is_frame(source):
        return _from_batches(frames.from_memory(source, Columns([], keep_all=True)))
    if isinstance(source, Mapping):
        lists = {k: frames.column_values(v) if is_column(v) else v for k, v in source.items()}
        return _from_values(json_files.unwrapped(lists), name, sought)
    if not isinstance(source, Iterable):
        raise WordvaneError(f"A table comes from a path, a data frame or rows, not {source!r:.60}.")
    return _from_values(
        source.tolist() if hasattr(source, "tolist") else list(source), name, sought
    )


def _from_batches(table: Table) -> Cells:
    columns: dict[str, list[Any]] = {}
    for batch in table.batches:
        for heading, cells in batch.kept.items():
            columns.setdefault(heading, []).extend(frames.column_values(cells))
    for cells in columns.values():  # pandas makes floats of integers beside a missing one.
        if None in cells and all(
            isinstance(c, float) and c % 1 == 0 for c in cells if c is not None
        ):
            cells[:] = [None if cell is None else int(cell) for cell in cells]
    return _headed(table.name, list(columns), zip(*columns.values(), strict=True))


def _from_values(value: Any, name: str, sought: Sought) -> Cells:
    """Records, a list of rows or of cells, or a mapping from each key to one cell."""
    if isinstance(value, Mapping):
        value, sought = list(value.items()), Sought(False)
    if not isinstance(value, list | tuple):
        value = sorted(value, key=str) if isinstance(value, set) else [value]
    if value and all(isinstance(each, Mapping) for each in value):
        records = list(map(flattened, value))
        keys = list(dict.fromkeys(key for record in records for key in record))
        return _headed(name, list(map(str, keys)), ([r.get(k) for k in keys] for r in records))
    rows = [each if isinstance(each, list | tuple) else [each] for each in value]
    if nested := [cell for row in rows for cell in row if isinstance(cell, list | tuple | dict)]:
        raise WordvaneError(
            f"{name} is nested too deeply for a list or table: {nested[0]!r:.60}. "
            'Save one list, such as ["cat", "dog"].'
        )
    texts = [list(map(_text, row)) for row in rows]
    is_flat = not any(isinstance(each, list | tuple) for each in value)
    found = find_header(texts[:LINES_SAMPLED], Sought(False) if is_flat else sought)
    return _parted(name, list(enumerate(texts, 1)), found.names, found, has_totals=False)


def _text(cell: Any) -> str:
    is_missing = cell is None or (isinstance(cell, float) and cell != cell)
    return "" if is_missing else str(cell).strip(PADDING)


def _headed(name: str, header: list[str], rows: Iterable[Iterable[Any]]) -> Cells:
    lines = _lines((number, list(map(_text, row))) for number, row in enumerate(rows, 1))
    return _without_row_numbers(Cells(name, header, lines, (), True))


def _lines(rows: Iterable[Row]) -> list[Line]:
    return [Line(number, cells[: extent(cells)]) for number, cells in rows if any(cells)]


def _parted(
    name: str, rows: list[Row], header: list[str] | None, found: Header, has_totals: bool = True
) -> Cells:
    """Rows parted at their header, which files that were joined end to end repeat."""
    lines = _lines((n, [_GUARDED.sub("", c.strip(PADDING)) for c in cells]) for n, cells in rows)
    header = header and header[: extent(header)]
    warn_if_guessed(found, name)
    body = [line for line in lines if line.number > found.stop]
    body = [line for line in body if line.cells != header or len(line.cells) == 1]
    if has_totals:
        body = list(map(Line._make, without_totals(body, name, summed=body)))
    titles = [line for line in lines if line.number <= found.start]
    return _without_row_numbers(Cells(name, header, body, titles))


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

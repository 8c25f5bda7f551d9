"""Small tables and word lists, as people type them and as spreadsheets save them."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.columns import as_number as as_number
from wordvane.io.columns import (
    counts_up,
    holds_codes,
    holds_numbers,
    usual_columns,
    word_columns,
)
from wordvane.io.files import PathLike, read_text
from wordvane.io.json_tables import json_table, parse_json

# A hash with no space after it begins a word, such as #metoo. Fences and rules come with Markdown.
_COMMENT = re.compile(r' *"?(#+ |#$|#{5}|%+ |//[^\t,;]|-- )|```\w* *$|[ |:+]*(---|===)[-= |:+]*$')
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel's own first line
# Commas come after tabs and semicolons, since those files may have decimal commas.
_SEPARATORS = "\t;,|，、；،؛"
_QUOTED_AND_SPACED = re.compile(r'"[^"]*" +["\d-]')  # as R's write.table writes
_GUARDED = re.compile(r"^'(?=[=+@-])")  # --csv writes this quotation mark, against formulas
_TOTAL = (
    r"((grand |sub)?totals?|totale|totaal|sum|summe|somme|mean|average|avg|count|gesamt|insgesamt"
    r"|итого|всего|合計|合计|总计|總計|합계|المجموع) ?:?"
)
_LIST_MARK = re.compile(r"([-*•]|\d+[.)]) +")
_PADDING = " \t\n\xa0\u3000\u200b\u200e\u200f\ufeff\x1a"
_LINES_SAMPLED = 200
MOST_TITLE_ROWS = 5


class Line(NamedTuple):
    """A row's cells, and the number of the line on which it starts."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """A cell's text, which is empty beyond the row's end."""
        return self.cells[column] if column < len(self.cells) else ""

    def columns(self, heading: str) -> list[int]:
        """The columns whose whole cell matches the regular expression, in any letter case."""
        return [at for at, cell in enumerate(self.cells) if re.fullmatch(heading, cell, re.I)]


class Header(Line):
    """A first row that is certainly a header, by how its file was written."""


class Table(NamedTuple):
    """Rows parted at their header. `rows` leaves out the repeated headers of joined files."""

    titles: list[Line]
    header: Line
    rows: list[Line]

    def column(self, heading: str) -> list[str]:
        """The cells under the first heading that matches the regular expression."""
        at = self.header.columns(heading)[0]
        return [row.cell(at) for row in self.rows]


def find_table(
    rows: list[Line], *headings: str, is_header: Callable[[Line], object] = bool
) -> Table | None:
    """The table under the first row near the top that has all `headings` and passes `is_header`."""
    for at, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if all(map(row.columns, headings)) and is_header(row):
            return Table(rows[:at], row, [r for r in rows[at + 1 :] if r.cells != row.cells])
    return None


def read_rows(path: PathLike, *, columns: int = 2, spaces: bool = False) -> list[Line]:
    """The rows of a table in text or JSON. Rows may differ in length.

    Left out are comments, blank rows, padding, empty cells at a row's end, a total under the table,
    and the row numbers that R and pandas write. The separator is whichever of tab, semicolon, comma
    and bar (and runs of white space, if `spaces`) gives the most rows at least `columns` cells.
    """
    text = read_text(path)
    if "\0" in text:
        raise WordvaneError(f"{path} is not UTF-8 text. Save it as UTF-8 text or CSV.")
    if (value := parse_json(path, text)) is None:
        rows = _delimited(path, text, columns, spaces)
    else:
        header, records = json_table(path, value)
        rows = [*([Header(0, header)] if header else []), *map(Line._make, enumerate(records, 1))]
    rows = [row._replace(cells=cells) for row in rows if (cells := _trimmed(row.cells))]
    return _without_row_numbers(_without_totals(path, rows))


def read_words(path: PathLike, *, phrases: bool = False) -> list[str]:
    """The distinct entries of a list: a table's column of words, or else every cell.

    A list of `phrases` may also be headed `phrase`, and its entries are never split at spaces.
    """
    rows, heading = read_rows(path), "words?" + "|phrases?" * phrases
    if not phrases and all(len(row.cells) == 1 for row in rows):
        rows = _split_at_spaces(rows)
    words = _headed_column(path, rows, heading) or _unheaded_column(path, rows)
    if words is None:
        words = [cell for row in rows for cell in row.cells]
        if len(words) > 1 and all(map(_LIST_MARK.match, words)):
            words = [_LIST_MARK.sub("", word, count=1) for word in words]
    if rows and isinstance(rows[0], Header):
        words = [word for word in words if word != "NA"]  # R's missing value
    if not any(words):
        raise WordvaneError(f"{path} lists no words. Put one word on each line.")
    return list(dict.fromkeys(filter(None, words)))


def is_default_header(row: Line) -> bool:
    """Whether a row has the names that pandas, R or Polars give to unnamed columns."""
    names = [re.sub(r"^([VX]|Var|column_)(?=\d)", "", cell) for cell in row.cells if cell]
    return counts_up(names) and (names[0] == "0" or names[0] not in row.cells)


def _delimited(path: PathLike, text: str, columns: int, spaces: bool) -> list[Line]:
    lines = ["" if _COMMENT.match(line) else line for line in text.split("\n")]
    lines = [re.sub(r"^\|(.+)\| *$", r"\1", line) for line in lines]  # a Markdown table
    # A semicolon begins a comment, unless it is the file's separator.
    if all(line.startswith(";") for line in lines if ";" in line):
        lines = ["" if re.match(";[; ]|;$", line) else line for line in lines]
    hint = _SEPARATOR_HINT.fullmatch(lines[0])
    lines[0] = "" if hint else lines[0]
    sample = [line for line in lines if line.strip(_PADDING)][:_LINES_SAMPLED]
    spaces = spaces or any(map(_QUOTED_AND_SPACED.match, sample))

    def fit(separator: str) -> tuple[int, int]:
        rows = [_parse([line], separator)[0].cells for line in sample]
        return sum(len(_trimmed(row)) >= columns for row in rows), sum(len(row) > 1 for row in rows)

    try:
        separator = hint[1] if hint else max(_SEPARATORS + " " * spaces, key=fit)
        *rows, last = _parse([*lines, ""], separator)
    except csv.Error as error:
        raise WordvaneError(f"{path} is not a table or a list of words: {error}.") from error
    if last.number <= len(lines):
        raise WordvaneError(f"{path}, line {last.number}, opens a quotation that never closes.")
    return rows


def _without_totals(path: PathLike, rows: list[Line]) -> list[Line]:
    """The rows without any total or mean at their foot. "Total" may also be a word of the list."""
    for _ in range(2):
        if len(rows) < 3 or not re.fullmatch(_TOTAL, next(filter(None, rows[-1].cells)), re.I):
            break
        *above, last = rows
        label, *rest = filter(None, last.cells)
        if any(as_number(cell) is None for cell in rest):
            break
        if not _sums_up(last, [row for row in above if not row.columns(_TOTAL)] or above):
            if label != label.lower() and above[-1].cells[0] == above[-1].cells[0].lower():
                warn(f"{path}, line {last.number}: {label!r} was read as a word, not as a total.")
            break
        warn(f"{path}, line {last.number}: {label!r} is a total, so is skipped.")
        rows = above
    return rows


def _sums_up(last: Line, above: list[Line]) -> bool:
    """Whether a row's numbers are the sums or means of those above, or stand where words should."""
    figures = {at: n for at, cell in enumerate(last.cells) if (n := as_number(cell)) is not None}
    shapes = ([(not c, as_number(c) is None) for c in row.cells] for row in (last, above[-1]))
    if figures and next(shapes) != next(shapes):
        return True
    for at, figure in figures.items():
        numbers = [n for row in above if (n := as_number(row.cell(at))) is not None]
        totals = (sum(numbers), sum(numbers) / max(1, len(numbers)), len(numbers))
        if any(abs(figure - total) <= 0.005 * abs(total) for total in totals):
            return True
    return False


def _without_row_numbers(rows: list[Line]) -> list[Line]:
    """The rows without a first column of numbers that has no heading."""
    if len(rows) < 2:
        return rows
    header, *body = rows
    first, rest = [row.cells[0] for row in body], [row.cells[1:] for row in body]
    is_short = counts_up(first) and len(header.cells) == max(map(len, rest))  # R's write.table
    is_blank = header.cells[0] in ("", "Unnamed: 0") and all(map(str.isdigit, first))
    if not (is_blank or (is_short and " " not in header.cells[0])):
        return rows
    names = Header(header.number, header.cells[1:] if is_blank else header.cells)
    # Beside nothing but numbers, they may be the ids of items.
    if all(map(holds_numbers, usual_columns(rest))) and not (
        counts_up(first) and (len(names.cells) > 1 or names.cells in (["0"], ["x"]))
    ):
        return rows
    return [names, *(Line(row.number, row.cells[1:]) for row in body if row.cells[1:])]


def _split_at_spaces(rows: list[Line]) -> list[Line]:
    """Lines of one cell, without remarks, and split if they are one line or words with numbers."""
    rows = [row._replace(cells=[re.sub(r"\s+# .*", "", row.cells[0])]) for row in rows]
    rows = [row for row in rows if not re.match(r"#\S* +[^#\s]", row.cells[0])]
    split = [row._replace(cells=row.cells[0].split()) for row in rows]
    scored = [
        len(row.cells) > 1 and all(as_number(c) is not None for c in row.cells[1:]) for row in split
    ]
    return split if len(rows) == 1 or (sum(scored) > 1 and all(scored[1:])) else rows


def _headed_column(path: PathLike, rows: list[Line], heading: str) -> list[str] | None:
    """The column under the heading. In a plain list, "word" is a word, unless it stands first."""
    has_numbers = len({as_number(cell) is None for row in rows[-1:] for cell in row.cells}) == 2
    if has_numbers and not find_table(rows, heading):
        heading = "terms?|tokens?|items?"
    if not (table := find_table(rows, heading)) or not table.rows:
        return None
    number, cells = table.header
    titled = all(len(row.cells) == 1 and " " in row.cells[0] for row in table.titles)
    is_scored = all(as_number(cell) is not None for cell in cells[1:]) and has_numbers
    if is_scored or not (titled or (has_numbers and not any(map(as_number, cells)))):
        return None
    if len(cells) == 1 and table.header.columns("words?") and not isinstance(rows[0], Header):
        warn(f"{path}, line {number}: {cells[0]!r} was taken for a heading.")
    return table.column(heading)


def _unheaded_column(path: PathLike, rows: list[Line]) -> list[str] | None:
    """The words of a table that also has a header, numbers or tags. None for words alone."""
    if len(rows) < 2:
        return None
    columns = usual_columns([row.cells for row in rows[1:]])
    numeric = [at for at, column in enumerate(columns) if holds_numbers(column)]
    is_unnamed = is_default_header(rows[0]) and len(numeric) < len(columns)
    if isinstance(rows[0], Header) or is_unnamed:
        rows = rows[1:]
    elif numeric and len(numeric) < len(columns):
        top = rows[: MOST_TITLE_ROWS + 1]
        is_data = [all(as_number(row.cell(at)) is not None for at in numeric[:1]) for row in top]
        rows = rows[is_data.index(True) if any(is_data) else 0 :]
    elif rows[0].cells == ["x"] and min(len(row.cells[0]) for row in rows[1:]) > 1:  # R's name
        warn(f"{path}, line {rows[0].number}: 'x' was taken for a heading.")
        rows = rows[1:]
    elif len(rows) < 3 or sum(map(holds_codes, columns)) in (0, len(columns)):
        return None
    columns = usual_columns([row.cells for row in rows])
    chosen, others = word_columns(columns, 1)
    at = chosen[0] if chosen else len(columns) - 1
    if others:
        raise WordvaneError(
            f"{path} has several columns of words, which begin with "
            f"{quoted(columns[each][0] for each in sorted([at, *others]))}. Head one with 'word'."
        )
    return [row.cell(at) for row in rows]


def _parse(lines: list[str], separator: str) -> list[Line]:
    if separator == " ":
        lines = [re.sub("[\t\u3000]", " ", line).strip(_PADDING) for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, start = [], 1
    for cells in reader:
        rows.append(Line(start, cells))
        start = reader.line_num + 1
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    cells = [_GUARDED.sub("", cell.strip(_PADDING)) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells

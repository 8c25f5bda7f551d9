"""Small tables and word lists, as people type them and as spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike, read_text

# A hash with no space after it begins a word, such as #metoo. Fences come with pasted lists.
_COMMENT = re.compile(r' *"?(#+ |#$)|```\w* *$')
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel's own first line
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_PADDING = " \t\n\xa0\u3000\u200b\ufeff\x1a"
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
    """The rows of a table, without comments, blank rows, padding or empty cells at a row's end.

    The separator is whichever of tab, semicolon, comma and bar (and runs of white space, if
    `spaces`) gives the most rows at least `columns` cells. Rows may differ in length.
    """
    text = read_text(path)
    if "\0" in text:
        raise WordvaneError(f"{path} is not UTF-8 text. Save it as UTF-8 text or CSV.")
    lines = ["" if _COMMENT.match(line) else line for line in text.split("\n")]
    # Commas come after tabs and semicolons, since those files may have decimal commas.
    separators = ["\t", ";", ",", "|", *([" "] if spaces else [])]
    if hint := _SEPARATOR_HINT.fullmatch(lines[0]):
        separators, lines[0] = [hint[1]], ""
    sample = [line for line in lines if line.strip(_PADDING)][:_LINES_SAMPLED]

    def fit(separator: str) -> tuple[int, int]:
        rows = [_parse([line], separator)[0].cells for line in sample]
        return sum(len(_trimmed(row)) >= columns for row in rows), sum(len(row) > 1 for row in rows)

    try:
        *rows, last = _parse([*lines, ""], max(separators, key=fit))
    except csv.Error as error:
        raise WordvaneError(f"{path} is not a table or a list of words: {error}.") from error
    if last.number <= len(lines):
        raise WordvaneError(f"{path}, line {last.number}, opens a quotation that never closes.")
    return [Line(row.number, cells) for row in rows if (cells := _trimmed(row.cells))]


def read_words(path: PathLike, *, phrases: bool = False) -> list[str]:
    """The distinct entries of a list: the column headed `word` or `words`, or else every cell.

    A list of `phrases` may also be headed `phrase`, and its only line is not split at spaces.
    """
    rows, heading = read_rows(path), "words?|phrases?" if phrases else "words?"
    words = [cell for row in rows for cell in row.cells]
    if len(words) == 1 and not phrases:
        words = words[0].split(" ")
    if (table := find_table(rows, heading)) and table.rows:
        # In a plain list, "word" is just a word, unless only titles stand above it.
        titled = all(len(row.cells) == 1 and " " in row.cells[0] for row in table.titles)
        has_numbers = len({as_number(cell) is None for cell in rows[-1].cells}) == 2
        number, cells = table.header
        if titled or (has_numbers and not any(map(as_number, cells))):
            if len(cells) == 1 and table.header.columns("words?"):
                warn(f"{path}, line {number}: {cells[0]!r} was taken for a heading.")
            words = table.column(heading)
    if not any(words):
        raise WordvaneError(f"{path} lists no words. Put one word on each line.")
    return list(dict.fromkeys(filter(None, words)))


def as_number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma, or None."""
    text = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _parse(lines: list[str], separator: str) -> list[Line]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip(_PADDING) for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, start = [], 1
    for cells in reader:
        rows.append(Line(start, cells))
        start = reader.line_num + 1
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip(_PADDING) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells

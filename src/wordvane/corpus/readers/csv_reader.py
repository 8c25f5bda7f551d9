"""CSV and TSV of any size.

Python's parser is used and not Arrow's, which needs the longest cell's size beforehand, gives no
line numbers, and lets a stray quotation mark swallow the rows after it.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from wordvane.corpus.readers.columns import find_columns, matches
from wordvane.corpus.readers.text_files import MAX_ROW_CHARACTERS
from wordvane.errors import WordvaneError, warn

_SEPARATORS = "\t;,|"
_LINES_BEFORE_HEADER = 50
_PADDING = " \n\xa0\ufeff\x1a"


def read_cells(lines: Iterator[str], columns: list[Any], name: str) -> Iterator[list[str]]:
    """The wanted cells of each row below the header."""
    opening = list(islice(lines, _LINES_BEFORE_HEADER))
    if not "".join(opening).strip(_PADDING):
        return
    with _long_cells():
        place, separator, header = _find_header(opening, columns)
        places = find_columns(name, columns, header)
        width, short_rows = len(header), 0
        numbered = enumerate(chain(opening[place + 1 :], lines), place + 2)
        for number, cells in _rows(numbered, separator, width, name):
            if len(cells) != width:
                if "".join(cells[width:]).strip(_PADDING):
                    raise WordvaneError(
                        f"{name}, line {number}, has {len(cells)} cells, and the header has "
                        f"{width}. Put quotation marks around a cell that holds {separator!r}."
                    )
                if len(cells) < width and "".join(cells).strip(_PADDING):
                    if not short_rows:
                        first_short_row = number
                    short_rows += 1
                cells += [""] * (width - len(cells))
            # Files that were joined end to end repeat their header.
            if width == 1 or cells[1:] != header[1:] or cells[0].strip(_PADDING) != header[0]:
                yield [cells[at].strip(_PADDING) for at in places]
    if short_rows:
        warn(
            f"{name} has rows with fewer cells than its header ({short_rows:,}, the first on line "
            f"{first_short_row}). Their last cells were read as empty."
        )


@contextmanager
def _long_cells() -> Iterator[None]:
    limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def _find_header(lines: list[str], columns: list[Any]) -> tuple[int, str, list[str]]:
    """The first row that names the columns, and is wider than any titles or follows a blank row.

    If none does, the row that looks most like a header, so that the error can list its cells.
    `small_tables.find_table` needs the separator first; here the names decide it, since a column
    of prose holds more commas than the table has separators.
    """
    readings = {
        separator: [next(csv.reader([line], **_dialect(separator)), []) for line in lines]
        for separator in _SEPARATORS
    }
    named, likeliest = [], []
    for separator, rows in readings.items():
        widths = [sum(bool(cell.strip(_PADDING)) for cell in row) for row in rows]
        for place, row in enumerate(rows):
            is_widest = widths[place] > max(widths[:place], default=0)
            is_set_apart = widths[place] and place and not widths[place - 1]
            if (is_widest or is_set_apart) and all(matches(column, row) for column in columns):
                named.append((-widths[place], place, _SEPARATORS.index(separator)))
            if is_widest:
                alike = sum(len(below) == len(row) > 1 for below in rows[place:])
                likeliest.append((-alike, place, _SEPARATORS.index(separator)))
    _, place, choice = min(named or likeliest)
    return place, _SEPARATORS[choice], readings[_SEPARATORS[choice]][place]


def _dialect(separator: str) -> dict[str, Any]:
    return {"delimiter": separator, "skipinitialspace": True}


def _rows(
    lines: Iterable[tuple[int, str]], separator: str, width: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row, and the line on which it starts.

    Many tab-separated files never quote, so there a quotation mark may be only text.
    """
    fresh, returned = iter(lines), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []
    max_split = -1 if width > 1 else 0

    def take() -> tuple[int, str] | None:
        return returned.popleft() if returned else next(fresh, None)

    def feed() -> str | None:
        if not (line := take()):
            return None
        if separator == "\t":  # Only there may the lines have to be read again.
            taken.append(line)
        return line[1]

    reader = csv.reader(iter(feed, None), strict=True, **_dialect(separator))
    while line := take():
        number, text = line
        if '"' in text:
            returned.appendleft(line)
            taken.clear()
            try:
                cells = next(reader)
            except csv.Error as error:
                if separator != "\t":
                    raise WordvaneError(
                        f"{name}, line {number}, has a quotation that is not properly closed. "
                        'Inside a quoted cell, a quotation mark is written twice ("").'
                    ) from error
                reader = csv.reader(iter(feed, None), strict=True, **_dialect(separator))
            else:
                all_are_rows = len(taken) > 1 and all(
                    part.count("\t") == width - 1 > 0 for _, part in taken
                )
                if separator != "\t" or (len(cells) == width and not all_are_rows):
                    yield number, cells
                    continue
            returned.extendleft(reversed(taken[1:]))
        yield number, text.removesuffix("\n").split(separator, max_split)

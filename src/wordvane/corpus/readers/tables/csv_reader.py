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

from wordvane.corpus.readers.tables import rows
from wordvane.corpus.readers.tables.columns import Batch, Columns
from wordvane.corpus.readers.text_files import MAX_ROW_CHARACTERS
from wordvane.errors import WordvaneError, warn

_SEPARATORS = "\t;,|"


def read_csv(lines: Iterator[str], columns: Columns, name: str) -> Iterator[Batch]:
    opening = list(islice(lines, rows.ROWS_BEFORE_HEADER))
    if not "".join(opening).strip(rows.PADDING):
        return
    with _long_cells():
        readings = [
            [next(csv.reader([line], **_dialect(separator)), []) for line in opening]
            for separator in _SEPARATORS
        ]
        choice, place = rows.find_header(readings, columns.wanted)
        separator, header = _SEPARATORS[choice], readings[choice][place]
        below = opening[place + 1 :]
        if _has_row_names(header, readings[choice][place + 1 :], below):
            header = ["", *header]
        numbered = _rows(enumerate(chain(below, lines), place + 2), separator, len(header), name)
        yield from rows.batches(
            _even(numbered, separator, len(header), name), header, columns, name
        )


def _has_row_names(header: list[str], below: list[list[str]], lines: list[str]) -> bool:
    """Whether R's write.table made this: its header lacks a cell above the quoted row numbers."""
    is_wider = bool(below) and len(below[0]) == len(header) + 1
    return is_wider and lines[0].startswith(f'"{below[0][0]}"') and below[0][0].isdigit()


def _even(
    numbered: Iterable[rows.Row], separator: str, width: int, name: str
) -> Iterator[rows.Row]:
    """Rows that are at least as wide as the header, with nothing beyond it."""
    short_rows = 0
    for number, cells in numbered:
        if len(cells) != width:
            if "".join(cells[width:]).strip(rows.PADDING):
                raise WordvaneError(
                    f"{name}, line {number}, has {len(cells)} cells, and the header has "
                    f"{width}. Put quotation marks around a cell that holds {separator!r}."
                )
            if len(cells) < width and "".join(cells).strip(rows.PADDING):
                if not short_rows:
                    first_short_row = number
                short_rows += 1
            cells += [""] * (width - len(cells))
        yield number, cells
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

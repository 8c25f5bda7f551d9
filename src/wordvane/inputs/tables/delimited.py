"""CSV and TSV of any size.

Python's parser is used and not Arrow's, which needs the longest cell's size beforehand, gives no
line numbers, and lets a stray quotation mark swallow the rows after it.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables import rows
from wordvane.inputs.tables.cells import PADDING, SemicolonCells, TextCells
from wordvane.inputs.tables.columns import Batch, Columns, is_position
from wordvane.inputs.tables.layout import LINES_SAMPLED, find_layout, long_cells, parser

# Files with these separators often never quote, so there a quotation mark may be only text.
_SELDOM_QUOTED = ("\t", "|", "::")


def read_csv(
    lines: Iterator[str], columns: Columns, name: str, header: bool | int | None
) -> Iterator[Batch]:
    opening = list(islice(lines, LINES_SAMPLED + (header or 0)))
    if not "".join(opening).strip(PADDING):
        return
    header = rows.presumed_header(header, columns)
    positions = [int(column) for column in columns.wanted if is_position(column)]
    has_several = len(columns.wanted) > 1 or max(positions, default=0) > 1
    layout = find_layout(opening, names=columns.named, header=header, spaces=has_several)
    names = rows.column_names(layout.header, layout.found, layout.rows, columns, header, name)
    below = enumerate(chain(opening[layout.skip :], lines), layout.skip + 1)
    kind = SemicolonCells if layout.separator == ";" else TextCells
    with long_cells():
        found = parsed_rows(below, layout.separator, len(names), name)
        if columns.wanted or columns.kept or columns.keep_all:
            found = _even(found, layout.separator, len(names), name)
        yield from rows.batches(found, names, layout.rows, columns, name, kind)


def _even(
    numbered: Iterable[rows.Row], separator: str, width: int, name: str
) -> Iterator[rows.Row]:
    """Rows that are at least as wide as the header, with nothing beyond it."""
    short_rows = 0
    for number, cells in numbered:
        if len(cells) != width:
            if "".join(cells[width:]).strip(PADDING):
                raise WordvaneError(
                    f"{name}, line {number}, has {len(cells)} cells, and the header has "
                    f"{width}. Put quotation marks around a cell that holds {separator!r}."
                )
            if "".join(cells).strip(PADDING) in ("", "```"):
                continue
            if len(cells) < width:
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


def parsed_rows(
    lines: Iterable[tuple[int, str]], separator: str, width: int, name: str
) -> Iterator[rows.Row]:
    """Each row, and the line on which it starts. A row of one column is split only if quoted."""
    fresh, returned = iter(lines), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []
    max_split = 0 if width == 1 else -1

    def take() -> tuple[int, str] | None:
        return returned.popleft() if returned else next(fresh, None)

    def feed() -> str | None:
        if line := take():
            taken.append(line)
        return line[1] if line else None

    def is_text(cells: list[str] | None) -> bool:
        """Whether the lines just parsed make better rows if their quotation marks are text."""
        are_rows = all(line.count(separator) == width - 1 for _, line in taken)
        if cells is None or len(taken) == 1:
            return cells is None or (are_rows and len(cells) != width)
        return len(cells) != width or (are_rows and width > 1)

    reader = parser(iter(feed, None), separator, strict=True)
    while line := take():
        number, text = line
        if '"' in text or separator == " ":
            returned.appendleft(line)
            taken.clear()
            try:
                cells = next(reader)
            except csv.Error:
                cells, reader = None, parser(iter(feed, None), separator, strict=True)
            if separator in _SELDOM_QUOTED and is_text(cells):
                returned.extendleft(reversed(taken[1:]))
            elif cells is not None:
                yield number, cells
                continue
            elif len(taken) == 1 and text.count('"') % 2 == 0:  # as in: "he" , "she"
                yield number, next(parser([text], separator))
                continue
            else:
                raise WordvaneError(
                    f"{name}, line {number}, has a quotation that is not properly closed. "
                    'Inside a quoted cell, a quotation mark is written twice ("").'
                )
        yield number, text.removesuffix("\n").split(separator, max_split)

"""CSV and TSV of any size, and finding their separator.

Python's parser is used and not Arrow's, which needs the longest cell's size beforehand, gives no
line numbers, and lets a stray quotation mark swallow the rows after it.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import Any

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.cells import PADDING
from wordvane.inputs.tables.header import (
    LINES_SAMPLED,
    Layout,
    Sought,
    extent,
    find_header,
    usual_extent,
)
from wordvane.io.decoding import MAX_ROW_CHARACTERS

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

# Commas come late, since prose and decimals put them in files that have another separator.
_SEPARATORS = ("\t", "::", "|", ";", ",", "，", "、", "；", "،", "؛")
# Files with these separators often never quote, so there a quotation mark may be only text.
_SELDOM_QUOTED = ("\t", "|", "::")
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's own first line
_QUOTED_AND_SPACED = re.compile(r'"[^"]*" +["\d-]')  # as R's write.table writes
_STAND_IN = "\x1f"  # for "::", since Python's parser takes one character


def find_layout(
    lines: Sequence[str], *, spaces: bool = False, width: int = 2, **known: Any
) -> Layout:
    """How a table is written, by its first lines and the fields of `Sought` that are `known`.

    The separator is the one that gives a header with the sought names, since a column of prose
    holds more commas than its table has separators. Failing that, it is the one that gives the
    most rows of at least `width` cells. With `spaces`, white space may separate too.
    """
    lines, sought = [line.rstrip("\r\n") for line in lines], Sought(**known)
    separators = [each for each in _SEPARATORS if each == "\t" or any(each in x for x in lines)]
    separators += [" "] * (spaces or any(map(_QUOTED_AND_SPACED.match, lines[:3])))
    if lines and (hint := _HINT.fullmatch(lines[0])):
        lines[0], separators = "", [hint[1]]
    if not (sought.names or sought.header):  # Only a header that was sought begins like a remark.
        remarks = len(list(takewhile(re.compile("#+ |```|$").match, lines)))
        lines[:remarks] = [""] * remarks
    layouts = [_layout(lines, separator, sought) for separator in separators]
    return max(layouts, key=lambda layout: _fit(layout, width))


def _layout(lines: list[str], separator: str, sought: Sought) -> Layout:
    rows, starts = [], [0]
    with _long_cells():
        reader = _parser((f"{line}\n" for line in lines), separator)
        for cells in reader:
            rows.append([cell.strip(PADDING) for cell in cells])
            starts.append(reader.line_num)
    layout = find_header(rows, sought)
    return layout._replace(separator=separator, skip=starts[layout.skip])


def _fit(layout: Layout, width: int) -> tuple[float, ...]:
    """A sort key: first whether the header has the sought names, and then how even the rows are."""
    rows = [*layout.rows, *([layout.header] if layout.header else [])] or [[]]
    lengths, titles = Counter(len(row) for row in rows if len(row) > 1), len(layout.titles)
    # Below titles, a row with the names may be a line of prose, unless the rows match it.
    is_matched = layout.rows and 2 * lengths[layout.width] > len(rows)
    is_column = layout.width == 1 == max(map(extent, rows))
    if layout.is_named and (is_column or is_matched or not titles):
        is_table = 1 < layout.width >= usual_extent(layout.rows)
        return 2 + 2 * is_table + is_column, -titles, layout.width
    wide = sum(extent(row) >= width for row in rows)
    # Titles count against a separator, or one row with a bar would make titles of all above it.
    size = len(rows) + min(titles, 1) + titles / LINES_SAMPLED
    share = round(wide / size + max(lengths.values(), default=0) / size / 2, 6)
    # A wrong separator cuts through quoted cells, and leaves numbers joined to their neighbours.
    cut = sum(cell.count('"') % 2 for row in rows for cell in row)
    return 1, share, layout.separator == "\t" and wide > 0, -cut, layout.has_figures


def parsed_rows(
    lines: Iterable[str], skip: int, separator: str, width: int, name: str
) -> Iterator[Row]:
    """The rows after `skip` lines. A row of one column is split only if it is quoted."""
    fresh, returned = islice(enumerate(lines, 1), skip, None), deque[tuple[int, str]]()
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

    reader = _parser(iter(feed, None), separator, strict=True)
    with _long_cells():
        while line := take():
            number, text = line
            if '"' in text or separator == " ":
                returned.appendleft(line)
                taken.clear()
                try:
                    cells = next(reader)
                except csv.Error:
                    cells, reader = None, _parser(iter(feed, None), separator, strict=True)
                if separator in _SELDOM_QUOTED and is_text(cells):
                    returned.extendleft(reversed(taken[1:]))
                elif cells is not None:
                    yield number, cells
                    continue
                elif len(taken) == 1 and text.count('"') % 2 == 0:  # as in: "he" , "she"
                    yield number, next(_parser([text], separator))
                    continue
                else:
                    raise WordvaneError(
                        f"{name}, line {number}, has a quotation that is not properly closed. "
                        'Inside a quoted cell, a quotation mark is written twice ("").'
                    )
            yield number, text.removesuffix("\n").split(separator, max_split)


def _parser(lines: Any, separator: str, strict: bool = False) -> Any:
    """Python's CSV reader, which is also given separators that are not one character."""
    if separator == " ":
        lines = (re.sub("[\t\u3000]", " ", line).strip(PADDING) + "\n" for line in lines)
    elif separator == "::":
        lines, separator = (line.replace("::", _STAND_IN) for line in lines), _STAND_IN
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@contextmanager
def _long_cells() -> Iterator[None]:
    limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(limit)

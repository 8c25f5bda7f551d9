"""CSV and TSV of any size.

Python's parser is used and not Arrow's, which needs the longest cell's size beforehand, gives no
line numbers, and lets a stray quotation mark swallow the rows after it.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.header import Sought
from wordvane.inputs.tables.layout import LINES_SAMPLED, find_layout, long_cells, parser
from wordvane.inputs.tables.rows import Row, Sheet

# Files with these separators often never quote, so there a quotation mark may be only text.
_SELDOM_QUOTED = ("\t", "|", "::")


def read_csv(lines: Iterator[str], name: str, sought: Sought, spaces: bool) -> Sheet:
    opening = list(islice(lines, LINES_SAMPLED + (sought.header or 0)))
    layout = find_layout(opening, names=sought.names, header=sought.header, spaces=spaces)
    below = enumerate(chain(opening[layout.skip :], lines), layout.skip + 1)
    rows = parsed_rows(below, layout.separator, layout.width, name)
    return Sheet(name, layout.found, layout.rows, rows, layout.separator)


def parsed_rows(
    lines: Iterable[tuple[int, str]], separator: str, width: int, name: str
) -> Iterator[Row]:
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
    with long_cells():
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

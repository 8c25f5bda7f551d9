"""Finding the separator of a table in text, together with its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from wordvane.inputs.tables.cells import PADDING
from wordvane.inputs.tables.header import Header, Sought, extent, find_header, usual_extent
from wordvane.io.decoding import MAX_ROW_CHARACTERS

LINES_SAMPLED = 200

# Commas come late, since prose and decimals put them in files that have another separator.
SEPARATORS = ("\t", "::", "|", ";", ",", "，", "、", "；", "،", "؛")
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's own first line
_QUOTED_AND_SPACED = re.compile(r'"[^"]*" +["\d-]')  # as R's write.table writes
_REMARK = re.compile(r"#+ |```")
_STAND_IN = "\x1f"  # for "::", since Python's parser takes one character


class Layout(NamedTuple):
    separator: str
    header: list[str] | None
    skip: int  # the lines before the first row of data
    width: int
    found: Header  # in which rows are counted by the lines on which they start
    rows: list[list[str]]  # the sample


def find_layout(
    lines: Sequence[str],
    *,
    names: Sequence[Any] = (),
    headings: Sequence[str] = (),
    header: bool | int | None = None,
    spaces: bool = False,
    width: int = 2,
) -> Layout:
    """How a table is written, by its first lines. With `spaces`, white space may separate.

    The separator is the one that gives a header with the sought names, since a column of prose
    holds more commas than its table has separators. Failing that, it is the one that gives the
    most rows of at least `width` cells, and then the most rows of one length.
    """
    lines = [line.rstrip("\r\n") for line in lines]
    text = "\n".join(lines)
    separators = [each for each in SEPARATORS if each == "\t" or each in text]
    separators += [" "] * (spaces or any(map(_QUOTED_AND_SPACED.match, lines[:3])))
    if lines and (hint := _HINT.fullmatch(lines[0])):
        lines[0], separators = "", [hint[1]]
    for at, line in enumerate(lines):
        if line and not _REMARK.match(line):
            break
        # Only a header that was sought by name or number may begin like a remark.
        lines[at] = "" if not names and header in (None, False) else line
    sought = Sought(header, names, headings)
    layouts = [_layout(lines, separator, sought) for separator in separators]
    return max(layouts, key=lambda layout: _fit(layout, width))


def _layout(lines: list[str], separator: str, sought: Sought) -> Layout:
    rows: list[list[str]] = []
    starts = [0]
    with long_cells():
        reader = parser((f"{line}\n" for line in lines), separator)
        for cells in reader:
            rows.append([cell.strip(PADDING) for cell in cells])
            starts.append(reader.line_num)
    found = find_header(rows, sought)
    names, below = found.names, [row for row in rows[found.stop :] if any(row)]
    first = lines[starts[found.stop]] if found.stop < len(rows) else ""
    if names and below and len(below[0]) == len(names) + 1 and re.match(r'"\d+"', first):
        names = ["", *names]  # After a subset, R's row numbers are told only by their quotes.
    width = len(names) if names else max(map(len, below), default=0)
    found = found._replace(names=names, start=starts[found.start], stop=starts[found.stop])
    return Layout(separator, names, found.stop, width, found, below)


def _fit(layout: Layout, width: int) -> tuple[float, ...]:
    rows = [*layout.rows, *([layout.header] if layout.header else [])] or [[]]
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if layout.found.is_named:
        # Below titles, a row with the names may be a line of prose, unless the rows match it.
        is_matched = layout.rows and 2 * lengths[layout.width] > len(rows)
        is_column = layout.width == 1 == max(map(extent, rows))
        if is_column or is_matched or not layout.found.start:
            is_table = 1 < layout.width >= usual_extent(layout.rows)
            return 2 + 2 * is_table + is_column, -layout.found.start, layout.width
    wide = sum(extent(row) >= width for row in rows)
    # Titles count against a separator, or one row with a bar would make titles of all above it.
    size = len(rows) + min(layout.found.start, 1) + layout.found.start / LINES_SAMPLED
    share = round(wide / size + max(lengths.values(), default=0) / size / 2, 6)
    # A wrong separator cuts through quoted cells, and leaves numbers joined to their neighbours.
    cut = sum(cell.count('"') % 2 for row in rows for cell in row)
    return 1, share, layout.separator == "\t" and wide > 0, -cut, layout.found.has_figures


def parser(lines: Any, separator: str, strict: bool = False) -> Any:
    """Python's CSV reader, which is also given separators that are not one character."""
    if separator == " ":
        lines = (re.sub("[\t\u3000]", " ", line).strip(PADDING) + "\n" for line in lines)
    elif separator == "::":
        lines, separator = (line.replace("::", _STAND_IN) for line in lines), _STAND_IN
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@contextmanager
def long_cells() -> Iterator[None]:
    limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(limit)

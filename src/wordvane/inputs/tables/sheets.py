"""What CSV files and spreadsheets share: rows of text under a header, and totals at their foot."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.cells import (
    NO_TEXT,
    PADDING,
    SPREADSHEET_ERRORS,
    SemicolonCells,
    TextCells,
    as_number,
    is_figure,
    is_word,
)
from wordvane.inputs.tables.columns import Batch, Columns, batched, matches, no_such_column
from wordvane.inputs.tables.delimited import Row
from wordvane.inputs.tables.header import (
    LINES_SAMPLED,
    TOTAL,
    Layout,
    Rows,
    Sought,
    cell_at,
    extent,
    find_header,
    usual_extent,
)

_ALSO_ANSWERS = ("Mean", "Average", "Count")
_MOST_FOOTER_ROWS = 12
_NO_HEADER = "header=False (--no-header)"


class Sheet(NamedTuple):
    """Rows of text, from a CSV file or a workbook."""

    name: str  # for messages
    layout: Layout
    rows: Iterable[Row]  # all below the header

    def warn_if_guessed(self) -> None:
        if self.layout.is_guess:
            warn(
                f"{self.name}, line {self.layout.skip}, has words that seem to describe the "
                "columns, so it was taken for part of the header. If it is data, give "
                f"header={len(self.layout.titles) + 1} (--header-row)."
            )


def as_sheet(name: str, cells: Rows, sought: Sought) -> Sheet:
    """Rows that are all at hand, parted at their header."""
    layout = find_header(cells[: LINES_SAMPLED + (sought.header or 0)], sought)
    return Sheet(name, layout, islice(enumerate(cells, 1), layout.skip, None))


def sheet_batches(sheet: Sheet, columns: Columns, sought: Sought) -> Iterator[Batch]:
    """The columns' cells. If none is asked for, each row's filled cells make one list."""
    sample = sheet.layout.rows
    if not (sample or sheet.layout.header):
        return
    sheet.warn_if_guessed()
    names = sheet.layout.header or _positions(sheet, columns, sought)
    if columns.are_none:
        lists = ([c for cell in cells if (c := cell.strip(PADDING))] for _, cells in sheet.rows)
        yield from (Batch([batch], {}) for batch in batched(lists, len))
        return
    places = columns.locate(sheet.name, names, lambda at: [cell_at(row, at) for row in sample])
    kind = SemicolonCells if sheet.layout.separator == ";" else TextCells
    text_at, has_warned = places.wanted[0] if places.wanted else 0, False
    even = _even(sheet, len(names), columns.keep_blank_rows or len(columns.wanted) == 1)
    for rows in batched(_without_totals(even, sheet.name), lambda row: len(row[1][text_at])):
        blank = sum(len(cells) > 1 and not any(cells) for _, cells in rows)
        for number, cells in rows if places.wanted else ():
            if (text := cells[text_at]) in NO_TEXT and len(places.wanted) == 1:
                cells[text_at] = ""
            elif text in SPREADSHEET_ERRORS:
                if not has_warned:
                    warn(f"{sheet.name}, line {number}: errors like {text!r} were read as empty.")
                cells[text_at], has_warned = "", True
        yield places.filled(lambda at: kind([cells[at].strip(PADDING) for _, cells in rows]), blank)  # noqa: B023


def _positions(sheet: Sheet, columns: Columns, sought: Sought) -> list[str]:
    """Names for the columns of a table that plainly has no header."""
    sample, width = sheet.layout.rows, usual_extent(sheet.layout.rows)
    first = next(row[: extent(row)] for row in sample if extent(row) >= width)
    if sought.names:
        absent = [name for name in sought.names if not matches(name, first)] or sought.names
        raise WordvaneError(
            f"{no_such_column(sheet.name, absent[0], first)} If it has no header, give "
            f"{_NO_HEADER} and a column's position from 1; or no column, if each row is a basket "
            "of items."
        )
    if sought.header is None and not sheet.layout.has_figures:
        raise WordvaneError(
            f"The first row of {sheet.name} may be a header or data: {', '.join(first)!r:.80}. Say "
            f"which, with header=True (--header) or {_NO_HEADER}."
        )
    names = [str(at + 1) for at in range(sheet.layout.width)]
    if columns.are_none and len(names) > 1 and len(set(map(extent, sample))) == 1:
        raise no_such_column(sheet.name, None, names)  # Baskets would differ in size.
    return names


def _without_totals(rows: Iterator[Row], name: str) -> Iterator[Row]:
    """The rows, of which the last are held back until it is known that they are the foot."""
    foot = deque(islice(rows, _MOST_FOOTER_ROWS))
    for row in rows:
        foot.append(row)
        yield foot.popleft()
    yield from islice(foot, rows_above_totals(foot, name))


def _even(sheet: Sheet, width: int, keep_blank: bool) -> Iterator[Row]:
    """Rows that are as wide as the header. In a lone column, a blank row is an empty cell.

    With `keep_blank`, rows of empty cells above the last filled one stay, so that none moves up.
    """
    first, *others = sheet.layout.header or [""]
    has_warned, blank = False, list[Row]()
    for number, cells in sheet.rows:
        if len(cells) != width:
            if "".join(cells[width:]).strip(PADDING):
                raise WordvaneError(
                    f"{sheet.name}, line {number}, has {len(cells)} cells, and the header {width}. "
                    f"Put quotation marks around a cell that holds {sheet.layout.separator!r}."
                )
            if "".join(cells).strip(PADDING) in ("", "```"):
                continue
            if len(cells) < width and not has_warned:
                warn(f"{sheet.name}, line {number}, and any other short rows got empty last cells.")
                has_warned = True
            cells += [""] * (width - len(cells))
        if width > 1 and not any(cells):
            blank += [(number, cells)] * keep_blank
        # Files that were joined end to end repeat their header.
        elif width == 1 or cells[1:] != others or cells[0].strip(PADDING) != first:
            yield from blank
            yield number, cells
            blank.clear()


def rows_above_totals(rows: Sequence[Row], name: str) -> int:
    """How many of a table's last rows, or of all, are left without its totals and their notes."""
    texts = [[cell.strip(PADDING) for cell in cells] for _, cells in rows]
    labels = [next(filter(None, cells), "") for cells in texts]
    end, width = len(rows), max(map(extent, texts), default=0)
    while end > 1 and (TOTAL.fullmatch(labels[end - 1]) or extent(texts[end - 1]) <= 1 < width):
        end -= 1
    is_a_value = any(map(TOTAL.fullmatch, labels[:end]))  # as the name of a firm may be
    for at in range(end, len(rows)):
        label, line = labels[at], f"{name}, line {rows[at][0]}"
        if TOTAL.fullmatch(label) and _is_total(texts[at], [*filter(any, texts[:end])], is_a_value):
            warn(f"{line}: left out {label!r}, as a total, and any rows below it.")
            return max((above + 1 for above in range(at) if labels[above]), default=0)
        if TOTAL.fullmatch(label) and not (label.islower() or is_a_value):
            warn(f"{line}: {label!r} was read as data. Delete it if it is a total.")
    return len(rows)


def _is_total(cells: list[str], above: Rows, is_a_value: bool) -> bool:
    """Whether a label and figures differ from the rows above, or sum them up."""
    label, *rest = filter(None, cells)
    if any(is_word(cell) and cell != "-" for cell in rest):
        return False
    if label.islower() and not rest:  # It may be the last word of a list.
        return is_figure(cell_at(above[-1], cells.index(label)))
    own, usual = ([at for at, c in enumerate(row) if is_word(c)] for row in (cells, above[-1]))
    if own != usual or label.islower() or is_a_value or not rest:
        return own != usual
    if label.endswith(":") or (above[-1][0].islower() and label not in _ALSO_ANSWERS):
        return True
    for at, figure in enumerate(map(as_number, cells)):
        numbers = [n for row in above if (n := as_number(cell_at(row, at))) is not None]
        totals = (sum(numbers), sum(numbers) / len(numbers)) if numbers else ()
        if figure is not None and any(abs(figure - t) <= 0.005 * abs(t) for t in totals):
            return True
    return False

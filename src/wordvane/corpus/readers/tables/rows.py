"""What CSV files and spreadsheets share: titles above the header, and totals below the rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordvane.corpus.columns.typing import TextCells
from wordvane.corpus.readers.tables.columns import FILE_HEADINGS, Batch, Columns, batched, matches
from wordvane.errors import warn

Row = tuple[int, list[str]]  # its number in the file, and its cells

ROWS_BEFORE_HEADER = 50
PADDING = " \n\xa0\ufeff\x1a"

_TOTAL = re.compile(
    r"\s*((grand |sub-?)?total[es]?|sum|summe|gesamt(ergebnis)?|totaal|итого|合計|合计)\s*:?\s*",
    re.I,
)
_FIGURE = re.compile(r"\s*([-+($€£]*\d.{0,24}|NA|-)?\s*")
_MOST_FOOTER_ROWS = 10


def find_header(readings: Sequence[list[list[str]]], wanted: list[Any]) -> tuple[int, int]:
    """The reading, such as by one separator, and the row in it that hold the header.

    That is the first row that names the columns, and is wider than any titles or follows a blank
    row. If none does, it is the row most like a header, so that the error can list its cells.
    `small_tables.find_table` needs the separator first; here the names decide it, since a column
    of prose holds more commas than the table has separators.
    """
    named, likeliest = [], []
    for choice, rows in enumerate(readings):
        widths = [sum(bool(cell.strip(PADDING)) for cell in row) for row in rows]
        for place, row in enumerate(rows):
            is_widest = widths[place] > max(widths[:place], default=0)
            is_set_apart = widths[place] and place and not widths[place - 1]
            if (is_widest or is_set_apart) and names_columns(row, wanted):
                named.append((-widths[place], place, choice))
            if is_widest:
                alike = sum(len(below) == len(row) > 1 for below in rows[place:])
                likeliest.append((-alike, place, choice))
    _, place, choice = min(named or likeliest or [(0, 0, 0)])
    return choice, place


def names_columns(row: list[str], wanted: list[Any]) -> bool:
    """Whether a row has the wanted headings or, if none is wanted, a heading for files."""
    if wanted:
        return all(matches(column, row) for column in wanted)
    return any(matches(heading, row) for heading in FILE_HEADINGS)


def batches(rows: Iterable[Row], header: list[str], columns: Columns, name: str) -> Iterator[Batch]:
    """The columns' cells in the rows below a header, which are as wide as it is."""
    wanted, kept = columns.locate(name, header)
    places = [*wanted, *kept.values()]
    chosen = (
        [cells[at].strip(PADDING) for at in places]
        for cells in _without_total(rows, name)
        # Files that were joined end to end repeat their header.
        if len(header) == 1 or cells[1:] != header[1:] or cells[0].strip(PADDING) != header[0]
    )
    for batch in batched(chosen):
        cells = list(zip(*batch, strict=True))
        others = dict(zip(kept, map(TextCells, cells[len(wanted) :]), strict=True))
        yield Batch(cells[: len(wanted)], others)


def _without_total(rows: Iterable[Row], name: str) -> Iterator[list[str]]:
    """Hold back a row headed "Total" until it is clear whether only notes follow it."""
    held: list[Row] = []
    is_a_value = False  # whether "Total" also heads rows inside the table, as a firm's name may
    for row in rows:
        cells = row[1]
        first = cells[0] or next(filter(None, cells), "")
        is_total = len(first) < 20 and _TOTAL.fullmatch(first)
        if held and first and (is_total or not _is_note(cells) or len(held) > _MOST_FOOTER_ROWS):
            yield from (cells for _, cells in held)
            held, is_a_value = [], True
        if is_total or (held and first):
            held.append(row)
        elif first:
            yield cells
    if not held:
        return
    number, cells = held[0]
    label, *figures = filter(None, cells)
    if all(map(_FIGURE.fullmatch, figures)) and not (is_a_value and all(cells)):
        notes = " and the notes below it" if len(held) > 1 else ""
        warn(f"{name}, line {number}: left out the last row, {label.strip()!r}{notes}, as a total.")
        return
    if not is_a_value:
        warn(
            f"{name}, line {number}: {label.strip()!r} was read as data. Delete it if it is a sum."
        )
    yield from (cells for _, cells in held)


def _is_note(cells: list[str]) -> bool:
    return len(cells) > 1 and not any(cells[1:])

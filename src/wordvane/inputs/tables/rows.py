"""What CSV files and spreadsheets share: rows of text under a header, and totals at their foot."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.cells import (
    PADDING,
    SPREADSHEET_ERRORS,
    TOTAL,
    SemicolonCells,
    TextCells,
    as_number,
    is_figure,
    is_gap,
)
from wordvane.inputs.tables.columns import (
    ROWS_SAMPLED,
    Batch,
    Columns,
    batched,
    matches,
    no_such_column,
)
from wordvane.inputs.tables.header import Header, Rows, Sought, extent, find_header, usual_extent
from wordvane.inputs.tables.layout import LINES_SAMPLED

Row = tuple[int, list[str]]  # its number in the file, and its cells

_ALSO_ANSWERS = ("Mean", "Average", "Count")
_MOST_FOOTER_ROWS = 10
_NO_HEADER = "header=False (--no-header)"


class Sheet(NamedTuple):
    """Rows of text, from a CSV file or a workbook."""

    name: str  # for messages
    header: Header
    sample: Rows  # the first rows of data
    rows: Iterable[Row]  # all rows of data
    separator: str = ""
    titles: Iterable[Row] = ()


def as_sheet(name: str, cells: Rows, sought: Sought) -> Sheet:
    """Rows that are all at hand, parted at their header."""
    header = find_header(cells[: LINES_SAMPLED + (sought.header or 0)], sought)
    sample = [row for row in cells[header.stop :][:LINES_SAMPLED] if any(row)]
    rows = list(enumerate(cells, 1))
    return Sheet(name, header, sample, rows[header.stop :], titles=rows[: header.start])


def _column_names(sheet: Sheet, columns: Columns, sought: Sought) -> list[str]:
    """The header's names or, if there is plainly no header, the columns' positions."""
    table, header, sample = sheet.name, sheet.header, sheet.sample
    if header.names is not None:
        warn_if_guessed(header, table)
        return header.names
    first = next((row for row in sample if extent(row) >= usual_extent(sample)), [])
    if columns.named:
        absent = [name for name in columns.named if not matches(name, first)] or columns.named
        error = no_such_column(table, absent[0], first[: extent(first)])
        raise WordvaneError(
            f"{error} If it has no header, give {_NO_HEADER} and a column's position from 1; "
            "or no column, if each row is a basket of items."
        )
    if sought.header is None and not header.has_figures:
        raise WordvaneError(
            f"The first row of {table} may be a header or data: {', '.join(first)!r:.80}. Say "
            f"which, with header=True (--header) or {_NO_HEADER}."
        )
    names = [str(at + 1) for at in range(max(map(len, sample), default=0))]
    is_even = len(names) > 1 and len(set(map(extent, sample))) == 1
    if is_even and columns.are_none:  # so no baskets
        raise no_such_column(table, None, names)
    return names


def warn_if_guessed(header: Header, table: str) -> None:
    if header.is_guess:
        warn(
            f"{table}, line {header.stop}, has words that seem to describe the columns, so it was "
            f"taken for part of the header. If it is data, give header={header.start + 1} "
            "(--header-row)."
        )


def batches(sheet: Sheet, columns: Columns, sought: Sought) -> Iterator[Batch]:
    """The columns' cells. If none is asked for, each row's filled cells make one list."""
    if not (sheet.sample or sheet.header.names):
        return
    name, header, sample = sheet.name, _column_names(sheet, columns, sought), sheet.sample
    if columns.are_none:
        lists = ([[c for cell in cells if (c := cell.strip(PADDING))]] for _, cells in sheet.rows)
        yield from (Batch([[row[0] for row in batch]], {}) for batch in batched(lists))
        return
    wanted, kept, unkept = columns.locate(
        name, header, lambda at: [row[at] for row in sample[:ROWS_SAMPLED] if at < len(row)]
    )
    places, rows = [*wanted, *kept.values()], _even(sheet, len(header))
    kind = SemicolonCells if sheet.separator == ";" else TextCells
    if not places:
        return
    is_headed = len(header) > 1 and header[0] != "1"
    chosen = (
        [cells[at].strip(PADDING) for at in places]
        for _, cells in without_totals(rows, name, keep_blank=len(header) == 1)
        # Files that were joined end to end repeat their header.
        if not is_headed or cells[1:] != header[1:] or cells[0].strip(PADDING) != header[0]
    )
    read, first_broken = 0, None
    for batch in batched(chosen):
        if wanted and (broken := [row for row in batch if row[0] in SPREADSHEET_ERRORS]):
            first_broken = first_broken or (read + batch.index(broken[0]) + 1, broken[0][0])
            for row in broken:
                row[0] = ""
        read += len(batch)
        cells = list(map(kind, zip(*batch, strict=True)))
        yield Batch(
            cells[: len(wanted)], dict(zip(kept, cells[len(wanted) :], strict=True)), unkept
        )
    if first_broken:
        warn(
            f"In {name}, row {first_broken[0]:,} of the data has the spreadsheet's error "
            f"{first_broken[1]!r} for its text. Such cells were read as empty."
        )


def _even(sheet: Sheet, width: int) -> Iterator[Row]:
    """Rows that are at least as wide as the header, with nothing beyond it."""
    name, separator, short_rows = sheet.name, sheet.separator, 0
    for number, cells in sheet.rows:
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


def without_totals(
    rows: Iterable[Row], name: str, keep_blank: bool = False, summed: Sequence[Row] = ()
) -> Iterator[Row]:
    """Rows that are not blank, without the totals at their foot and any notes below those.

    A row headed "Total" is held back until it is clear that no data follow it. If the rows are
    all at hand, pass them as `summed` too, so that a total is also known by its figures.
    """
    held: list[Row] = []
    above: list[str] = []
    is_a_value = False  # whether "Total" also heads rows inside the table, as a firm's name may
    for row in rows:
        cells = row[1]
        first = cells[0] or next(filter(None, cells), "") if cells else ""
        if not first and (held or not keep_blank):
            continue
        is_total = len(first) < 20 and not first.isdigit() and TOTAL.fullmatch(first)
        if held and (len(held) > _MOST_FOOTER_ROWS or not (is_total or _is_note(cells, above))):
            yield from held
            held, above, is_a_value = [], held[-1][1], True
        if is_total or held:
            held.append(row)
        else:
            above = cells
            yield row
    for at, (number, cells) in enumerate(held):
        label = next(filter(None, cells)).strip()
        is_full = is_a_value and _words_in(cells) == _words_in(above)
        if (
            above
            and not is_full
            and _is_total(cells, above, [row for line, row in summed if line < held[0][0]])
        ):
            rest = " and the rows below it" if at < len(held) - 1 else ""
            warn(f"{name}, line {number}: left out {label!r}{rest}, as a total.")
            return
        if TOTAL.fullmatch(label) and label != label.lower() and above and not is_a_value:
            warn(f"{name}, line {number}: {label!r} was read as data. Delete it if it is a total.")
        yield number, cells


def _is_note(cells: list[str], above: list[str]) -> bool:
    return extent(cells) == 1 < extent(above) and (" " in cells[0].strip() or len(cells) > 1)


def _is_total(cells: list[str], above: list[str], summed: Rows) -> bool:
    """Whether a label and figures differ from the row above. "Total" may be a word, or a firm."""
    label, *rest = [cell.strip(PADDING) for cell in cells if cell]
    if not TOTAL.fullmatch(label) or not all(is_figure(c) or is_gap(c) or c == "-" for c in rest):
        return False
    if _words_in(cells) != _words_in(above):
        return True
    if not rest or label.islower():
        return False
    if label.endswith(":") or (above[0].islower() and label not in _ALSO_ANSWERS):
        return True
    for at, cell in enumerate(cells):
        numbers = [n for row in summed if at < len(row) and (n := as_number(row[at])) is not None]
        totals = (sum(numbers), sum(numbers) / len(numbers)) if numbers else ()
        figure = as_number(cell)
        if figure is not None and any(abs(figure - t) <= 0.005 * abs(t) for t in totals):
            return True
    return False


def _words_in(cells: list[str]) -> list[int]:
    """The places of the cells that are neither gaps nor figures."""
    stripped = (cell.strip(PADDING) for cell in cells)
    return [at for at, cell in enumerate(stripped) if not (is_gap(cell) or is_figure(cell))]

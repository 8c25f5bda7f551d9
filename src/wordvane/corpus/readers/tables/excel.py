"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from typing import Any

from wordvane.corpus.readers.tables import rows
from wordvane.corpus.readers.tables.columns import Batch, Columns
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.archives import Entry


def read_workbook(entry: Entry, columns: Columns) -> Iterator[Batch]:
    """The first sheet that has the wanted columns, read as its CSV would be."""
    first = chosen = None
    others: list[str] = []
    for name, sheet in _sheets(entry):
        opening = [list(map(_text, row)) for row in sheet[: rows.ROWS_BEFORE_HEADER]]
        place = rows.find_header([opening], columns.wanted)[1]
        first = first or (name, sheet, place)
        if rows.names_columns(opening[place], columns.wanted):
            others += [name] if chosen else []
            chosen = chosen or (name, sheet, place)
    if not (found := chosen or first):
        return
    name, sheet, place = found
    if others:
        warn(
            f"Read only the sheet {name!r} of {entry.name}, though {quoted(others)} could be read "
            "too. Save each as a file of its own, or pass a table from pandas.read_excel."
        )
    below = enumerate((list(map(_text, row)) for row in sheet[place + 1 :]), place + 2)
    header = list(map(_text, sheet[place]))
    yield from rows.batches(below, header, columns, f"{entry.name}, sheet {name!r}")


def _sheets(entry: Entry) -> Iterator[tuple[str, list[list[Any]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(entry.stream.read()))
        for name in workbook.sheet_names:
            if sheet := workbook.get_sheet_by_name(name).to_python(skip_empty_area=False):
                yield name, sheet
    except CalamineError as error:
        raise WordvaneError(
            f"{entry.name} is damaged, has a password or is no workbook ({error}). "
            "Save it again, or as CSV."
        ) from error


def _text(cell: Any) -> str:
    """A workbook holds every number as a float, years and ids too."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63
    return str(int(cell) if is_whole else cell)
